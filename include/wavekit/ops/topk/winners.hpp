// The outputs of a top-k, as its kernels see them.
#pragma once

#include <cstdint>

#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// 32- or 64-bit integers, chosen at run time so that both share their kernels.
struct IntegerArray {
  WAVEKIT_DEVICE long_index_t Get(long_index_t i) const {
    return wide ? static_cast<const std::int64_t*>(data)[i]
                : static_cast<const std::int32_t*>(data)[i];
  }

  WAVEKIT_DEVICE void Set(long_index_t i, long_index_t value) const {
    if (wide) {
      static_cast<std::int64_t*>(data)[i] = value;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }

  void* data;
  bool wide;
};

// The same interface over any other source or sink of integers.
template <class Access>
struct IntegerView {
  WAVEKIT_DEVICE long_index_t Get(long_index_t i) const {
    return static_cast<long_index_t>(load_one(access, i));
  }

  WAVEKIT_DEVICE void Set(long_index_t i, long_index_t value) const { store_one(access, i, value); }

  Access access;
};

template <class Access>
auto as_integers(const Access& access) {
  using T = Access::stored_type;
  if constexpr (Access::kIsDirect && !Access::kIsTransformed) {
    return IntegerArray{const_cast<T*>(access.Data()), sizeof(T) == 8};
  } else {
    return IntegerView<Access>{access};
  }
}

template <Sink Values, class Indices, class Ids>
struct TopkWinners {
  enum Tensor { kValues, kIndices, kIds };

  template <class Rows>
  WAVEKIT_DEVICE void Write(const Rows& rows, const TopkRow& row, const Offsets<3>& start,
                            long_index_t slot, Rows::Key key, long_index_t position,
                            [[maybe_unused]] const Rows::State& state) const {
    const long_index_t address = start[kValues] + slot * steps[kValues];
    const typename Rows::Value value = rows.order.ValueOf(key);
    if constexpr (Rows::Scoring::kNormalizes) {
      store_one(values, address, rows.scoring.Score(value, state));
    } else {
      using Exact = Rows::Reader::value_type;
      store_one(
          values, address,
          Rows::Order::KeyLosesBitsOf(value) ? rows.At(row, position) : type_convert<Exact>(value));
    }
    indices.Set(start[kIndices] + slot * steps[kIndices],
                has_ids ? ids.Get(start[kIds] + position * steps[kIds]) : position);
  }

  // For the slots past a short row's length.
  template <class Rows>
  WAVEKIT_DEVICE void WriteUnused([[maybe_unused]] const Rows& rows, const Offsets<3>& start,
                                  long_index_t slot) const {
    const long_index_t address = start[kValues] + slot * steps[kValues];
    if constexpr (Rows::Scoring::kNormalizes) {
      store_one(values, address, rows.scoring.Unused());
    } else {
      using Limits = NumericLimits<typename Values::stored_type>;
      store_one(values, address, largest ? Limits::NegativeInfinity() : Limits::Infinity());
    }
    indices.Set(start[kIndices] + slot * steps[kIndices], -1);
  }

  Values values;
  Indices indices;
  Ids ids;
  bool has_ids;
  bool largest;
  Offsets<3> steps;
  OffsetMap<3> starts;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
