// The kinds of reducer and sizes of element that the benchmark lacks, and a gradient.
#include "wavekit/reduce.hpp"

#include <cstdint>

namespace {

namespace wk = wavekit;
using enum wk::ReduceTensorOp;

template <class T>
using View = wk::TensorView<T, wk::Layout>;

template <wk::ReduceTensorOp Op, class T>
void reduce(wk::Context& ctx, const wk::Layout& layout) {
  const View<T> view{nullptr, layout};
  wk::reduce_tensor<Op>(ctx, view, view);
}

}  // namespace

void reduce_each_kind(wk::Context& ctx, const wk::Layout& layout) {
  reduce<NORM2, double>(ctx, layout);
  reduce<MUL, float>(ctx, layout);
  reduce<MIN, double>(ctx, layout);
  reduce<ADD, std::int8_t>(ctx, layout);
}

void differentiate(wk::Context& ctx, const View<float>& view) {
  wk::reduce_tensor_backward<MAX>(ctx, view, view, view, view);
}
