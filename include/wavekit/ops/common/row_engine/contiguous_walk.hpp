// The strands of contiguous rows at any alignment. In each round a block has one chunk of a row:
// aligned vectors, and in the first and last chunks the edges before and after them.
#pragma once

#include "wavekit/collective/row_split.hpp"
#include "wavekit/ops/common/row_engine/seating.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// A thread takes at most this many edge elements.
inline constexpr int kEdgeSlots = 2;

// The first Tensors of the K tensors have an element at each position of a row.
template <int Tensors, int K>
class ContiguousWalk : public Seating<K> {
 public:
  struct Strands {
    Strand<Tensors> vectors;
    Strand<Tensors> edges;
  };

  ContiguousWalk(const RowProblem<K>& problem, const HeldPlan& plan, const Holding& holding)
      : Seating<K>(problem, plan, holding),
        length_(problem.RowLength()),
        last_chunk_(plan.BlocksPerTile() * plan.rounds - 1),
        chunk_length_(
            holding.along * plan.members *
            static_cast<int>(math::integer_divide_ceil(length_ / holding.along, plan.Members()))),
        rounds_(plan.rounds),
        parks_(plan.parks),
        aligned_(plan.aligned) {}

  WAVEKIT_DEVICE int Rounds() const { return rounds_; }
  WAVEKIT_DEVICE bool IsParked(int round) const { return parks_ && round == 0; }

  // Every tensor is as misaligned as `sink`. With OneChunk, the plan has no more than that.
  template <int Width, bool OneChunk, class Sink>
  WAVEKIT_DEVICE Strands StrandsOf(const Sink& sink, const Seat& seat, int round) const {
    const Offsets<K> row = this->RowOffsets(seat);
    const int members = this->Members();
    long_index_t begin = 0;
    int length = static_cast<int>(length_);
    if (!OneChunk && last_chunk_ > 0) {
      const long_index_t chunk = round * this->BlocksPerTile() + seat.tile_block;
      const long_index_t start =
          chunk * chunk_length_ + RowSplit<Width, int>{sink, row[Tensors - 1], Width}.head;
      begin = chunk == 0 ? 0 : math::min(start, length_);
      length = static_cast<int>(
          (chunk == last_chunk_ ? length_ : math::min(start + chunk_length_, length_)) - begin);
    }
    if (!seat.has_rows) length = 0;
    const auto strand = [&](int position, int step, int count) {
      Strand<Tensors> result{{}, {}, begin + position, step, count};
      WAVEKIT_UNROLL
      for (int tensor = 0; tensor < Tensors; ++tensor) {
        result.address[tensor] = row[tensor] + result.position;
        result.step[tensor] = step;
      }
      return result;
    };

    int head = 0;
    int vectors = static_cast<int>(static_cast<unsigned>(length) / Width);
    int first = seat.member;
    int edge = 0;
    int edge_step = 0;
    int edges = 0;
    if (!aligned_) {
      const long_index_t address = row[Tensors - 1] + begin;
      const RowSplit<Width, int> split{sink, address, length};
      head = split.head;
      vectors = split.vector_count;
      // Shifts the strands round, so that each wave's vectors are whole cache lines.
      if (!OneChunk && members >= kMinWaveSize) {
        first -= misalignment<kLineBytes / kVectorBytes * Width>(sink, address + head) / Width;
        if (first < 0) first += members;
      }
      edge = split.EdgePosition(seat.member);
      edge_step = split.EdgePosition(seat.member + members) - edge;
      edges = (seat.member < split.edge_count ? 1 : 0) +
              (seat.member + members < split.edge_count ? 1 : 0);
    }
    return {strand(head + first * Width, members * Width,
                   this->InnerMembers().Divide(vectors - first + members - 1)),
            strand(edge, edge_step, edges)};
  }

 private:
  long_index_t length_;
  long_index_t last_chunk_;
  int chunk_length_;
  int rounds_;
  bool parks_;
  bool aligned_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
