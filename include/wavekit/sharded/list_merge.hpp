// Merges sorted lists of k candidates into the k best. Each candidate finds its own place, by
// counting those that precede it in the other lists, so no thread waits for another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "wavekit/numeric/ordered_key.hpp"
#include "wavekit/ops/common/offset_map.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/sink.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

// The lists that one launch merges into one.
inline constexpr int kListsAtOnce = 8;

// Messages side by side. Each has the indices of k candidates a row, and then their values.
// An index of -1 marks an unused slot, whatever its value.
template <class Value, class Index>
struct CandidateLists {
  static constexpr std::size_t BytesFor(long_index_t entries) {
    return math::integer_least_multiple(entries * sizeof(Index), std::size_t{kVectorBytes}) +
           math::integer_least_multiple(entries * sizeof(Value), std::size_t{kVectorBytes});
  }

  CandidateLists(unsigned char* memory, long_index_t entries)
      : indices(reinterpret_cast<Index*>(memory)),
        values(reinterpret_cast<Value*>(
            memory +
            math::integer_least_multiple(entries * sizeof(Index), std::size_t{kVectorBytes}))),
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

// Where the last launch puts the winners.
template <Sink Values, class Indices>
struct WinnerOutputs {
  template <class Value>
  WAVEKIT_DEVICE void Write(long_index_t row, long_index_t slot, Value value,
                            long_index_t index) const {
    using Limits = NumericLimits<typename Values::stored_type>;
    const Offsets<3> start = starts(row);
    const long_index_t address = start[1] + slot * value_step;
    if (index >= 0) {
      store_one(values, address, value);
    } else {
      store_one(values, address, largest ? Limits::NegativeInfinity() : Limits::Infinity());
    }
    indices.Set(start[2] + slot * index_step, index);
  }

  Values values;
  Indices indices;
  bool largest;
  long_index_t value_step;
  long_index_t index_step;
  OffsetMap<3> starts;
};

// A thread takes one candidate. Neighbours take the same slot of different lists, so the waves with
// late slots soon find that they have lost.
template <class Value, class Index, class Outputs>
struct ListMergeKernel {
  static constexpr int kMaxThreads = 128;
  using Key = KeyOrder<Value>::Key;

  WAVEKIT_DEVICE void operator()(long_index_t first_block) const {
    const long_index_t thread =
        (first_block + get_block_1d_id()) * kMaxThreads + get_thread_local_1d_id();
    const long_index_t by_slot = width.Divide(thread);
    const long_index_t by_group = k.Divide(by_slot);
    const long_index_t row = groups.Divide(by_group);
    const auto member = static_cast<int>(thread - by_slot * width.Divisor());
    const long_index_t slot = by_slot - by_group * k.Divisor();
    const auto group = static_cast<int>(by_group - row * groups.Divisor());
    const int first_list = group * kListsAtOnce;
    wait_for_previous_kernel();
    allow_next_kernel();
    if (row >= rows || first_list + member >= lists) return;

    const long_index_t start = row * k.Divisor();
    const Value value = from.ValueAt(first_list + member, start + slot);
    const Index index = from.IndexAt(first_list + member, start + slot);
    const long_index_t place = FindPlace(StandingOf(value, index), first_list, member, start, slot);
    if (place >= k.Divisor()) return;
    if (groups.Divisor() == 1) return outputs.Write(row, place, value, index);
    to.ValueAt(group, start + place) = value;
    to.IndexAt(group, start + place) = index;
  }

  // An unused slot has the least key and, unsigned, the greatest index: anything real precedes it.
  struct Standing {
    Key key;
    std::make_unsigned_t<Index> index;
  };

  WAVEKIT_DEVICE Standing StandingOf(Value value, Index index) const {
    const Key key = order.KeyOf(value);
    return {index < 0 ? 0 : key, static_cast<std::make_unsigned_t<Index>>(index)};
  }

  // Bisects all the lists in step, so that their loads overlap. It stops early at k or more.
  WAVEKIT_DEVICE long_index_t FindPlace(Standing own, int first_list, int member,
                                        long_index_t start, long_index_t slot) const {
    const int members = math::min(lists - first_list, kListsAtOnce);
    StaticBuffer<AddressSpaceEnum::Vgpr, long_index_t, kListsAtOnce> ahead{};
    long_index_t place = slot;
    WAVEKIT_NO_UNROLL
    for (long_index_t leap = members > 1 ? longest_leap : 0; leap > 0 && place < k.Divisor();
         leap /= 2) {
      WAVEKIT_UNROLL
      for (int i = 0; i < kListsAtOnce; ++i) {
        const int list = first_list + math::min(i, members - 1);
        const long_index_t entry = start + math::min(ahead[i] + leap, k.Divisor()) - 1;
        const Standing other = StandingOf(from.ValueAt(list, entry), from.IndexAt(list, entry));
        // Equal indices, of unused slots or of shards that overlap, go by list.
        const bool wins_tie = i < member ? other.index <= own.index : other.index < own.index;
        const bool precedes = other.key == own.key ? wins_tie : other.key > own.key;
        const bool counts = i < members && i != member && ahead[i] + leap <= k.Divisor();
        const long_index_t gain = counts && precedes ? leap : 0;
        ahead(i) += gain;
        place += gain;
      }
    }
    return place;
  }

  CandidateLists<Value, Index> from;
  CandidateLists<Value, Index> to;  // a list for each group, if there are several
  KeyOrder<Value> order;
  long_index_t rows;
  int lists;
  FastDivisor width;  // of a group of lists
  FastDivisor groups;
  FastDivisor k;
  long_index_t longest_leap;  // the greatest power of two up to k
  Outputs outputs;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
