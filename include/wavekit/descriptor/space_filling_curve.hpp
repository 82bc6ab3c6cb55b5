// An order in which to visit a tile, several scalars at a time.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/math.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Order lists the slowest dimension first. A snake turns round at the end of each run, so that
// every step is along one dimension. A last access may overhang a length that it doesn't divide.
template <class Lengths, class Order, class ScalarsPerAccess, bool Snake = true>
struct SpaceFillingCurve {
  static constexpr index_t kRank = Lengths::kSize;
  static_assert(Order::kSize == kRank && is_valid_sequence_map<Order>::value,
                "The order must list each dimension once.");
  static_assert(ScalarsPerAccess::kSize == kRank,
                "ScalarsPerAccess needs one value for each dimension.");

  using Index = MultiIndex<kRank>;
  // NOLINTNEXTLINE(readability-identifier-naming)
  static constexpr index_t ScalarPerVector =
      reduce_on_sequence(ScalarsPerAccess{}, math::multiplies{}, Number<1>{});

  WAVEKIT_HOST_DEVICE static constexpr index_t GetNumOfAccess() {
    index_t count = 1;
    for (index_t dimension = 0; dimension < kRank; ++dimension) count *= AccessesAlong(dimension);
    return count;
  }

  // The index of the access's first scalar.
  template <index_t Access>
  WAVEKIT_HOST_DEVICE static constexpr Index GetIndex(Number<Access>) {
    static_assert(0 <= Access && Access < GetNumOfAccess(), "The access is outside the curve.");
    constexpr Index kIndex = IndexOf(Access);
    return kIndex;
  }

  // The same as constants, which can index a StaticTensor.
  template <index_t Access>
  WAVEKIT_HOST_DEVICE static constexpr auto GetIndexTupleOfNumber(Number<Access>) {
    return generate_tuple(
        [](auto i) { return Number<GetIndex(Number<Access>{})[decltype(i)::value]>{}; },
        Number<kRank>{});
  }

  template <index_t From, index_t To>
  WAVEKIT_HOST_DEVICE static constexpr Index GetStepBetween(Number<From> from, Number<To> to) {
    return GetIndex(to) - GetIndex(from);
  }

  template <index_t Access>
  WAVEKIT_HOST_DEVICE static constexpr Index GetForwardStep(Number<Access> access) {
    return GetStepBetween(access, Number<Access + 1>{});
  }

  template <index_t Access>
  WAVEKIT_HOST_DEVICE static constexpr Index GetBackwardStep(Number<Access> access) {
    return GetStepBetween(access, Number<Access - 1>{});
  }

 private:
  WAVEKIT_HOST_DEVICE static constexpr index_t AccessesAlong(index_t dimension) {
    return math::integer_divide_ceil(Lengths::At(dimension), ScalarsPerAccess::At(dimension));
  }

  WAVEKIT_HOST_DEVICE static constexpr Index IndexOf(index_t access) {
    Index index{};
    for (index_t level = kRank - 1; level >= 0; --level) {
      const index_t dimension = Order::At(level);
      const index_t count = AccessesAlong(dimension);
      const index_t position = access % count;
      // What remains is the number of finished runs along this dimension.
      access /= count;
      const bool backward = Snake && access % 2 == 1;
      index[dimension] =
          (backward ? count - 1 - position : position) * ScalarsPerAccess::At(dimension);
    }
    return index;
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI
