// Transpose, split and concat only move bits, so four types of word stand for all element types.
#include "copy.hpp"

#include <numeric>

#include "wavekit/concat.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace binding {
namespace {

using Words = wk::TypeList<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

template <class View>
View as_words(const View& view) {
  using Type = wk::DataType;
  const std::size_t size = wk::element_size(view.Type());
  const Type word = size == 1   ? Type::kUint8
                    : size == 2 ? Type::kUint16
                    : size == 4 ? Type::kUint32
                                : Type::kUint64;
  return {view.Data(), word, view.GetLayout()};
}

template <class View>
std::vector<View> as_words(std::vector<View> views) {
  for (View& view : views) view = as_words(view);
  return views;
}

void transpose(wk::Context& ctx, const In& x, const Out& y, const wk::Axes& perm) {
  wk::with_types([&](const auto&... views) { wk::transpose(ctx, views..., perm); },
                 wk::one_of<Words>(as_words(x), as_words(y)));
}

void split(wk::Context& ctx, const In& x, const std::vector<Out>& ys, int axis) {
  wk::with_types([&](const auto&... views) { wk::split(ctx, views..., axis); },
                 wk::one_of<Words>(as_words(x), as_words(ys)));
}

void concat(wk::Context& ctx, const std::vector<In>& xs, const Out& y, int axis) {
  wk::with_types(
      [&](const auto& whole, const auto& pieces) { wk::concat(ctx, pieces, whole, axis); },
      wk::one_of<Words>(as_words(y), as_words(xs)));
}

}  // namespace

void copy(wk::Context& ctx, const In& x, const Out& y) {
  std::vector<int> identity(x.Rank());
  std::iota(identity.begin(), identity.end(), 0);
  transpose(ctx, x, y, identity);
}

}  // namespace binding

WAVEKIT_TORCH_EXPORT(transpose)
WAVEKIT_TORCH_EXPORT(split)
WAVEKIT_TORCH_EXPORT(concat)
