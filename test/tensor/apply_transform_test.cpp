// Which functors count as setting y. One that doesn't would have no effect, so it must not compile.
#include "wavekit/tensor/apply_transform.hpp"

#include <gtest/gtest.h>

// The namespace has a name because nvcc would warn that nothing calls these.
namespace wavekit_test::functors {

namespace wk = wavekit;

struct ReturnsAFlag {
  WAVEKIT_DEVICE bool operator()(float& y, float x) const { return (y = x) > 0; }
};

struct ReturnsAReference {
  WAVEKIT_DEVICE auto& operator()(auto& y, auto x) const { return y = x; }
};

struct Forwards {
  WAVEKIT_DEVICE auto operator()(auto&& y, double x) const { return y = x; }
};

struct HasBothStyles {
  WAVEKIT_HOST_DEVICE void operator()(float& a, const float& b) const { a += b; }
  WAVEKIT_HOST_DEVICE float operator()(const float& a, const float& b) const { return a + b; }
};

struct IsFinal final {
  WAVEKIT_DEVICE void operator()(float& y, float x) const { y = x; }
};

struct CopiesY {
  WAVEKIT_HOST_DEVICE void operator()(float /*y*/, float /*x*/) const {}
};

struct CopiesAnyY {
  WAVEKIT_DEVICE void operator()(auto /*y*/, auto /*x*/) const {}
};

struct ReturnsItsSum {
  WAVEKIT_DEVICE auto operator()(const auto& a, const auto& b) const { return a + b; }
};

template <class Functor>
constexpr bool kSetsY = wk::detail::kMapsValues<Functor, float, float>;

TEST(ApplyTransform, AcceptsAnyFunctorThatTakesYByReference) {
  static_assert(kSetsY<ReturnsAFlag> && kSetsY<ReturnsAReference> && kSetsY<IsFinal>);
  static_assert(kSetsY<Forwards>);
  static_assert(kSetsY<HasBothStyles>);
}

TEST(ApplyTransform, RefusesAFunctorThatCannotSetY) {
  static_assert(!kSetsY<CopiesY> && !kSetsY<ReturnsItsSum>);
  static_assert(!kSetsY<CopiesAnyY>);
}

}  // namespace wavekit_test::functors
