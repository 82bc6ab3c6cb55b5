// The input of a top-k, as its kernels see it.
#pragma once

#include <cstdint>

#include "wavekit/collective/candidate.hpp"
#include "wavekit/collective/row_split.hpp"
#include "wavekit/numeric/ordered_key.hpp"
#include "wavekit/ops/topk/scoring.hpp"
#include "wavekit/runtime/kernel_argument.hpp"
#include "wavekit/tensor/index_map.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct TopkRow {
  long_index_t address;
  long_index_t length;  // of the prefix that counts
  long_index_t wanted;  // k, or the length if that is less
};

struct TopkRowsLayout {
  long_index_t length;
  long_index_t step;
  long_index_t k;
  IndexMap<2> starts;               // in x, and in row_lengths
  long_index_t first_position = 0;  // indices and row_lengths count from this far before a row
};

template <Source S, class RowScoring, class LayoutArgument = Dynamic<TopkRowsLayout>>
struct TopkRows {
  using Reader = S;
  using Scoring = RowScoring;
  using State = Scoring::State;
  using Order = KeyOrder<typename S::value_type>;
  using Key = Order::Key;
  using Value = compute_type_t<typename S::value_type>;
  static constexpr int kWidth = kVectorWidth<S>;

  // An element and a vector, as they are fetched.
  using StoredElement = Vector<typename S::stored_type, 1>;
  using StoredVector = Vector<typename S::stored_type, kWidth>;

  WAVEKIT_HOST_DEVICE long_index_t Length() const { return layout->length; }
  WAVEKIT_HOST_DEVICE long_index_t Step() const { return layout->step; }
  WAVEKIT_HOST_DEVICE long_index_t K() const { return layout->k; }

  WAVEKIT_DEVICE TopkRow Row(long_index_t row) const {
    const Offsets<2> offsets = layout->starts(row);
    long_index_t prefix = Length();
    if (row_lengths != nullptr) {
      prefix = math::min(prefix, math::max(row_lengths[offsets[1]] - layout->first_position, 0));
    }
    return {offsets[0], prefix, math::min(K(), prefix)};
  }

  WAVEKIT_DEVICE S::value_type At(const TopkRow& row, long_index_t position) const {
    return load_one(source, row.address + position * Step());
  }

  WAVEKIT_DEVICE Key KeyAt(const TopkRow& row, long_index_t position) const {
    return order.KeyOf(At(row, position));
  }

  // Of an element that was fetched from this address earlier.
  WAVEKIT_DEVICE Key KeyOfStored(const StoredElement& stored, long_index_t address) const {
    return order.KeyOf(source.Decode(stored, address)[0]);
  }

  // Only for rows whose step is 1.
  template <class Index>
  WAVEKIT_DEVICE RowSplit<kWidth, Index> Split(const TopkRow& row) const {
    return {source, row.address, static_cast<Index>(row.length)};
  }

  WAVEKIT_HOST_DEVICE bool NormalizesOverRow() const {
    if constexpr (Scoring::kNormalizes) {
      return !scoring.over_winners;
    } else {
      return false;
    }
  }

  S source;
  Scoring scoring;
  Order order;
  long_index_t count;
  long_index_t packed_size;  // every address under this is an element; 0 if x has gaps
  const std::int32_t* row_lengths;
  LayoutArgument layout;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
