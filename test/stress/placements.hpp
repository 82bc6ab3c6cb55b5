// Where a case's tensors lie. Their layouts are often related, as the faster kernels need them.
#pragma once

#include "stress/draw.hpp"

namespace wavekit_test::stress {

enum class Repeats : bool { kNever, kSometimes };

class Placer {
 public:
  explicit Placer(Draw& draw)
      : fixed_(draw.Fixed()),
        random_(draw.Bits()),
        shared_seed_(draw.Bits()),
        kinship_(static_cast<Kinship>(draw.Between(0, 4))),
        odd_one_(draw.Between(0, 2)) {}

  Placement Next(const Extents& lengths, Repeats repeats) {
    const int number = count_++;
    if (number == 0 && repeats == Repeats::kSometimes && !fixed_.strides.empty()) {
      return {lengths, fixed_.strides};
    }
    if (fixed_.plain) return {lengths, {}, fixed_.misaligned == number ? 1 : 0};
    if (kinship_ == Kinship::kPacked) return {lengths};
    if (kinship_ == Kinship::kOneOdd && number != odd_one_) return {lengths};
    if (kinship_ == Kinship::kShifted)
      return {lengths, {}, static_cast<int>(1 + shared_seed_ % 15)};
    if (kinship_ == Kinship::kAlike) return Any(lengths, shared_seed_, Repeats::kNever);
    return Any(lengths, random_.Bits(), repeats);
  }

 private:
  enum class Kinship { kPacked, kShifted, kAlike, kOneOdd, kUnrelated };

  // Axes may be out of order, padded, reversed, or overlap and have a stride of 0.
  static Placement Any(const Extents& lengths, std::uint64_t seed, Repeats repeats) {
    Draw draw{seed, {}};
    Placement placement{lengths, {}, draw.OneIn(2) ? 0 : static_cast<int>(draw.Between(1, 17))};
    if (draw.OneIn(4)) return placement;
    std::vector<int> order = draw.Permutation(lengths.size());
    if (!draw.OneIn(3)) std::sort(order.rbegin(), order.rend());
    placement.strides.resize(lengths.size());
    std::int64_t stride = draw.OneIn(8) ? draw.Between(2, 3) : 1;
    for (const int axis : order) {
      placement.strides[axis] = draw.OneIn(8) ? -stride : stride;
      if (repeats == Repeats::kSometimes && draw.OneIn(6)) {
        placement.strides[axis] = draw.OneIn(4) ? 1 : 0;
      }
      stride *= std::max<std::int64_t>(lengths[axis], 1);
      const std::int64_t padding = draw.OneIn(2) ? 16 - stride % 16 : draw.Between(1, 8);
      if (draw.OneIn(3) && padding <= 2 * stride) stride += padding;
    }
    return placement;
  }

  const Scenario& fixed_;
  Random random_;
  std::uint64_t shared_seed_;
  Kinship kinship_;
  std::int64_t odd_one_;
  int count_ = 0;
};

}  // namespace wavekit_test::stress
