// The outputs of a top-k, as its kernels see them.
#pragma once

#include <cstdint>

#include "wavekit/ops/topk/rows.hpp"
#include "wavekit/problem/integers.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The value of a slot that has no winner.
template <class T>
WAVEKIT_DEVICE T worst_value(bool largest) {
  return largest ? NumericLimits<T>::NegativeInfinity() : NumericLimits<T>::Infinity();
}

// In the values, the indices and the ids.
struct TopkWinnersLayout {
  Offsets<3> steps;
  IndexMap<3> starts;
};

template <Sink Values, class Indices, class Ids, class LayoutArgument>
struct TopkWinners {
  enum Tensor { kValues, kIndices, kIds };

  template <class Rows>
  WAVEKIT_DEVICE void Write(const Rows& rows, const TopkRow& row, const Offsets<3>& start,
                            long_index_t slot, Rows::Key key, long_index_t position,
                            [[maybe_unused]] const Rows::State& state) const {
    const long_index_t address = start[kValues] + slot * layout->steps[kValues];
    const typename Rows::Value value = rows.order.ValueOf(key);
    if constexpr (Rows::Scoring::kNormalizes) {
      store_one(values, address, rows.scoring.Score(value, state));
    } else {
      using Exact = Rows::Reader::value_type;
      store_one(values, address,
                Rows::Order::KeyLosesBitsOf(value) ? rows.At(row, position)
                                                   : type_convert<Exact>(value, false));
    }
    indices.Set(start[kIndices] + slot * layout->steps[kIndices],
                has_ids ? ids.Get(start[kIds] + position * layout->steps[kIds])
                        : rows.layout->first_position + position);
  }

  // For the slots past a short row's length.
  template <class Rows>
  WAVEKIT_DEVICE void WriteUnused([[maybe_unused]] const Rows& rows, const Offsets<3>& start,
                                  long_index_t slot) const {
    const long_index_t address = start[kValues] + slot * layout->steps[kValues];
    auto worst = worst_value<typename Values::stored_type>(largest);
    if constexpr (Rows::Scoring::kNormalizes) {
      if (!rows.scoring.log) worst = {};
    }
    store_one(values, address, worst);
    indices.Set(start[kIndices] + slot * layout->steps[kIndices], -1);
  }

  Values values;
  Indices indices;
  Ids ids;
  bool has_ids;
  bool largest;
  LayoutArgument layout;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
