// All 289 pairs of types would take minutes to compile. The widest types and the common pairs have
// kernels, and the rest go by way of float or int64_t, which is exact, so they still round once.
#include "wavekit/cast.hpp"

#include <concepts>

#include "copy.hpp"

namespace binding {
namespace {

template <class T, class... Ts>
concept OneOf = (std::same_as<T, Ts> || ...);

template <class T>
using wider_t = std::conditional_t<std::is_integral_v<T>, std::int64_t, float>;

template <class X, class Y>
constexpr bool has_kernel() {
  return OneOf<X, double, float, std::int64_t, std::uint64_t> || std::same_as<Y, wider_t<X>> ||
         (OneOf<X, wk::half_t, wk::bhalf_t> && OneOf<Y, wk::f8_t, wk::bf8_t>) ||
         (std::same_as<X, std::uint8_t> && OneOf<Y, float, wk::half_t, wk::bhalf_t>);
}

Out packed_like(const In& x, wk::DataType type) {
  wk::Layout layout = x.GetLayout();
  layout.Pack();
  return {borrow_from_torch(layout.ElementCount() * wk::element_size(type)), type, layout};
}

// Views of rank 1 leave out the kernels that change the layout.
void convert_packed(wk::Context& ctx, const In& x, const Out& y, bool saturate) {
  const std::int64_t count = x.GetLayout().ElementCount();
  const bool done = wk::dispatch<wk::AllTypes>(
      x.Type(), y.Type(), [&]<class X, class Y>(wk::TypeTag<X>, wk::TypeTag<Y>) {
        constexpr bool kDirect = has_kernel<X, Y>() && !std::same_as<X, Y>;
        if constexpr (kDirect) {
          wk::cast(ctx, wk::make_tensor_view(static_cast<const X*>(x.Data()), {count}),
                   wk::make_tensor_view(static_cast<Y*>(y.Data()), {count}), {saturate});
        }
        return kDirect;
      });
  if (done) return;
  const Out wider = packed_like(
      x, wk::dispatch<wk::AllTypes>(
             x.Type(), []<class X>(wk::TypeTag<X>) { return wk::kDataTypeOf<wider_t<X>>; }));
  convert_packed(ctx, x, wider, saturate);
  convert_packed(ctx, wider, y, saturate);
}

// y is packed.
void cast(wk::Context& ctx, const In& x, const Out& y, bool saturate) {
  if (x.Type() == y.Type()) return copy(ctx, x, y);
  if (x.GetLayout().IsPacked()) return convert_packed(ctx, x, y, saturate);
  const Out packed = packed_like(x, x.Type());
  copy(ctx, x, packed);
  convert_packed(ctx, packed, y, saturate);
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(cast)
