#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <numeric>

#include "ops/copy/copy_checks.hpp"
#include "support/test_context.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test {
namespace {

int between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

std::vector<int> any_permutation(int rank) {
  std::vector<int> perm(rank);
  std::iota(perm.begin(), perm.end(), 0);
  for (int i = 1; i < rank; ++i) std::swap(perm[i], perm[between(0, i)]);
  return perm;
}

Extents any_lengths(int rank, int most_elements) {
  Extents lengths(rank);
  for (const int axis : any_permutation(rank)) {
    const int longest = std::min(most_elements, 1 << between(1, rank > 3 ? 4 : 10));
    lengths[axis] = between(0, 2) == 0 ? longest : between(1, longest);
    most_elements /= static_cast<int>(lengths[axis]);
  }
  return lengths;
}

// Often packed, and otherwise with gaps, reversed axes, and perhaps axes in another order.
Placement any_placement(const Extents& lengths, bool may_repeat) {
  Placement placement{lengths, {}, between(0, 1) * between(0, 15)};
  if (between(0, 1) == 0) return placement;
  const int rank = static_cast<int>(lengths.size());
  std::vector<int> order = any_permutation(rank);
  if (between(0, 1) == 0) std::sort(order.rbegin(), order.rend());
  placement.strides.resize(rank);
  std::int64_t stride = 1;
  for (const int axis : order) {
    if (between(0, 3) == 0) stride += between(1, stride > 1 ? 20 : 2);
    const int kind = between(0, 9);
    placement.strides[axis] = kind == 0 ? -stride : stride;
    if (kind == 1 && may_repeat) placement.strides[axis] = between(0, 1);
    stride *= lengths[axis];
  }
  return placement;
}

template <class Property>
void check_property(int runs, Property property) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.seed = 5;
  parameters.maxSuccess = runs;
  parameters.disableShrinking = true;
  EXPECT_TRUE(rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters)
                  .template is<rc::detail::SuccessResult>());
}

TEST(CopyProperty, AnyTransposeMatchesIndexArithmetic) {
  on_each_kind_of_device([](wk::Context& ctx) {
    check_property(400, [&] {
      const int rank = between(1, 8);
      const Placement x = any_placement(any_lengths(rank, 30000), true);
      const std::vector<int> perm = any_permutation(rank);
      const Placement y = any_placement(permuted(x.lengths, perm), false);
      RC_ASSERT(check_transpose(ctx, 1 << between(0, 3), x, perm, y.strides, y.misalignment));
    });
  });
}

TEST(CopyProperty, AnySplitAndConcatMatchIndexArithmetic) {
  on_each_kind_of_device([](wk::Context& ctx) {
    check_property(200, [&] {
      const int rank = between(1, 4);
      const int axis = between(0, rank - 1);
      const Extents lengths = any_lengths(rank, 20000);
      Extents sizes;
      const int longest = 1 << between(0, 8);
      for (auto left = static_cast<int>(lengths[axis]); left > 0; left -= sizes.back()) {
        sizes.push_back(sizes.size() == 80 ? left : std::min(left, between(0, longest)));
      }
      std::vector<Placement> pieces = cut(lengths, axis, sizes, between(0, 1) * between(0, 15));
      if (between(0, 2) == 0) {
        for (Placement& piece : pieces) piece = any_placement(piece.lengths, false);
      }
      RC_ASSERT(check_pieces(ctx, 1 << between(0, 3), any_placement(lengths, false), pieces, axis));
    });
  });
}

// Packed bytes with padding before and after each of their three axes.
struct Padding {
  explicit Padding(const Extents& lengths) : padded(lengths), stored(3), before(3) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto most = static_cast<int>(std::min<std::int64_t>((lengths[axis] - 1) / 2, 3));
      before[axis] = between(0, 1) * between(0, most);
      stored[axis] = lengths[axis] - before[axis] - between(0, 1) * between(0, most);
    }
  }

  auto ViewOf(std::uint8_t* data) const {
    const auto pad = [&](int axis) {
      return wk::make_pad_transform(stored[axis], before[axis],
                                    padded[axis] - stored[axis] - before[axis]);
    };
    const auto axes = wk::make_tuple(wk::Sequence<0>{}, wk::Sequence<1>{}, wk::Sequence<2>{});
    const auto packed =
        wk::make_naive_tensor_descriptor_packed(wk::make_tuple(stored[0], stored[1], stored[2]));
    return wk::make_tensor_view(
        data, wk::transform_tensor_descriptor(packed, wk::make_tuple(pad(0), pad(1), pad(2)), axes,
                                              axes));
  }

  // Where the stored elements are among the padded ones.
  Extents Positions() const {
    const Extents strides = packed_strides(padded);
    Extents positions = offsets_of(stored, strides);
    const auto first = std::inner_product(before.begin(), before.end(), strides.begin(), 0L);
    for (std::int64_t& position : positions) position += first;
    return positions;
  }

  Extents padded;
  Extents stored;
  Extents before;
};

struct MixInIndex {
  WAVEKIT_DEVICE void operator()(std::uint8_t& y, int x, const wk::MultiIndex<3>& index) const {
    y = static_cast<std::uint8_t>(x + 7 * index[0] + 3 * index[1] + index[2]);
  }
};

TEST(CopyProperty, AnyPaddingReadsAsZeroAndIsNeverWritten) {
  wk::Context ctx;
  check_property(300, [&] {
    const Padding from(any_lengths(3, 10000));
    const std::vector<int> perm = any_permutation(3);
    const Padding to(permuted(from.padded, perm));
    const auto stored = random_values<std::uint8_t>(product(from.stored), 1, 1, 255);
    const GuardedTensor<std::uint8_t> x(ctx, {from.stored, {}, between(0, 3)}, stored);
    const GuardedTensor<std::uint8_t> y(ctx, {to.stored, {}, between(0, 3)});
    wk::transpose(ctx, wk::transform_input(from.ViewOf(x.Data()), MixInIndex{}),
                  to.ViewOf(y.Data()), perm);

    std::vector<std::uint8_t> values(product(from.padded));
    const Extents positions = from.Positions();
    for (std::size_t i = 0; i < stored.size(); ++i) values[positions[i]] = stored[i];
    const Extents mixed = offsets_of(from.padded, {7, 3, 1});
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += mixed[i];
    RC_ASSERT(y.Get() == gathered(transposed(values, from.padded, perm), to.Positions(), 0));
  });
}

}  // namespace
}  // namespace wavekit_test
