// Moves a contiguous range at any alignment between a tensor and shared memory, as aligned vectors.
//
// Element i of the range is `staged[i]`. For vectors to be aligned on both sides, `staged` lies
// staging_offset() elements past a 16-byte boundary. A range of n elements fits staging_bytes(n).
//
// To stage ranges, each thread calls stage_range<StagingStep::kStart> for each, waits for its
// copies, calls stage_range<StagingStep::kFinish> with the same arguments, and passes a barrier.
#pragma once

#include <type_traits>

#include "wavekit/collective/row_split.hpp"
#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/platform/async_copy.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The threads that share one range.
struct CopyLanes {
  int id;
  int count;
};

template <class Access>
WAVEKIT_HOST_DEVICE int staging_offset(const Access& access, long_index_t address) {
  return misalignment<kVectorWidth<Access>>(access, address);
}

constexpr long_index_t staging_bytes(long_index_t length, int vector_width, int staged_bytes) {
  const long_index_t room = math::integer_least_multiple(length + vector_width - 1, vector_width);
  return math::integer_least_multiple(room * staged_bytes, kVectorBytes);
}

// Elements stay as stored, unless their transform needs to know where they came from.
template <Source S>
using staging_t = std::conditional_t<S::kIsDirect, typename S::stored_type, typename S::value_type>;

template <Source S, int N>
WAVEKIT_DEVICE Vector<typename S::value_type, N> decode_staged([[maybe_unused]] const S& source,
                                                               Vector<staging_t<S>, N> staged) {
  if constexpr (S::kIsDirect) {
    return source.Decode(staged, long_index_t{0});
  } else {
    return staged;
  }
}

enum class StagingStep : bool { kStart, kFinish };

// Whether StagingStep::kFinish has anything to do.
template <Source S>
inline constexpr bool kFinishesStaging = !S::kIsDirect && kDecodesInPlace<S>;

// For the aligned vectors that start from position `first` up to, but not including, `end`.
template <Source S>
WAVEKIT_DEVICE void start_vectors(const S& source, long_index_t address, int first, int end,
                                  staging_t<S>* staged, CopyLanes lanes) {
  constexpr int kWidth = kVectorWidth<S>;
  constexpr bool kAsStored = S::kIsDirect || !S::kIsTransformed || kDecodesInPlace<S>;
  const int step = lanes.count * kWidth;
  int at = first + lanes.id * kWidth;
  if (platform::kHasAsyncCopy && kAsStored && source.IsFlat()) {
    const auto* from = source.Data() + address + at;
    WAVEKIT_NO_UNROLL
    for (; at < end; at += step, from += step) platform::start_copy_to_shared(staged + at, from);
    return;
  }
  constexpr int kBatch = 4;
  WAVEKIT_NO_UNROLL
  for (; at < end; at += kBatch * step) {
    int count = 0;
    WAVEKIT_UNROLL
    for (int i = 0; i < kBatch; ++i) count += at + i * step < end ? 1 : 0;
    VectorBatch<S, kWidth, kBatch> batch{source, address + at, step, count};
    const auto put = [&]<class Elements>(int i, Elements elements) {
      vector_at<Elements>(staged + at + i * step) = elements;
    };
    if constexpr (kAsStored) {
      static_for<0, kBatch>{}([&](auto i) {
        if (i < count) put(i, batch.Slot(i));
      });
    } else {
      batch.ForEach(put);
    }
  }
}

// With `over_read`, whole vectors may be read and staged beyond both ends of the range, which
// spares the wait for single elements.
template <StagingStep Step, Source S>
WAVEKIT_DEVICE void stage_range(const S& source, long_index_t address, int length,
                                staging_t<S>* staged, CopyLanes lanes, bool over_read = false) {
  constexpr int kWidth = kVectorWidth<S>;
  int first = -staging_offset(source, address);
  int end = length;
  const RowSplit<kWidth, int> split{source, address, length};
  if (!over_read) {
    first = split.head;
    end = split.VectorPosition(split.vector_count);
  }
  if constexpr (Step == StagingStep::kStart) {
    start_vectors(source, address, first, end, staged, lanes);
    WAVEKIT_NO_UNROLL
    for (int edge = lanes.id; !over_read && edge < split.edge_count; edge += lanes.count) {
      const int at = split.EdgePosition(edge);
      if constexpr (S::kIsDirect) {
        staged[at] = element_at(source.Data() + address + at);
      } else {
        staged[at] = load_one(source, address + at);
      }
    }
  } else if constexpr (kFinishesStaging<S>) {
    WAVEKIT_NO_UNROLL
    for (int at = first + lanes.id * kWidth; at < end; at += lanes.count * kWidth) {
      const auto stored = vector_at<Vector<typename S::stored_type, kWidth>>(staged + at);
      vector_at<Vector<staging_t<S>, kWidth>>(staged + at) = source.Decode(stored, address + at);
    }
  }
}

// The caller passes a barrier between writing `staged` and this.
template <Sink S, class Result>
WAVEKIT_DEVICE void stage_out(const S& sink, long_index_t address, int length, const Result* staged,
                              CopyLanes lanes) {
  constexpr int kWidth = kVectorWidth<S>;
  const RowSplit<kWidth, int> split{sink, address, length};
  const int end = split.VectorPosition(split.vector_count);
  WAVEKIT_NO_UNROLL
  for (int at = split.VectorPosition(lanes.id); at < end; at += lanes.count * kWidth) {
    const auto results = vector_at<const Vector<Result, kWidth>>(staged + at);
    store(sink, address + at, results);
  }
  WAVEKIT_NO_UNROLL
  for (int edge = lanes.id; edge < split.edge_count; edge += lanes.count) {
    const int at = split.EdgePosition(edge);
    store_one(sink, address + at, staged[at]);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
