// Every kernel of the row engine, with each operation and each size of element.
#include "wavekit/softmax.hpp"

#include <cstdint>

#include "wavekit/cross_entropy.hpp"

namespace wk = wavekit;

template <class T>
using View = wk::TensorView<T, wk::Layout>;

void normalize(wk::Context& ctx, const View<wk::bhalf_t>& halves, const View<double>& doubles) {
  wk::softmax(ctx, halves, halves);
  wk::softmax(ctx, doubles, doubles);
}

void differentiate(wk::Context& ctx, const View<float>& floats, const View<wk::half_t>& halves,
                   const View<std::int64_t>& labels) {
  wk::softmax_backward(ctx, floats, floats, floats);
  wk::cross_entropy(ctx, halves, labels, floats, halves);
}
