// From a thread of a PanelPlan to its vectors, and from their elements to rows.
#pragma once

#include "wavekit/ops/common/row_engine/panel_plan.hpp"
#include "wavekit/ops/common/row_engine/seating.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// One thread's vectors. Positions count from the start of a piece, or of a panel's joined pieces.
template <int Tensors>
struct PanelStrand {
  Offsets<Tensors> address;
  int count;
  int position;  // of the first, which is negative if that starts earlier
  int length;    // the positions that exist
  int line;
  bool starts_run;
};

// Which of a thread's vectors lie in the sectors that its tile writes.
struct Sectors {
  // `phase` is the vector's address in the output, or the low bits of that.
  WAVEKIT_DEVICE bool Include(unsigned phase) const {
    return position - (phase & mask) < static_cast<unsigned>(length);
  }

  int mask;
  int position;
  int length;
};

// The first Tensors of the K tensors have an element at each position of a row, and are equally
// misaligned for vectors of Width.
template <int Tensors, int K, int Width>
class PanelWalk : public Seating<K> {
 public:
  PanelWalk(const RowProblem<K>& problem, const PanelPlan& plan, const Holding& holding)
      : Seating<K>(problem, plan, holding),
        runs_(plan.runs),
        tiles_per_run_(math::integer_divide_ceil(runs_.rows, plan.tile_rows)),
        panels_per_layer_(math::integer_divide_ceil(runs_.lengths[1], plan.spacing * plan.steps)),
        row_step_(problem.along.Innermost().strides[0]),
        step_(plan.spacing * runs_.strides[1]),
        vectors_(plan.vectors),
        spacing_(plan.spacing),
        segment_(static_cast<int>(runs_.lengths[2])),
        line_length_(plan.LineLength()),
        tile_rows_(plan.tile_rows),
        layers_(plan.layers),
        extent_(plan.spacing * plan.steps),
        slots_(plan.slots),
        last_round_((plan.steps - (plan.joined ? 0 : 1)) / plan.slots * plan.slots),
        sector_(plan.sector),
        joined_(plan.joined) {
    Dimensions<K> tiles = problem.across;
    if (runs_.rows > 1) {
      tiles.Append(
          {tiles_per_run_.Divisor(), in_vectors(tiles.RemoveInnermost(), tile_rows_).strides});
    }
    this->group_map_ = OffsetMap<K>{tiles};
    for (int tensor = 0; tensor < Tensors; ++tensor) {
      reaches_[tensor] = reach_of(problem, tensor);
      has_gaps_ |= !problem.IsDense(tensor);
    }
    has_gaps_ |= plan.in_place;
  }

  template <Regime Kind>
  WAVEKIT_DEVICE Seat SeatIn(long_index_t block, int thread) const {
    Seat seat = Seating<K>::template SeatIn<Kind>(block, thread);
    seat.has_rows = seat.in_tile && seat.group < RowsOf(seat);
    seat.reports = seat.reports && seat.group < tile_rows_;
    return seat;
  }

  WAVEKIT_DEVICE Offsets<K> RowOffsets(const Seat& seat) const {
    return this->RowAfter(this->group_map_(seat.tile), seat.group);
  }

  template <class Sink>
  WAVEKIT_DEVICE PanelStrand<Tensors> StrandOf(const Sink& sink, const Seat& seat) const {
    const auto [line, vector] = vectors_.DivideWithRemainder(get_thread_local_1d_id());
    const int layer = joined_ ? line : spacing_.Divide(line);
    const int run = joined_ ? 0 : line - layer * spacing_.Divisor();
    const auto [outer, inner] = panels_per_layer_.DivideWithRemainder(seat.tile_block);
    const long_index_t first_layer = outer * layers_;
    const long_index_t first_run = inner * extent_;
    const auto runs = static_cast<int>(math::min(runs_.lengths[1] - first_run, extent_));
    const long_index_t offset =
        (first_layer + layer) * runs_.strides[0] + (first_run + run) * runs_.strides[1];
    const Offsets<K> tile = this->group_map_(seat.tile);

    PanelStrand<Tensors> strand{
        {}, 0, 0, RowsOf(seat) * segment_.Divisor(), line, FirstRow(seat) == 0};
    strand.position = vector * Width - misalignment<Width>(sink, tile[Tensors - 1] + offset);
    WAVEKIT_UNROLL
    for (int tensor = 0; tensor < Tensors; ++tensor)
      strand.address[tensor] = tile[tensor] + offset + strand.position;
    if (joined_) {
      strand.length *= runs;
      strand.count = line_length_.Divide(strand.length - strand.position + LineLength() - 1);
    } else if (strand.position < strand.length) {
      strand.count = spacing_.Divide(runs - run + spacing_.Divisor() - 1);
    }
    if (layer >= math::min(runs_.lengths[0] - first_layer, layers_)) strand.count = 0;
    return strand;
  }

