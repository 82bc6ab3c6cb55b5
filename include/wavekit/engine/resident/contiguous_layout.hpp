// The slices of contiguous rows at any alignment. In each iteration a block has one chunk of a row:
// aligned vectors, and in the first and last chunks the single elements before and after them.
#pragma once

#include "wavekit/collective/row_split.hpp"
#include "wavekit/engine/resident/row_tiles.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

template <int K, int Width>
class ContiguousLayout : public RowTiles<K, 1> {
 public:
  struct Slices {
    ThreadSlice<K> vectors;
    ThreadSlice<K> edges;
  };

  constexpr ContiguousLayout(const RowProblem<K>& problem, const RegisterPlan& plan)
      : RowTiles<K, 1>(problem, plan),
        length_(problem.RowLength()),
        last_chunk_(plan.BlocksPerTile() * plan.iterations - 1),
        chunk_length_(Width * plan.lanes *
                      static_cast<int>(math::integer_divide_ceil(length_ / Width, plan.Lanes()))),
        iterations_(plan.iterations),
        spills_(plan.spills),
        aligned_(plan.aligned) {}

  WAVEKIT_DEVICE int Iterations() const { return iterations_; }
  WAVEKIT_DEVICE bool IsSpilled(int iteration) const { return spills_ && iteration == 0; }

  // Every tensor is as misaligned as `access`, which is number Aligned. With OneChunk, the plan has
  // no more than that.
  template <int Aligned, bool OneChunk, class Access>
  WAVEKIT_DEVICE Slices SlicesOf(const Access& access, const ThreadCoordinate& at,
                                 int iteration) const {
    const Offsets<K> row = this->RowOffsets(at);
    const int lanes = this->Threads().Lanes();
    long_index_t begin = 0;
    int length = static_cast<int>(length_);
    if (!OneChunk && last_chunk_ > 0) {
      const long_index_t chunk = iteration * this->BlocksPerTile() + at.tile_block;
      const long_index_t start =
          chunk * chunk_length_ + RowSplit<Width, int>{access, row[Aligned], Width}.head;
      begin = chunk == 0 ? 0 : math::min(start, length_);
      length = static_cast<int>(
          (chunk == last_chunk_ ? length_ : math::min(start + chunk_length_, length_)) - begin);
    }
    if (!at.has_rows) length = 0;

    const auto slice = [&](int position, int step, int count) {
      ThreadSlice<K> result{{}, {}, begin + position, step, count};
      WAVEKIT_UNROLL
      for (int tensor = 0; tensor < K; ++tensor) {
        result.address[tensor] = row[tensor] + result.position;
        result.step[tensor] = step;
      }
      return result;
    };
    int head = 0;
    int vectors = static_cast<int>(static_cast<unsigned>(length) / Width);
    int first = at.lane;
    LanePositions edges{0, 0, 0};
    if (!aligned_) {
      const long_index_t address = row[Aligned] + begin;
      const RowSplit<Width, int> split{access, address, length};
      head = split.head;
      vectors = split.vector_count;
      // Rotates the lanes, so that each wave's vectors are whole cache lines.
      if (!OneChunk && lanes >= kMinWaveSize) {
        first -= misalignment<kLineBytes / kVectorBytes * Width>(access, address + head) / Width;
        if (first < 0) first += lanes;
      }
      edges = split.EdgesOf(at.lane, lanes);
    }
    return {slice(head + first * Width, lanes * Width,
                  this->Threads().AdjacentItemCount(first, vectors)),
            slice(edges.first, edges.step, edges.count)};
  }

 private:
  long_index_t length_;
  long_index_t last_chunk_;
  int chunk_length_;
  int iterations_;
  bool spills_;
  bool aligned_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
