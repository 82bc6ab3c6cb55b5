// The top-k kernels that the benchmark lacks.
#include "wavekit/topk.hpp"

#include <cstdint>

#include "wavekit/softmax_topk.hpp"

namespace wk = wavekit;

template <class T>
using View = wk::TensorView<T, wk::Layout>;

void instantiate(wk::Context& ctx, const View<float>& floats, const View<wk::bhalf_t>& halves,
                 const View<std::int64_t>& indices) {
  wk::topk_backward(ctx, floats, indices, floats);
  wk::softmax_topk_backward(ctx, halves, indices, halves, halves);
}

// The one kernel in which 64-bit keys come near the limit on registers.
using WideRows = wk::detail::TopkRows<wk::detail::DirectSource<double>, wk::detail::OwnValues>;
using WideWinners =
    wk::detail::TopkWinners<wk::detail::DirectSink<double>, wk::detail::IntegerArray,
                            wk::detail::IntegerArray, wk::Dynamic<wk::detail::TopkWinnersLayout>>;

void instantiate(wk::Context& ctx, const WideRows& rows, const WideWinners& winners) {
  wk::detail::launch_blocks(ctx, wk::detail::BlockTopkKernel{}, {}, rows, winners,
                            wk::detail::Summary<WideRows::Key, WideRows::State>{});
}
