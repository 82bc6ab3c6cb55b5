// The copies that the benchmark lacks: converting in tiles, accumulating and through padding.
#include <cstdint>

#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace {

namespace wk = wavekit;

template <class T>
using View = wk::TensorView<T, wk::Layout>;

}  // namespace

void convert(wk::Context& ctx, const View<wk::bhalf_t>& halves, const View<wk::f8_t>& bytes,
             const View<float>& floats) {
  wk::cast(ctx, halves, bytes);
  wk::cast(ctx, bytes, floats);
  wk::split_backward(ctx, {floats, floats}, halves, 0);
  wk::concat_backward(ctx, floats, {halves, halves}, 0);
}

void through_padding(wk::Context& ctx, std::uint8_t* data, int rows, int columns,
                     const View<wk::half_t>& halves) {
  const auto axes = wk::make_tuple(wk::Sequence<0>{}, wk::Sequence<1>{});
  const auto padded = wk::make_tensor_view(
      data,
      wk::transform_tensor_descriptor(
          wk::make_naive_tensor_descriptor_packed(wk::make_tuple(rows, columns)),
          wk::make_tuple(wk::make_pad_transform(rows, 1, 1), wk::make_pad_transform(columns, 1, 1)),
          axes, axes));
  wk::transpose(ctx, padded, halves);
  wk::transpose(ctx, halves, padded);
}
