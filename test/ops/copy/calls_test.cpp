// The ways of spelling a call, and its errors. It also defines the checks of copy_checks.hpp, so
// that the kernels for plain words are compiled once.
#include <algorithm>
#include <array>
#include <deque>
#include <numeric>

#include "ops/copy/copy_checks.hpp"
#include "ops/copy/tilings.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test {
namespace {

template <class Check>
void with_each_policy(Check&& check) {
  check(AlwaysTiles{}, "always tiles");
  check(SmallTiles{}, "small tiles");
  check(AlwaysSmall{}, "single elements");
  check(NoTiles{}, "no tiles");
}

template <class Check>
bool with_word(int bytes, Check&& check) {
  SCOPED_TRACE(::testing::Message() << bytes << "-byte elements");
  if (bytes == 1) check(std::uint8_t{});
  if (bytes == 2) check(std::uint16_t{});
  if (bytes == 4) check(std::uint32_t{});
  if (bytes == 8) check(std::uint64_t{});
  return !::testing::Test::HasFailure();
}

template <class T>
std::vector<T> random_words(std::size_t count, std::uint64_t seed) {
  Random random{seed};
  std::vector<T> words(count);
  for (T& word : words) word = static_cast<T>(random.Bits());
  return words;
}

template <class T>
void check_split(wk::Context& ctx, const Placement& whole, const std::vector<Placement>& pieces,
                 int axis) {
  const GuardedTensor<T> x(ctx, whole, random_words<T>(product(whole.lengths), 2));
  const std::vector<T> values = x.Get();
  with_each_policy([&]<class Policy>(Policy, const char* name) {
    std::deque<GuardedTensor<T>> ys;
    for (const Placement& piece : pieces) ys.emplace_back(ctx, piece);
    wk::split<Policy>(ctx, x, ys, axis);
    std::int64_t begin = 0;
    for (const GuardedTensor<T>& y : ys) {
      ASSERT_TRUE(same_bits(y.Get(), piece_of(values, whole.lengths, y.Lengths(), axis, begin)))
          << "split of " << whole << " at " << begin << " on axis " << axis << ", " << name;
      begin += y.Lengths()[axis];
    }
  });
}

template <class T>
void check_concat(wk::Context& ctx, const Placement& whole, const std::vector<Placement>& pieces,
                  int axis) {
  std::deque<GuardedTensor<T>> xs;
  for (const Placement& piece : pieces) {
    xs.emplace_back(ctx, piece, random_words<T>(product(piece.lengths), xs.size()));
  }
  with_each_policy([&]<class Policy>(Policy, const char* name) {
    GuardedTensor<T> y(ctx, whole);
    wk::concat<Policy>(ctx, xs, y, axis);
    const std::vector<T> values = y.Get();
    std::int64_t begin = 0;
    for (const GuardedTensor<T>& x : xs) {
      ASSERT_TRUE(same_bits(piece_of(values, whole.lengths, x.Lengths(), axis, begin), x.Get()))
          << "concat into " << whole << " at " << begin << " on axis " << axis << ", " << name;
      begin += x.Lengths()[axis];
    }
  });
}

using Floats = std::vector<float>;

Floats counting(std::size_t count) {
  Floats values(count);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

TEST(CopyCalls, PermutationsAreBracesOrRangesOrLeftOut) {
  wk::Context ctx;
  const GuardedTensor<float> x(ctx, {{2, 3, 5}}, counting(30));
  wk::DeviceTensor<float, 3> y(ctx, {3, 5, 2});
  wk::transpose(ctx, x, y, {1, -1, 0});
  EXPECT_EQ(y.ToVector(), transposed(counting(30), {2, 3, 5}, {1, 2, 0}));
  wk::transpose(ctx, x, wk::make_tensor_view(y.Data(), {5, 3, 2}));
  EXPECT_EQ(y.ToVector(), transposed(counting(30), {2, 3, 5}, {2, 1, 0}));
  wk::transpose(ctx, x, wk::make_tensor_view(y.Data(), {2, 5, 3}), std::array{0U, 2U, 1U});
  EXPECT_EQ(y.ToVector(), transposed(counting(30), {2, 3, 5}, {0, 2, 1}));
}

template <int Count>
void check_structs() {
  using Struct = std::array<float, Count>;
  wk::Context ctx;
  std::vector<Struct> values(21 * 17);
  float next = 0;
  for (Struct& value : values) std::ranges::generate(value, [&] { return next++; });
  const GuardedTensor<Struct> x(ctx, {{21, 17}}, values);
  GuardedTensor<Struct> y(ctx, {{17, 21}, {23, 1}});
  wk::transpose(ctx, x, y);
  EXPECT_EQ(y.Get(), transposed(values, {21, 17}, {1, 0}));
  GuardedTensor<Struct> left(ctx, {{21, 1}});
  GuardedTensor<Struct> right(ctx, {{21, 16}});
  wk::split(ctx, x, {left, right}, 1);
  EXPECT_EQ(left.Get(), piece_of(values, {21, 17}, {21, 1}, 1, 0));
  EXPECT_EQ(right.Get(), piece_of(values, {21, 17}, {21, 16}, 1, 1));
  const GuardedTensor<Struct> empty(ctx, {{0, 0}});
  wk::transpose(ctx, empty, empty);
  EXPECT_TRUE(empty.IsUntouched());
}

TEST(CopyCalls, ElementsMayBeStructs) {
  check_structs<3>();
  check_structs<4>();
}

TEST(CopyCalls, BracesMixKindsOfTensor) {
  wk::Context ctx;
  const GuardedTensor<float> x(ctx, {{2, 6}}, counting(12));
  wk::DeviceTensor<float, 2> first(ctx, {2, 1});
  wk::DeviceTensor<float, 2> rest(ctx, {2, 5});
  const auto second = wk::make_tensor_view(
      rest.Data(),
      wk::make_naive_tensor_descriptor(wk::make_tuple(2, wk::Number<2>{}), wk::make_tuple(5, 1)));
  const auto third = wk::make_tensor_view(rest.Data() + 2, {2, 3}, {5, 1});
  wk::split(ctx, x, {first, second, third}, -1);
  EXPECT_EQ(first.ToVector(), (Floats{0, 6}));
  EXPECT_EQ(rest.ToVector(), (Floats{1, 2, 3, 4, 5, 7, 8, 9, 10, 11}));
  GuardedTensor<float> y(ctx, {{2, 6}});
  wk::concat(ctx, {rest, first}, y, 1);
  EXPECT_EQ(y.Get(), (Floats{1, 2, 3, 4, 5, 0, 7, 8, 9, 10, 11, 6}));
  wk::concat(ctx, {third, third}, y, 1);
  EXPECT_EQ(y.Get(), (Floats{3, 4, 5, 3, 4, 5, 9, 10, 11, 9, 10, 11}));
}

TEST(CopyCalls, SixtyFourPiecesTakeOneLaunch) {
  wk::Context ctx;
  wk::DeviceTensor<float, 1> memory(ctx, {1 << 16});
  const auto launches = [&](int count, int axis, const Extents& strides) {
    Extents lengths{2, 3, 5};
    const auto piece = wk::make_tensor_view(memory.Data(), lengths);
    std::vector pieces(count, piece);
    lengths[axis] = 0;
    pieces.push_back(wk::make_tensor_view(memory.Data(), lengths));
    lengths[axis] = count * piece.Length(axis);
    const auto y = wk::make_tensor_view(memory.Data() + 32, lengths,
                                        strides.empty() ? packed_strides(lengths) : strides);
    return ctx.DryRun([&] { wk::concat(ctx, pieces, y, axis); }).launches.size();
  };
  for (const int axis : {0, 1, 2}) {
    EXPECT_EQ(launches(64, axis, {}), 1U);
    EXPECT_EQ(launches(65, axis, {}), 2U);
  }
  EXPECT_EQ(launches(64, 0, {30, 7, 1}), 1U);
  EXPECT_EQ(launches(64, 2, {1000, 321, 1}), 1U);
}

// The sanitizers see any access past these allocations, which end within a vector.
TEST(CopyCalls, ReadsStayWithinTheSpan) {
  wk::Context ctx;
  for (const Extents& lengths : {Extents{211, 1, 37}, Extents{3, 5, 1031}}) {
    const auto values = random_words<std::uint8_t>(product(lengths), 1);
    wk::DeviceTensor<std::uint8_t, 3> x(ctx, {lengths[0], lengths[1], lengths[2]});
    wk::DeviceTensor<std::uint8_t, 1> y(ctx, {x.Size()});
    x.CopyFrom(values);
    for (const std::vector<int>& perm : {std::vector{2, 1, 0}, std::vector{1, 0, 2}}) {
      wk::transpose(ctx, x, wk::make_tensor_view(y.Data(), permuted(lengths, perm)), perm);
      EXPECT_EQ(y.ToVector(), transposed(values, lengths, perm));
    }
  }
}

TEST(CopyCalls, AGraphKeepsItsOwnTableOfPieces) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  constexpr int kColumns = 40 * 41 / 2;
  const Floats values = counting(3 * kColumns);
  std::deque<GuardedTensor<float>> pieces;
  std::vector<wk::TensorView<float, wk::Layout>> views;
  for (int width = 1, begin = 0; width <= 40; begin += width++) {
    const Floats piece = piece_of(values, {3, kColumns}, {3, width}, 1, begin);
    views.push_back(pieces.emplace_back(ctx, Placement{{3, width}}, piece).View());
  }
  GuardedTensor<float> y(ctx, {{3, kColumns}});
  const wk::Graph graph(ctx, [&] { wk::concat(ctx, views, y, 1); });
  std::ranges::fill(views, views.back());
  graph.Launch();
  EXPECT_EQ(y.Get(), values);
}

TEST(CopyCalls, TransposeRefusesBadArguments) {
  wk::Context ctx;
  const GuardedTensor<float> x(ctx, {{2, 3, 2}});
  const GuardedTensor<float> y(ctx, {{3, 2, 2}});
  const auto error_for = [&](const wk::Axes& perm) {
    return error_of([&] { wk::transpose(ctx, x, y, perm); });
  };
  EXPECT_EQ(error_for({1, 0}), "transpose: perm has 2 axes, but x has rank 3");
  EXPECT_EQ(error_for({1, 0, -3}), "transpose: perm has axis 0 twice");
  EXPECT_EQ(error_for({1, 0, 3}), "transpose: perm has 3, but a tensor of rank 3 has axes -3 to 2");
  EXPECT_EQ(error_for({0, 2, 1}),
            "transpose: y has lengths {3, 2, 2}, but x, {2, 3, 2}, permuted by {0, 2, 1} has "
            "{2, 2, 3}");
  EXPECT_TRUE(
      error_of([&] { wk::transpose(ctx, x, x); }).starts_with("transpose: y may overlap x"));
  EXPECT_TRUE(x.IsUntouched() && y.IsUntouched());
}

TEST(CopyCalls, SplitAndConcatRefuseBadArguments) {
  wk::Context ctx;
  const GuardedTensor<float> whole(ctx, {{4, 6}});
  const GuardedTensor<float> half(ctx, {{4, 3}});
  const GuardedTensor<float> other(ctx, {{3, 3}});
  const auto inside = wk::make_tensor_view(whole.Data(), {4, 3}, {6, 1});
  const auto null = wk::make_tensor_view(static_cast<float*>(nullptr), {4, 3});
  EXPECT_EQ(error_of([&] { wk::split(ctx, whole, {half}, 1); }),
            "split: the pieces' lengths on axis 1 add up to 3, but x has 6");
  EXPECT_EQ(error_of([&] { wk::concat(ctx, {half, other}, whole, 1); }),
            "concat: x[1] has lengths {3, 3}, but y has {4, 6}, and only axis 1 may differ");
  EXPECT_EQ(error_of([&] { wk::concat(ctx, {half, half}, whole, 2); }),
            "concat: axis has 2, but a tensor of rank 2 has axes -2 to 1");
  EXPECT_EQ(error_of([&] { wk::concat(ctx, {}, wk::make_tensor_view(whole.Data()), 0); }),
            "concat: y has rank 0, and so no axis");
  EXPECT_EQ(error_of([&] { wk::split(ctx, whole, {half, null}, 1); }),
            "split: y[1] is a null pointer, but has lengths {4, 3}");
  const std::string twice = error_of([&] { wk::split(ctx, whole, {half, half}, 1); });
  EXPECT_TRUE(twice.starts_with("split: y[1] may overlap y[0]")) << twice;
  const std::string aliased = error_of([&] { wk::concat(ctx, {inside, half}, whole, 1); });
  EXPECT_TRUE(aliased.starts_with("concat: y may overlap x[0]")) << aliased;
  EXPECT_TRUE(whole.IsUntouched() && half.IsUntouched());
}

}  // namespace

bool check_transpose(wk::Context& ctx, int element_bytes, const Placement& x,
                     const std::vector<int>& perm, const Extents& y_strides, int y_misalignment) {
  return with_word(element_bytes, [&]<class T>(T) {
    const GuardedTensor<T> input(ctx, x, random_words<T>(product(x.lengths), 1));
    const std::vector<T> expected = transposed(input.Get(), x.lengths, perm);
    const Placement y{permuted(x.lengths, perm), y_strides, y_misalignment};
    with_each_policy([&]<class Policy>(Policy, const char* name) {
      GuardedTensor<T> output(ctx, y);
      wk::transpose<Policy>(ctx, input, output, perm);
      EXPECT_TRUE(same_bits(output.Get(), expected))
          << x << " to " << y << " by " << ::testing::PrintToString(perm) << ", " << name;
    });
  });
}

bool check_pieces(wk::Context& ctx, int element_bytes, const Placement& whole,
                  const std::vector<Placement>& pieces, int axis) {
  return with_word(element_bytes, [&]<class T>(T) {
    check_split<T>(ctx, whole, pieces, axis);
    check_concat<T>(ctx, whole, pieces, axis);
  });
}

}  // namespace wavekit_test
