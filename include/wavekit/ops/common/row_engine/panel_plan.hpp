// How the kernel that holds panels in shared memory cuts a problem into them.
//
// A tile is some neighbours within Runs, and each of its blocks has a panel: their pieces of some
// of the runs. A thread takes one aligned vector of a piece, and then the same of every so-manyth
// piece, which is equally misaligned. So each element of its vectors stays with one row.
#pragma once

#include "wavekit/ops/common/row_engine/held_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// Its `groups` are rows, and its `members` the threads that merge the statistics of one.
struct PanelPlan : HeldPlan {
  Runs runs = {};
  // If this isn't 0, `groups` has a margin beyond `tile_rows`. With its statistics a tile can write
  // on to the next multiple of this many elements, so that no two tiles write to one sector.
  int sector = 0;
  // Pieces that are whole runs and adjoin make one line, whose vectors reach from one to the next.
  bool joined = false;
  int layers = 1;   // a panel's extent in the first dimension of runs
  int spacing = 1;  // between a thread's pieces, in the second
  int vectors = 1;  // threads a line, which without `joined` is one piece
  int steps = 1;    // vectors a thread
  int slots = 1;    // how many of those it holds. It reads the others twice
  bool in_place = true;

  constexpr int Lines() const { return joined ? layers : layers * spacing; }
  constexpr int LineLength() const {
    return groups * static_cast<int>(runs.lengths[2]) * (joined ? spacing : 1);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
