// Each copy kernel at each element size, converting, accumulating and through a padded view.
#include <cstdint>
#include <vector>

#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace {

namespace wk = wavekit;

template <class T>
using View = wk::TensorView<T, wk::Layout>;

}  // namespace

template <class T>
void move_words(wk::Context& ctx, const View<T>& whole, const std::vector<View<T>>& pieces) {
  wk::transpose(ctx, whole, pieces[0]);
  wk::split(ctx, whole, pieces, 0);
  wk::concat(ctx, pieces, whole, 0);
}

void move_each_size(wk::Context& ctx, const wk::Layout& layout) {
  move_words<std::uint8_t>(ctx, {nullptr, layout}, {});
  move_words<wk::half_t>(ctx, {nullptr, layout}, {});
  move_words<float>(ctx, {nullptr, layout}, {});
  move_words<double>(ctx, {nullptr, layout}, {});
}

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