  // From one of a thread's vectors to the next, in addresses and in positions.
  WAVEKIT_DEVICE long_index_t Step() const { return step_; }
  WAVEKIT_DEVICE int Advance() const { return joined_ ? LineLength() : 0; }

  WAVEKIT_DEVICE int Slots() const { return slots_; }
  WAVEKIT_DEVICE int LastRound() const { return last_round_; }

  // A table has an entry for each element of each line. This is a position's within its line, or
  // -1. It wraps round in a joined line.
  WAVEKIT_DEVICE int EntryOf(int position) const {
    if (position < 0) position += Advance();
    return position < 0 || position >= LineLength() ? -1 : position;
  }

  WAVEKIT_DEVICE int LineLength() const { return line_length_.Divisor(); }
  WAVEKIT_DEVICE int Lines() const { return joined_ ? layers_ : layers_ * spacing_.Divisor(); }

  WAVEKIT_DEVICE bool EntriesAreRows() const { return !joined_ && LineLength() == this->Groups(); }

  WAVEKIT_DEVICE int RowOf(int entry) const {
    return this->GroupDivisor().DivideWithRemainder(segment_.Divide(entry)).remainder;
  }

  // Calls `visit(entry)` for the seat's share of its row's entries, over all lines.
  template <class Visit>
  WAVEKIT_DEVICE void ForEachEntry(const Seat& seat, const Visit& visit) const {
    const int segment = segment_.Divisor();
    const int count = seat.in_tile ? layers_ * spacing_.Divisor() * segment : 0;
    const int skipped = forgotten((this->Groups() - 1) * segment);
    const int first = forgotten(seat.group * segment);
    for (int i = seat.member; i < count; i += this->Members())
      visit(first + i + segment_.Divide(i) * skipped);
  }

  WAVEKIT_DEVICE Sectors SectorsOf(const PanelStrand<Tensors>& strand) const {
    if (sector_ == 0) return {0, 0, 1};
    const int before = strand.starts_run ? sector_ : 0;
    return {sector_ - 1, strand.position + before, tile_rows_ * segment_.Divisor() + before};
  }

  WAVEKIT_DEVICE const Reach& ReachOf(int tensor) const { return reaches_[tensor]; }

  // Whether anything between an input's ends isn't its own, or is overwritten.
  WAVEKIT_DEVICE bool HasGaps() const { return has_gaps_; }

  // For rows of one dimension: whether a position is in the seat's panel, and its offset in the
  // row.
  WAVEKIT_DEVICE bool Has(const Seat& seat, long_index_t position) const {
    const long_index_t extent = extent_ * segment_.Divisor();
    return position >= seat.tile_block * extent &&
           position <
               math::min((seat.tile_block + 1) * extent, runs_.lengths[1] * runs_.lengths[2]);
  }

  WAVEKIT_DEVICE long_index_t OffsetOf(long_index_t position) const { return position * row_step_; }

  // In shared memory, in bytes.
  int table_place = 0;
  Array<int, Tensors - 1> slot_places = {};

 private:
  WAVEKIT_DEVICE long_index_t FirstRow(const Seat& seat) const {
    return tiles_per_run_.DivideWithRemainder(seat.tile).remainder * tile_rows_;
  }

  WAVEKIT_DEVICE int RowsOf(const Seat& seat) const {
    return static_cast<int>(math::min(runs_.rows - FirstRow(seat), this->Groups()));
  }

  Runs runs_;
  FastDivisor tiles_per_run_;
  FastDivisor panels_per_layer_;
  long_index_t row_step_;
  long_index_t step_;
  FastDivisor32 vectors_;
  FastDivisor32 spacing_;
  FastDivisor32 segment_;
  FastDivisor32 line_length_;
  int tile_rows_;
  int layers_;
  int extent_;  // of a panel, in the second dimension of runs
  int slots_;
  int last_round_;
  int sector_;
  bool joined_;
  bool has_gaps_ = false;
  Array<Reach, Tensors> reaches_ = {};
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
