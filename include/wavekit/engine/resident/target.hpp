// The target elements among a thread's slices, for an operation that has them: see kHasTarget.
#pragma once

#include <cstdint>

#include "wavekit/collective/thread_slice.hpp"
#include "wavekit/engine/row_calls.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// For vectors of Across rows. An operation without targets gets one that does nothing.
template <class Op, class Tensors, int Across>
class Targets {
 public:
  WAVEKIT_DEVICE void Clear() {}
  template <int Along, class... Arguments>
  WAVEKIT_DEVICE void Find(const Arguments&... /*arguments*/) {}
  template <class States>
  WAVEKIT_DEVICE void Add(const Op& /*op*/, States& /*states*/) const {}
  template <class Constants>
  WAVEKIT_DEVICE void Map(const Op& /*op*/, const Tensors& /*tensors*/,
                          const Constants& /*constants*/) const {}
};

template <class Op, class Tensors, int Across>
  requires(kHasTarget<Op>)
class Targets<Op, Tensors, Across> {
  using Calls = RowCalls<Op, Tensors>;
  static constexpr index_t kInput = Tensors::kFirstInput;
  static constexpr index_t kOutput = Tensors::kAligned;  // if there is one

 public:
  WAVEKIT_DEVICE void Clear() {
    WAVEKIT_UNROLL
    for (long_index_t& address : addresses_) address = kAbsent;
  }

  template <int Along>
  WAVEKIT_DEVICE void Find(const Op& op, const Tensors& tensors,
                           const ThreadSlice<Tensors::kCount>& slice,
                           const Array<typename Calls::Element, Across>& rows) {
    const auto step = static_cast<std::uint64_t>(slice.position_step);
    WAVEKIT_UNROLL
    for (int row = 0; row < Across; ++row) {
      const std::uint64_t distance =
          static_cast<std::uint64_t>(Calls::Target(op, rows[row])) - slice.position;
      if (distance >= slice.count * step) continue;
      const auto item = static_cast<int>(distance / step);
      const std::uint64_t within = distance - item * step;
      if (within >= Along) continue;
      const auto address = [&](int tensor) {
        return slice.address[tensor] + item * slice.step[tensor] + static_cast<int>(within) + row;
      };
      values_[row] = load_one(tensors[Number<kInput>{}], address(kInput));
      addresses_[row] = address(kOutput);
    }
  }

  WAVEKIT_DEVICE void Add(const Op& op, Array<typename Op::State, Across>& states) const {
    WAVEKIT_UNROLL
    for (int row = 0; row < Across; ++row) {
      if (addresses_[row] != kAbsent)
        op.AddTarget(states[row], type_convert<typename Tensors::Real>(values_[row]));
    }
  }

  // Comes after the thread's other stores, one of which it overwrites.
  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors,
                          const Array<typename Calls::Constants, Across>& constants) const {
    WAVEKIT_UNROLL
    for (int row = 0; row < Across; ++row) {
      if (addresses_[row] != kAbsent)
        store_one(tensors[Number<kOutput>{}], addresses_[row], op.MapTarget(constants[row]));
    }
  }

 private:
  static constexpr long_index_t kAbsent = INT64_MIN;

  Array<typename Tensors::template Access<kInput>::value_type, Across> values_{};
  Array<long_index_t, Across> addresses_{};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
