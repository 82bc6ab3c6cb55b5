// Reductions across lanes and blocks. Every thread gets the same result.
// An operator is called `op(accumulator, value)`, like reduce::Add. The accumulator always comes
// from earlier threads than the value, unless the operator says `kIsCommutative`, which saves
// selects.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/collective/shuffle.hpp"
#include "wavekit/functor/reduce_operator.hpp"
#include "wavekit/platform/launch_config.hpp"
#include "wavekit/platform/misuse.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// Marks an operator that gives the same bits with its two arguments swapped.
template <class Op>
struct Commutative : Op {
  static constexpr bool kIsCommutative = true;
};

template <class Op>
Commutative(Op) -> Commutative<Op>;

// Of -0 and +0, reduce::Min and Max keep the earlier.
template <class Op, class T>
inline constexpr bool kCommutes =
    requires { requires Op::kIsCommutative; } ||
    (Element<T> && (std::is_same_v<Op, reduce::Add> || std::is_same_v<Op, reduce::Mul>)) ||
    (std::is_integral_v<T> && (std::is_same_v<Op, reduce::Min> || std::is_same_v<Op, reduce::Max>));

// Lanes that a block lacks would add garbage.
WAVEKIT_DEVICE void require_whole_groups([[maybe_unused]] const char* operation,
                                         [[maybe_unused]] int lanes) {
  if constexpr (platform::kIsEmulator) {
    if (!math::is_power_of_two(lanes) || lanes > kWaveSize) {
      platform::report_misuse(operation, "lanes = ", lanes,
                              " is not a power of two up to the wave's ", kWaveSize);
    }
    if (get_block_size() % lanes != 0) {
      platform::report_misuse(operation, "a block of ", get_block_size(),
                              " threads is not whole groups of ", lanes, " lanes");
    }
  }
}

// Min and Max pass over a NaN that they are given, but would keep one that they start from.
template <class T, class Op>
WAVEKIT_DEVICE T as_accumulator(T value, [[maybe_unused]] const Op& op) {
  if constexpr (FloatingElement<T> && (std::is_base_of_v<reduce::Extreme<true>, Op> ||
                                       std::is_base_of_v<reduce::Extreme<false>, Op>)) {
    if (is_nan(value)) value = op.template GetIdentityValue<T>();
  }
  return value;
}

// Among the lanes that are `stride` apart within an aligned run of `span`. Both are powers of two.
template <class T, class Op>
WAVEKIT_DEVICE T butterfly_reduce(T value, const Op& op, int stride, int span) {
  WAVEKIT_UNROLL
  for (int mask = 1; mask < kWaveSize; mask *= 2) {
    if constexpr (kCommutes<Op, T>) {
      if (stride <= mask && mask < span) op(value, wave_shuffle_xor(value, mask));
    } else if (stride <= mask && mask < span) {
      const T other = wave_shuffle_xor(value, mask);
      const bool is_later = (get_lane_id() & mask) != 0;
      const T later = is_later ? value : other;
      if (is_later) value = other;
      op(value, later);
    }
  }
  return value;
}

}  // namespace detail

// Within each aligned group of `lanes` lanes, a power of two. The whole wave calls it together.
template <class T, class Op>
WAVEKIT_DEVICE T lanes_reduce(T value, const Op& op, int lanes) {
  detail::require_whole_groups("lanes_reduce", lanes);
  return detail::butterfly_reduce(detail::as_accumulator(value, op), op, 1, lanes);
}

template <class T, class Op>
WAVEKIT_DEVICE T wave_reduce(T value, const Op& op) {
  detail::require_whole_groups("wave_reduce", kWaveSize);
  constexpr bool kIsWord = platform::kHasWaveReduce && std::is_same_v<T, std::uint32_t>;
  constexpr bool kIsInt = platform::kHasWaveReduce && std::is_same_v<T, std::int32_t>;
  if constexpr ((kIsWord || kIsInt) && std::is_same_v<Op, reduce::Add>) {
    return static_cast<T>(platform::reduce_add(static_cast<std::uint32_t>(value)));
  } else if constexpr (kIsWord && std::is_same_v<Op, reduce::Max>) {
    return platform::reduce_max(value);
  } else if constexpr (kIsWord && std::is_same_v<Op, reduce::Min>) {
    return platform::reduce_min(value);
  } else {
    return lanes_reduce(value, op, kWaveSize);
  }
}

// Shared memory for one block-wide exchange.
template <class T>
struct BlockScratch {
  T per_wave[kMaxWavesPerBlock];
};

// Leaves other waves reading `scratch`: the caller passes a barrier before it is written again.
template <class T, class Op>
WAVEKIT_DEVICE T block_reduce_once(T value, const Op& op, const T& identity,
                                   BlockScratch<T>& scratch) {
  value = wave_reduce(value, op);
  const int lane = get_lane_id();
  if (lane == 0) scratch.per_wave[get_warp_local_1d_id()] = value;
  block_sync_lds();
  return wave_reduce(lane * kWaveSize < get_block_size() ? scratch.per_wave[lane] : identity, op);
}

// The block is whole waves. `scratch` is free again on return.
template <class T, class Op>
WAVEKIT_DEVICE T block_reduce(T value, const Op& op, const T& identity, BlockScratch<T>& scratch) {
  value = block_reduce_once(value, op, identity, scratch);
  block_sync_lds();
  return value;
}

// With an operator that knows its identity, like reduce::Add.
template <class T, class Op>
WAVEKIT_DEVICE T block_reduce(T value, const Op& op, BlockScratch<T>& scratch) {
  return block_reduce(value, op, op.template GetIdentityValue<T>(), scratch);
}

}  // namespace wavekit::inline WAVEKIT_ABI
