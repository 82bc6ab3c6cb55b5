// The marked elements among a thread's strands. Reading and writing those few a second time is far
// cheaper than testing every element's position.
#pragma once

#include <cstdint>

#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// For vectors of Across rows. An operation without marks gets one that does nothing.
template <Operation Op, class Tensors, int Across>
class Marks {
 public:
  WAVEKIT_DEVICE void Clear() {}

  template <int Along, class... Arguments>
  WAVEKIT_DEVICE void Find(const Arguments&... /*arguments*/) {}

  template <class Statistics>
  WAVEKIT_DEVICE void Add(const Op& /*op*/, Statistics& /*totals*/) const {}

  template <class Factors>
  WAVEKIT_DEVICE void Map(const Op& /*op*/, const Tensors& /*tensors*/,
                          const Factors& /*factors*/) const {}
};

template <Operation Op, class Tensors, int Across>
  requires(Op::kHasMark)
class Marks<Op, Tensors, Across> {
 public:
  WAVEKIT_DEVICE void Clear() {
    WAVEKIT_UNROLL
    for (long_index_t& address : addresses_) address = kAbsent;
  }

  template <int Along>
  WAVEKIT_DEVICE void Find(const Tensors& tensors, const Strand<Op::kInputs + 1>& strand,
                           const Array<typename Op::Row, Across>& rows) {
    const auto step = static_cast<std::uint64_t>(strand.position_step);
    WAVEKIT_UNROLL
    for (int row = 0; row < Across; ++row) {
      const std::uint64_t distance = static_cast<std::uint64_t>(rows[row].marked) - strand.position;
      if (distance >= strand.count * step) continue;
      const auto slot = static_cast<int>(distance / step);
      const std::uint64_t within = distance - slot * step;
      if (within >= Along) continue;
      const auto address = [&](int tensor) {
        return strand.address[tensor] + slot * strand.step[tensor] + static_cast<int>(within) + row;
      };
      values_[row] = load_one(tensors.sources[Number<0>{}], address(0));
      addresses_[row] = address(Op::kInputs);
    }
  }

  WAVEKIT_DEVICE void Add(const Op& op, Array<typename Op::Statistic, Across>& totals) const {
    WAVEKIT_UNROLL
    for (int row = 0; row < Across; ++row) {
      if (addresses_[row] != kAbsent)
        op.Mark(totals[row], type_convert<typename Op::Real>(values_[row]));
    }
  }

  // Comes after the thread's other stores, one of which it overwrites.
  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors,
                          const Array<typename Op::Factors, Across>& factors) const {
    WAVEKIT_UNROLL
    for (int row = 0; row < Across; ++row) {
      if (addresses_[row] == kAbsent) continue;
      store_one(tensors.Unblended(), addresses_[row], op.MarkedResult(factors[row]));
    }
  }

 private:
  static constexpr long_index_t kAbsent = INT64_MIN;

  Array<typename Tensors::First::value_type, Across> values_{};
  Array<long_index_t, Across> addresses_{};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
