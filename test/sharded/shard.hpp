// Cuts tensors into shards.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sharded/ranks.hpp"
#include "support/shapes.hpp"

namespace wavekit_test {

enum class Split { kEven, kRagged, kReversed, kLastHasAll };
inline constexpr Split kSplits[] = {Split::kEven, Split::kRagged, Split::kReversed,
                                    Split::kLastHasAll};

// Where each part starts, and where the last ends.
inline Extents cuts_of(std::int64_t length, int parts, Split split) {
  Extents cuts(parts + 1, 0);
  Random random{static_cast<std::uint64_t>(length)};
  for (int i = 1; i < parts && split != Split::kLastHasAll; ++i) {
    // Ragged parts are often empty, or have an element or two.
    const std::int64_t ragged = i % 2 == 1 ? random.Between(0, length) : cuts[i - 1] + i % 3;
    cuts[i] = split == Split::kEven ? length * i / parts : std::min(ragged, length);
  }
  cuts.back() = length;
  std::ranges::sort(cuts);
  return cuts;
}

// One rank's part of a tensor.
class Shard {
 public:
  Shard(const Extents& whole, int axis, Split split, const Communicator& comm)
      : rank_(comm.Rank()), lengths_(whole) {
    const Extents cuts = cuts_of(whole[axis], comm.Size(), split);
    const int part = split == Split::kReversed ? comm.Size() - 1 - rank_ : rank_;
    offset_ = cuts[part];
    lengths_[axis] = cuts[part + 1] - offset_;
    const Extents strides = packed_strides(whole);
    positions_ = offsets_of(lengths_, strides);
    for (std::int64_t& position : positions_) position += offset_ * strides[axis];
  }

  std::int64_t Offset() const { return offset_; }

  // Odd ranks are column-major, and most ranks are misaligned.
  Placement Place(const Extents& lengths) const {
    if (rank_ % 2 == 0) return {lengths, {}, rank_ % 3};
    Extents strides = packed_strides({lengths.rbegin(), lengths.rend()});
    std::ranges::reverse(strides);
    return {lengths, strides, rank_ / 2 % 3};
  }

  Placement Place() const { return Place(lengths_); }

  template <class T>
  std::vector<T> Of(const std::vector<T>& whole) const {
    std::vector<T> part;
    part.reserve(positions_.size());
    for (const std::int64_t position : positions_) part.push_back(whole[position]);
    return part;
  }

 private:
  int rank_;
  std::int64_t offset_;
  Extents lengths_;
  Extents positions_;
};

}  // namespace wavekit_test
