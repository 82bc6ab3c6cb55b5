// A contiguous row in the registers of some lanes, moved as 16-byte vectors whatever its alignment.
// The library's own kernels for contiguous rows hold them in the same way.
#pragma once

#include <type_traits>

#include "wavekit/collective/fragment.hpp"
#include "wavekit/collective/row_split.hpp"
#include "wavekit/platform/misuse.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// One lane's part: up to Items of the row's aligned vectors, and a few of the elements before and
// after those. So which elements a lane gets depends on the address.
template <class T, int Items>
class RowTile {
 public:
  static constexpr int kVectorSize = kVectorBytes / int{sizeof(T)};

  // Starts the loads. The row has at least kVectorSize lanes, and at most Items * kVectorSize
  // elements for each.
  WAVEKIT_DEVICE RowTile(const T* row, int length, int lane, int lanes)
      : source_{detail::DirectMemory{row}} {
    if (lanes < kVectorSize || length < 0 || length > Items * kVectorSize * lanes) {
      platform::report_misuse("RowTile", "a row of ", length, " elements doesn't suit ", lanes,
                              " lanes with ", +Items, " vectors of ", +kVectorSize);
    }
    const RowSplit<kVectorSize, int> split{source_, 0, length};
    vector_positions_ = {split.VectorPosition(lane), lanes * kVectorSize,
                         (split.vector_count - lane + lanes - 1) / lanes};
    edge_positions_ = split.EdgesOf(lane, lanes);
    vectors_.Fetch(source_, vector_positions_.first, vector_positions_.step,
                   vector_positions_.count);
    edges_.Fetch(source_, edge_positions_.first, edge_positions_.step, edge_positions_.count);
  }

  // Calls `f(position, value)` for each of the lane's elements.
  template <class F>
  WAVEKIT_DEVICE void ForEach(const F& f) const {
    ForEachVector([&]<int N>(int position, Vector<T, N> values) {
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) f(position + i, values[i]);
    });
  }

  // Writes `f(position, value)` to that position of another row, converted as type_convert does.
  // The stores are vectors if that row is as many elements past an aligned address as this one.
  template <class Y, class F>
  WAVEKIT_DEVICE void Store(Y* row, const F& f) const {
    const auto sink = detail::make_direct_sink(row);
    const bool lines_up =
        detail::misalignment<kVectorSize>(sink) == detail::misalignment<kVectorSize>(source_);
    ForEachVector([&]<int N>(int position, Vector<T, N> values) {
      const auto results = detail::generate_vector<decltype(f(0, T{})), N>(
          [&](int i) { return f(position + i, values[i]); });
      if (lines_up) return detail::store(sink, position, results);
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) detail::store_one(sink, position + i, results[i]);
    });
  }

 private:
  static constexpr SliceShape kVectors{kVectorSize, Items};
  static constexpr SliceShape kEdges{1, kEdgeItems};

  template <class Visit>
  WAVEKIT_DEVICE void ForEachVector(const Visit& visit) const {
    for_each_item<kVectors>(vector_positions_.count, [&](int item) {
      visit(vector_positions_.first + item * vector_positions_.step, vectors_[item]);
    });
    for_each_item<kEdges>(edge_positions_.count, [&](int item) {
      visit(edge_positions_.first + item * edge_positions_.step, edges_[item]);
    });
  }

  detail::DirectSource<T> source_;
  LanePositions vector_positions_{};
  LanePositions edge_positions_{};
  Fragment<detail::DirectSource<T>, kVectors> vectors_;
  Fragment<detail::DirectSource<T>, kEdges> edges_;
};

}  // namespace wavekit::inline WAVEKIT_ABI
