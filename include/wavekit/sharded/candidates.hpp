// Sorted lists of k candidates a row, and one round of merging them into fewer.
#pragma once

#include <cstddef>
#include <type_traits>

#include "wavekit/numeric/ordered_key.hpp"
#include "wavekit/ops/topk/winners.hpp"
#include "wavekit/tensor/index_map.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// The lists in a group, which one round merges into one.
inline constexpr int kListsAtOnce = 8;

// Fills the message of a rank that has failed. Its indices are then under -1, and displace every
// other candidate.
inline constexpr int kSpoiledIndexByte = 0xFE;

// Messages side by side. Each has the indices of k candidates a row, and then their values.
// An index of -1 marks an unused slot, whatever its value.
template <class Value, class Index>
struct CandidateLists {
  // Of one message's indices or values.
  template <class T>
  static constexpr std::size_t PartBytes(long_index_t entries) {
    return math::integer_least_multiple(entries * sizeof(T), std::size_t{kVectorBytes});
  }

  static constexpr std::size_t BytesFor(long_index_t entries) {
    return PartBytes<Index>(entries) + PartBytes<Value>(entries);
  }

  CandidateLists(unsigned char* memory, long_index_t entries)
      : indices(reinterpret_cast<Index*>(memory)),
        values(reinterpret_cast<Value*>(memory + PartBytes<Index>(entries))),
        index_stride(BytesFor(entries) / sizeof(Index)),
        value_stride(BytesFor(entries) / sizeof(Value)) {}

  WAVEKIT_DEVICE Index& IndexAt(int list, long_index_t entry) const {
    return indices[list * index_stride + entry];
  }

  WAVEKIT_DEVICE Value& ValueAt(int list, long_index_t entry) const {
    return values[list * value_stride + entry];
  }

  Index* indices;
  Value* values;
  long_index_t index_stride;
  long_index_t value_stride;
};

// Where the last round puts the winners.
template <Sink Values, class Indices>
struct WinnerOutputs {
  template <class Value>
  WAVEKIT_DEVICE void Write(long_index_t row, long_index_t slot, Value value,
                            long_index_t index) const {
    const Offsets<3> start = starts(row);
    const long_index_t address = start[1] + slot * value_step;
    if (index >= 0) {
      store_one(values, address, value);
    } else {
      store_one(values, address, worst_value<typename Values::stored_type>(largest));
    }
    indices.Set(start[2] + slot * index_step, math::max(index, -1));
  }

  Values values;
  Indices indices;
  bool largest;
  long_index_t value_step;
  long_index_t index_step;
  IndexMap<3> starts;
};

// The rows' groups are numbered together, as jobs.
template <class Value, class Index, class Outputs>
struct MergeRound {
  struct Job {
    long_index_t row;
    int group;
    int members;  // the lists in the group; none if the job is past the last
  };

  struct Entry {
    Value value;
    Index index;
  };

  // What decides an entry's place in the merged list.
  struct alignas(16) Standing {
    // Equal indices, of unused slots or of shards that overlap, go by seat.
    WAVEKIT_DEVICE bool Precedes(const Standing& other) const {
      const bool wins_tie = seat < other.seat ? index <= other.index : index < other.index;
      return key == other.key ? wins_tie : key > other.key;
    }

    KeyOrder<Value>::Key key;
    int seat;  // rises from list to list
    std::make_unsigned_t<Index> index;
  };

  WAVEKIT_DEVICE Job JobAt(long_index_t number) const {
    const auto [row, remainder] = groups.DivideWithRemainder(number);
    const auto group = static_cast<int>(remainder);
    return {row, group, row < rows ? math::min(lists - group * kListsAtOnce, kListsAtOnce) : 0};
  }

  WAVEKIT_DEVICE Entry Read(const Job& job, int member, long_index_t slot) const {
    const int list = job.group * kListsAtOnce + member;
    return {element_at(&from.ValueAt(list, job.row * k + slot)),
            from.IndexAt(list, job.row * k + slot)};
  }

  // An unused slot has the least key and, unsigned, the greatest index: anything real precedes it.
  WAVEKIT_DEVICE Standing StandingOf(const Entry& entry, int seat) const {
    using Key = KeyOrder<Value>::Key;
    if (entry.index < -1) return {~Key{0}, seat, 0};
    const Key key = order.KeyOf(entry.value);
    return {entry.index < 0 ? 0 : key, seat, static_cast<std::make_unsigned_t<Index>>(entry.index)};
  }

  WAVEKIT_DEVICE void Write(const Job& job, long_index_t slot, const Entry& entry) const {
    if (groups.Divisor() == 1) return outputs.Write(job.row, slot, entry.value, entry.index);
    to.ValueAt(job.group, job.row * k + slot) = entry.value;
    to.IndexAt(job.group, job.row * k + slot) = entry.index;
  }

  CandidateLists<Value, Index> from;
  CandidateLists<Value, Index> to;  // a list for each group, if there are several
  KeyOrder<Value> order;
  long_index_t rows;
  long_index_t k;
  int lists;
  FastDivisor groups;
  Outputs outputs;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
