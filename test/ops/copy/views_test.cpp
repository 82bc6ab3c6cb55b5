// Copies through transforms, and through descriptors that aren't plain strides.
#include "ops/copy/copy_checks.hpp"
#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test {
namespace {

using Ints = std::vector<int>;
using wk::make_tuple;
using wk::Sequence;

Ints random_ints(std::size_t count) { return random_values<int>(count, count, 1, 1e4); }

auto packed(int rows, int columns) {
  return wk::make_naive_tensor_descriptor_packed(make_tuple(rows, columns));
}

// Each row gains 2 columns on the left and 3 on the right.
auto padded(int* data, int rows, int columns) {
  const auto axes = make_tuple(Sequence<0>{}, Sequence<1>{});
  const auto transforms =
      make_tuple(wk::make_pass_through_transform(rows), wk::make_pad_transform(columns, 2, 3));
  return wk::make_tensor_view(
      data, wk::transform_tensor_descriptor(packed(rows, columns), transforms, axes, axes));
}

Ints with_padding(const Ints& values, int columns) {
  Ints result;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % columns == 0) result.insert(result.end(), 2, 0);
    result.push_back(values[i]);
    if ((i + 1) % columns == 0) result.insert(result.end(), 3, 0);
  }
  return result;
}

TEST(CopyViews, PaddingReadsAsZeroAndIsNeverWritten) {
  wk::Context ctx;
  const Ints values = random_ints(70 * 32);
  const Ints wide = with_padding(values, 32);
  const GuardedTensor<int> x(ctx, {{70, 32}}, values);

  GuardedTensor<int> turned(ctx, {{37, 70}});
  wk::transpose(ctx, padded(x.Data(), 70, 32), turned);
  EXPECT_EQ(turned.Get(), transposed(wide, {70, 37}, {1, 0}));

  GuardedTensor<int> left(ctx, {{70, 5}});
  GuardedTensor<int> right(ctx, {{70, 32}});
  wk::split(ctx, padded(x.Data(), 70, 32), {left, right}, 1);
  EXPECT_EQ(left.Get(), piece_of(wide, {70, 37}, {70, 5}, 1, 0));
  EXPECT_EQ(right.Get(), piece_of(wide, {70, 37}, {70, 32}, 1, 5));

  GuardedTensor<int> joined(ctx, {{70, 32}});
  wk::concat(ctx, {left, right}, padded(joined.Data(), 70, 32), 1);
  EXPECT_EQ(joined.Get(), values);

  GuardedTensor<int> stacked(ctx, {{70, 37}});
  wk::concat(ctx, {padded(x.Data(), 9, 32), padded(x.Data() + 9 * 32, 61, 32)}, stacked, 0);
  EXPECT_EQ(stacked.Get(), wide);
}

TEST(CopyViews, AMergeOfASliceGoesIntoAnXor) {
  wk::Context ctx;
  const Ints values = random_ints(48 * 8);
  const GuardedTensor<int> x(ctx, {{3, 16, 8}, {200, 9, 1}}, values);
  const auto merged = wk::transform_tensor_descriptor(
      wk::make_naive_tensor_descriptor(make_tuple(3, 16, 8), make_tuple(200, 9, 1)),
      make_tuple(wk::make_merge_transform(make_tuple(3, 16)), wk::make_pass_through_transform(8)),
      make_tuple(Sequence<0, 1>{}, Sequence<2>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
  const auto both = make_tuple(Sequence<0, 1>{});
  const auto swizzled = wk::transform_tensor_descriptor(
      packed(48, 8), make_tuple(wk::make_xor_with_modulo_transform(make_tuple(48, 8))), both, both);
  GuardedTensor<double> y(ctx, {{48, 8}});
  wk::cast(ctx, wk::make_tensor_view(x.Data(), merged), wk::make_tensor_view(y.Data(), swizzled));
  std::vector<double> expected(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) expected[i ^ i / 8 % 8] = values[i];
  EXPECT_EQ(y.Get(), expected);
}

// On the emulator it divides by zero if it sees the poison between the rows.
struct Reciprocal {
  WAVEKIT_DEVICE void operator()(int& y, int x) const {
    y = 1000000 / (x == 0x5A5A5A5A ? zero : x);
  }

  int zero = 0;
};

struct AddIndex {
  WAVEKIT_DEVICE void operator()(int& y, int x, const wk::MultiIndex<2>& index) const {
    y = x + 1000 * index[0] + index[1];
  }
};

TEST(CopyViews, TransformsSeeOwnElementsAndTheCallersIndex) {
  wk::Context ctx;
  const Ints values = random_ints(61 * 45);
  const GuardedTensor<int> x(ctx, {{61, 45}, {47, 1}}, values);
  GuardedTensor<int> y(ctx, {{45, 61}, {}, 1});
  wk::transpose(ctx, wk::transform_input(x, Reciprocal{}),
                wk::transform_output(wk::make_tensor_view(y.Data(), {45, 61}), AddIndex{}));
  Ints expected = transposed(values, {61, 45}, {1, 0});
  for (int i = 0; i < 45 * 61; ++i) expected[i] = 1000000 / expected[i] + i / 61 * 1000 + i % 61;
  EXPECT_EQ(y.Get(), expected);
}

}  // namespace
}  // namespace wavekit_test
