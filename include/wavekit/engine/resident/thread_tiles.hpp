// All that one thread holds of its rows at a time: it loads that, reduces it to states, and maps
// it.
#pragma once

#include "wavekit/engine/resident/contiguous_layout.hpp"
#include "wavekit/engine/resident/row_fragment.hpp"
#include "wavekit/engine/resident/target.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// One slice.
template <class Op, class Tensors, SliceShape Shape, int Across>
class SliceTile {
  using Held = RowFragment<Op, Tensors, Shape, Across>;

 public:
  WAVEKIT_DEVICE SliceTile(const Op& op, const Tensors& tensors, const Held::Rows& rows)
      : op_(op), tensors_(tensors), rows_(rows) {}

  // Reads only the rows in `mask`.
  WAVEKIT_DEVICE void Load(const Held::Slice& slice, unsigned mask = kAllRows) {
    held_.Fetch(tensors_, slice, mask);
    held_.Decode(tensors_);
    targets_.Clear();
    targets_.template Find<Shape.width / Across>(op_, tensors_, slice, rows_);
  }

  WAVEKIT_DEVICE Held::States Reduce() {
    auto states = empty_states<Across>(op_);
    held_.MaxPass(op_, states);
    held_.Add(op_, tensors_, rows_, states);
    targets_.Add(op_, states);
    return states;
  }

  // Writes only the rows in `mask`.
  WAVEKIT_DEVICE void Map(const Held::Constants& constants, unsigned mask = kAllRows) const {
    held_.Map(op_, tensors_, rows_, constants, mask);
    targets_.Map(op_, tensors_, constants);
  }

 private:
  const Op& op_;
  const Tensors& tensors_;
  const Held::Rows& rows_;
  Held held_;
  Targets<Op, Tensors, Across> targets_;
};

// A slice of aligned vectors of a contiguous row, and one of the elements before and after those.
template <class Op, class Tensors, int Width, int Items>
class ContiguousTile {
  using Vectors = RowFragment<Op, Tensors, SliceShape{Width, Items, 0, true}, 1>;
  using Edges = RowFragment<Op, Tensors, SliceShape{1, kEdgeItems, 0, true}, 1>;

 public:
  WAVEKIT_DEVICE ContiguousTile(const Op& op, const Tensors& tensors, const Vectors::Rows& rows)
      : op_(op), tensors_(tensors), rows_(rows) {}

  // `spilled_at` is what Spill was given for these vectors, or negative if they are to be read.
  WAVEKIT_DEVICE void Load(const ContiguousLayout<Tensors::kCount, Width>::Slices& slices,
                           int spilled_at = -1) {
    if (spilled_at >= 0) {
      vectors_.Unspill(spilled_at, slices.vectors);
    } else {
      vectors_.Fetch(tensors_, slices.vectors);
    }
    edges_ = {};  // or the last iteration's would take registers until they were overwritten
    edges_.Fetch(tensors_, slices.edges);
    if (spilled_at < 0) vectors_.Decode(tensors_);
    edges_.Decode(tensors_);
    targets_.Clear();
    targets_.template Find<Width>(op_, tensors_, slices.vectors, rows_);
    targets_.template Find<1>(op_, tensors_, slices.edges, rows_);
  }

  // To shared memory, from this byte on.
  WAVEKIT_DEVICE void Spill(int byte_offset) const { vectors_.Spill(byte_offset); }

  WAVEKIT_DEVICE Vectors::States Reduce() {
    auto states = empty_states<1>(op_);
    vectors_.MaxPass(op_, states);
    edges_.MaxPass(op_, states);
    vectors_.Add(op_, tensors_, rows_, states);
    edges_.Add(op_, tensors_, rows_, states);
    targets_.Add(op_, states);
    return states;
  }

  WAVEKIT_DEVICE void Map(const Vectors::Constants& constants, unsigned /*mask*/ = kAllRows) const {
    vectors_.Map(op_, tensors_, rows_, constants);
    edges_.Map(op_, tensors_, rows_, constants);
    targets_.Map(op_, tensors_, constants);
  }

 private:
  const Op& op_;
  const Tensors& tensors_;
  const Vectors::Rows& rows_;
  Vectors vectors_;
  Edges edges_;
  Targets<Op, Tensors, 1> targets_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
