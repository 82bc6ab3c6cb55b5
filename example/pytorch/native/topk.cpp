#include "wavekit/topk.hpp"

#include "row_lengths.hpp"

namespace binding {
namespace {

using Ordered = wk::TypeList<float, wk::half_t, wk::bhalf_t, double, std::int64_t, std::uint64_t>;

void topk(wk::Context& ctx, const In& x, const std::optional<In>& ids, const Out& values,
          const Out& indices, int axis, bool largest, bool sorted,
          const std::optional<In>& row_lengths) {
  const wk::TopkOptions options{axis, largest, sorted, checked_row_lengths(row_lengths, x, axis)};
  wk::with_types(
      [&](const auto& from, const auto& to) {
        ids ? wk::topk(ctx, from, ids->As<Index>(), to, indices.As<Index>(), options)
            : wk::topk(ctx, from, to, indices.As<Index>(), options);
      },
      wk::one_of<Ordered>(x, values));
}

void topk_backward(wk::Context& ctx, const In& dvalues, const In& indices, const Out& dx,
                   int axis) {
  wk::with_types(
      [&](const auto& from, const auto& to) {
        wk::topk_backward(ctx, from, indices.As<Index>(), to, {.axis = axis});
      },
      wk::one_of<Floats>(dvalues, dx));
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(topk)
WAVEKIT_TORCH_EXPORT(topk_backward)
