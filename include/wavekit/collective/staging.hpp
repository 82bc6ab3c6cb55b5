// Moves a contiguous range at any alignment between a tensor and shared memory, as aligned vectors.
//
// Element i of the range is `staged[i]`. For vectors to be aligned on both sides, `staged` lies
// staging_offset() elements past a 16-byte boundary. A range of n elements fits staging_bytes(n).
#pragma once

#include "wavekit/collective/row_split.hpp"
#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/platform/async_copy.hpp"
#include "wavekit/platform/device.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The threads that share one range.
struct Workers {
  int id;
  int count;
};

template <class Access>
WAVEKIT_HOST_DEVICE int staging_offset(const Access& access, long_index_t address) {
  return misalignment<kVectorWidth<Access>>(access, address);
}

constexpr long_index_t staging_bytes(long_index_t length, int vector_width, int staged_bytes) {
  return math::integer_least_multiple((length + vector_width - 1) * staged_bytes, kVectorBytes);
}

// Stages the aligned vectors that start from position `first` up to, but not including, `end`.
template <Source S>
WAVEKIT_DEVICE void stage_vectors(const S& source, long_index_t address, int first, int end,
                                  typename S::value_type* staged, Workers workers) {
  constexpr int kWidth = kVectorWidth<S>;
  using Values = Vector<typename S::value_type, kWidth>;
  const int step = workers.count * kWidth;
  if constexpr (platform::kHasAsyncCopy && S::kIsDirect && !S::kIsTransformed) {
    int at = first + workers.id * kWidth;
    const auto* from = source.Data() + address + at;
    WAVEKIT_NO_UNROLL
    for (; at < end; at += step, from += step) {
      platform::start_copy_to_shared(staged + at, from);
    }
  } else {
    constexpr int kBatch = 4;
    WAVEKIT_NO_UNROLL
    for (int at = first + workers.id * kWidth; at < end; at += kBatch * step) {
      int count = 0;
      WAVEKIT_UNROLL
      for (int i = 0; i < kBatch; ++i) count += at + i * step < end ? 1 : 0;
      VectorBatch<S, kWidth, kBatch>{source, address + at, step, count}.ForEach(
          [&](int i, Values values) {
            *reinterpret_cast<Values*>(staged + at + i * step) = values;
          });
    }
  }
}

// Stages the elements before the first aligned vector and after the last.
template <Source S>
WAVEKIT_DEVICE void stage_edges(const S& source, long_index_t address, int length,
                                typename S::value_type* staged, Workers workers) {
  const RowSplit<kVectorWidth<S>, int> split{source, address, length};
  WAVEKIT_NO_UNROLL
  for (int edge = workers.id; edge < split.edge_count; edge += workers.count) {
    const int at = split.EdgePosition(edge);
    staged[at] = load_one(source, address + at);
  }
}

// Stages decoded values. They may be read after finish_staging().
template <Source S>
WAVEKIT_DEVICE void stage_in(const S& source, long_index_t address, int length,
                             typename S::value_type* staged, Workers workers) {
  const RowSplit<kVectorWidth<S>, int> split{source, address, length};
  stage_vectors(source, address, split.head, split.VectorPosition(split.vector_count), staged,
                workers);
  stage_edges(source, address, length, staged, workers);
}

// The whole block calls it together.
WAVEKIT_DEVICE void finish_staging() {
  platform::wait_for_copies();
  block_sync_lds();
}

// The caller passes a barrier between writing `staged` and this.
template <Sink S, class Result>
WAVEKIT_DEVICE void stage_out(const S& sink, long_index_t address, int length, const Result* staged,
                              Workers workers) {
  constexpr int kWidth = kVectorWidth<S>;
  const RowSplit<kWidth, int> split{sink, address, length};
  const int end = split.VectorPosition(split.vector_count);
  WAVEKIT_NO_UNROLL
  for (int at = split.VectorPosition(workers.id); at < end; at += workers.count * kWidth) {
    const auto results = *reinterpret_cast<const Vector<Result, kWidth>*>(staged + at);
    store(sink, address + at, results);
  }
  if (workers.id < split.edge_count) {
    const int at = split.EdgePosition(workers.id);
    store_one(sink, address + at, staged[at]);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
