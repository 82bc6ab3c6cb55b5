#include "wavekit/problem/operand.hpp"
#include "wavekit/ops/copy/piece_overlap.hpp"

#include <gtest/gtest.h>
#include <algorithm>
#include <numeric>

#include <cstdint>
#include <string>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/descriptor/transforms.hpp"
#include "wavekit/problem/row_problem.hpp"
#include "wavekit/runtime/launch.hpp"
#include "wavekit/tensor/index_map.hpp"

namespace wavekit_test {
namespace {

using wk::make_tensor_view;
using wk::make_tuple;
using wk::Number;
using wk::Sequence;
using wk::detail::make_input;
using wk::detail::make_output;

float buffer[1000];

template <class View>
std::string output_error(View view) {
  return error_of([&] { make_output("op", "y", view); });
}

template <class A, class B>
bool disjoint(const A& a, const B& b) {
  return wk::detail::are_disjoint(make_input("op", "a", a), make_input("op", "b", b));
}

TEST(Operand, NamesTheArgumentAndItsFault) {
  EXPECT_EQ(output_error(make_tensor_view(buffer, {2, -3})),
            "op: y has a negative length: {2, -3}");
  EXPECT_EQ(output_error(make_tensor_view(static_cast<float*>(nullptr), {2})),
            "op: y is a null pointer, but has lengths {2}");
  EXPECT_EQ(output_error(make_tensor_view(static_cast<float*>(nullptr), {2, 0})), "no error");
  auto* misaligned = reinterpret_cast<float*>(reinterpret_cast<char*>(buffer) + 2);
  EXPECT_TRUE(output_error(make_tensor_view(misaligned)).starts_with("op: y is not aligned"));
  EXPECT_EQ(output_error(make_tensor_view(buffer, {2, 3}, {2, 1})),
            "op: y may overlap itself: lengths {2, 3}, strides {2, 1}");
  EXPECT_EQ(output_error(make_tensor_view(buffer, {2}, {0})),
            "op: y may overlap itself: lengths {2}, strides {0}");
  EXPECT_EQ(output_error(make_tensor_view(buffer + 500, {2, 1, 3}, {1, 0, -2})), "no error");
}

TEST(Operand, RefusesSizesThatOverflow) {
  const std::string overflow = "op: the size of y overflows";
  EXPECT_TRUE(output_error(make_tensor_view(buffer, {1LL << 32, 1LL << 32})).starts_with(overflow));
  EXPECT_TRUE(output_error(make_tensor_view(buffer, {3}, {INT64_MIN})).starts_with(overflow));
  EXPECT_TRUE(output_error(make_tensor_view(buffer, {~std::size_t{0}})).starts_with(overflow));
  EXPECT_EQ(error_of([] { make_tensor_view(buffer, Extents(33, 1)); }),
            "make_tensor_view: rank 33 exceeds the limit, 32");
}

TEST(Overlap, ClearsSlicesOfOneBuffer) {
  const auto columns = [](int first, int count) {
    return make_tensor_view(buffer + first, {5, count}, {10, 1});
  };
  EXPECT_TRUE(disjoint(columns(0, 4), columns(4, 6)));
  EXPECT_TRUE(disjoint(columns(17, 3), columns(0, 7)));
  EXPECT_FALSE(disjoint(columns(0, 5), columns(4, 6)));
  EXPECT_FALSE(disjoint(columns(8, 3), columns(0, 4)));
  EXPECT_TRUE(disjoint(make_tensor_view(buffer, {9}, {2}), make_tensor_view(buffer + 1, {9}, {2})));
  EXPECT_FALSE(disjoint(make_tensor_view(buffer + 9, {9}, {-1}), make_tensor_view(buffer, {2})));
}

TEST(Overlap, SeesThroughPadding) {
  const auto padded = [](int first, int row_stride, int left) {
    const auto axes = make_tuple(Sequence<0>{}, Sequence<1>{});
    return make_tensor_view(
        buffer + first,
        wk::transform_tensor_descriptor(
            wk::make_naive_tensor_descriptor(make_tuple(5, 4), make_tuple(row_stride, 1)),
            make_tuple(wk::make_pass_through_transform(5),
                       wk::make_pad_transform(4, left, 2 - left)),
            axes, axes));
  };
  EXPECT_TRUE(disjoint(padded(0, 10, 1), padded(4, 10, 1)));
  EXPECT_FALSE(disjoint(padded(0, 10, 1), padded(3, 10, 1)));
  EXPECT_FALSE(disjoint(padded(40, -10, 1), make_tensor_view(buffer, {2})));

  const auto same = [](const auto& a, const auto& b) {
    return wk::detail::are_same_elements(make_input("op", "a", a), make_input("op", "b", b));
  };
  EXPECT_TRUE(same(padded(0, 10, 1), padded(0, 10, 1)));
  EXPECT_FALSE(same(padded(0, 10, 1), padded(0, 10, 2)));
  EXPECT_FALSE(same(padded(0, 10, 1), make_tensor_view(buffer, {5, 4}, {10, 1})));
}

TEST(Axes, AreCheckedAgainstTheRank) {
  const auto error = [](const wk::Axes& axes) {
    return error_of([&] { wk::detail::resolve_axes("op", axes, 3); });
  };
  EXPECT_EQ(error({0U, -1L}), "no error");
  EXPECT_EQ(error({2, -1}), "op: axes has axis 2 twice");
  EXPECT_EQ(error(std::vector{3}), "op: axes has 3, but a tensor of rank 3 has axes -3 to 2");
}

TEST(RowProblem, MergesAxesAndKeepsEveryOffset) {
  const wk::Layout layout{5, {2, 3, 1, 4, 5}, {1, 40, 7, 10, 2}};
  const auto problem = wk::detail::make_row_problem<1>(
      {&layout}, wk::detail::resolve_axes("op", {0, 4}, 5), wk::detail::RowOrder::kRowMajor);
  EXPECT_EQ(problem.across.Rank(), 1);
  EXPECT_EQ(problem.RowCount(), 12);
  const wk::IndexMap<1> along{problem.along};
  const Extents expected = offsets_of({2, 5}, {1, 2});
  for (int position = 0; position < 10; ++position)
    EXPECT_EQ(along(position)[0], expected[position]);
  EXPECT_TRUE(wk::detail::make_row_problem<1>({&layout}, wk::detail::resolve_axes("op", {0, 4}, 5),
                                              wk::detail::RowOrder::kAny)
                  .along.IsContiguous(0));
}

TEST(FastDivisor, MatchesDivisionToTheEndsOfItsRange) {
  Random random{2};
  for (int trial = 0; trial < 20000; ++trial) {
    const std::int64_t divisor =
        std::max<std::int64_t>(random.Between(0, INT64_MAX - 1) >> trial % 63, 1);
    const std::int64_t multiple = INT64_MAX / divisor * divisor;
    for (const std::int64_t x :
         {std::int64_t{0}, divisor - 1, divisor, multiple - 1, multiple, INT64_MAX}) {
      ASSERT_EQ(wk::FastDivisor{divisor}.Divide(x), x / divisor);
      const auto small_x = static_cast<int>(x & INT32_MAX);
      const int small_divisor = std::max(static_cast<int>(divisor & INT32_MAX), 1);
      ASSERT_EQ(wk::FastDivisor32{small_divisor}.Divide(small_x), small_x / small_divisor);
    }
  }
}

struct CopyFours {
  template <class Source, class Sink>
  WAVEKIT_DEVICE void operator()(const Source& source, const Sink& sink) const {
    const int address = 4 * wk::get_thread_local_1d_id();
    wk::detail::store(sink, address, wk::detail::load<4>(source, address));
  }
};

// Both tensors are packed or addressed by position, and have 12 elements.
template <class X, class Y>
void copy_twelve(wk::Context& ctx, const X& x, Y y) {
  wk::launch(ctx, CopyFours{}, {.block = 3}, make_input("op", "x", x).source,
             make_output("op", "y", y).sink);
}

struct AddIndex {
  WAVEKIT_DEVICE void operator()(float& y, float x, const wk::MultiIndex<2>& index) const {
    y = x + static_cast<float>(100 * index[0] + 10 * index[1]);
  }
};

struct Halve {
  template <class Y, class X>
  WAVEKIT_DEVICE void operator()(Y& y, const X& x) const {
    y = x / 2;
  }
};

TEST(SourceAndSink, RunTransformsWithTheCallersIndex) {
  wk::Context ctx;
  const GuardedTensor<std::uint8_t> x{ctx, {{6}}, {1, 2, 3, 4, 5, 6}};
  const GuardedTensor<wk::half_t> y{ctx, {{2, 6}}};
  const auto broadcast = make_tensor_view(x.Data(), {2, 6}, {0, 1});
  copy_twelve(ctx, wk::transform_input(broadcast, AddIndex{}), wk::transform_output(y, Halve{}));
  EXPECT_TRUE(same_bits(
      y.Get(), values_of<wk::half_t>({0.5, 6, 11.5, 17, 22.5, 28, 50.5, 56, 61.5, 67, 72.5, 78})));
}

TEST(SourceAndSink, ReadPaddingAsZeroAndNeverWriteIt) {
  wk::Context ctx;
  const auto padded = [](int left, int right) {
    return wk::transform_tensor_descriptor(
        wk::make_naive_tensor_descriptor_packed(make_tuple(Number<2>{}, 6 - left - right)),
        make_tuple(wk::make_pass_through_transform(Number<2>{}),
                   wk::make_pad_transform(6 - left - right, left, right)),
        make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
  };
  const GuardedTensor<int> x{ctx, {{2, 3}}, {1, 2, 3, 4, 5, 6}};
  const GuardedTensor<int> y{ctx, {{2, 5}}};
  copy_twelve(ctx, make_tensor_view(x.Data(), padded(2, 1)),
              make_tensor_view(y.Data(), padded(1, 0)));
  EXPECT_EQ(y.Get(), (std::vector{0, 1, 2, 3, 0, 0, 4, 5, 6, 0}));
}

struct ColumnMajorSpan {
  static constexpr std::size_t rank() { return 2; }
  static float* data_handle() { return buffer; }
  static std::size_t extent(std::size_t axis) { return 3 + axis; }
  static std::size_t stride(std::size_t axis) { return 1 + 2 * axis; }
};

TEST(TensorView, ComesFromDescriptorsAndMdspans) {
  const auto from_span = make_tensor_view(ColumnMajorSpan{});
  EXPECT_EQ(&from_span(2, 3), buffer + 11);

  const auto sliced = make_tensor_view(
      buffer,
      wk::transform_tensor_descriptor(
          wk::make_naive_tensor_descriptor_packed(make_tuple(7, Number<9>{})),
          make_tuple(wk::make_slice_transform(7, 2, 5),
                     wk::make_pass_through_transform(Number<9>{})),
          make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{})));
  const auto input = make_input("op", "x", sliced);
  EXPECT_EQ(input.source.Data(), buffer + 18);
  EXPECT_EQ(input.layout.strides[0], 9);
  EXPECT_EQ(input.layout.lengths[0], 3);
}

TEST(Overlap, IsExactForPlainStrides) {
  Random random{2};
  int shared = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<int> uses[2] = {std::vector<int>(1000), std::vector<int>(1000)};
    const auto random_view = [&](std::vector<int>& own) {
      const Extents lengths{random.Between(1, 3), random.Between(1, 3), random.Between(1, 3)};
      const Extents strides{random.Between(-20, 20), random.Between(-9, 9), random.Between(-4, 4)};
      const std::int64_t first = random.Between(495, 505);
      for (const std::int64_t offset : offsets_of(lengths, strides)) ++own[first + offset];
      const auto view = make_tensor_view(buffer + first, lengths, strides);
      EXPECT_EQ(output_error(view) == "no error", std::ranges::max(own) == 1);
      return view;
    };
    const auto first = random_view(uses[0]);
    const auto second = random_view(uses[1]);
    const bool meet = std::inner_product(uses[0].begin(), uses[0].end(), uses[1].begin(), 0) > 0;
    ASSERT_EQ(disjoint(first, second), !meet) << trial;
    shared += meet ? 1 : 0;
  }
  EXPECT_TRUE(1000 < shared && shared < 4000) << shared;
  EXPECT_TRUE(disjoint(make_tensor_view(buffer, {2, 2}, {5, 2}),
                       make_tensor_view(buffer + 1, {2, 2}, {5, 2})));
}

TEST(Overlap, ManyPiecesAreSortedIntoGroups) {
  constexpr int kColumns = 300;
  for (int shift = 0; shift < 3; ++shift) {
    // Pairs of columns. Whichever wraps round the period of the rows may reach the first.
    const auto pieces_with = [&](int last_width) {
      std::vector<wk::detail::TensorInfo> pieces;
      for (int first = 0; first < kColumns; first += 2) {
        const int width = first + 2 < kColumns ? 2 : last_width;
        pieces.push_back(make_input(
            "op", "y", make_tensor_view(buffer + shift + first, {3, width}, {kColumns, 1})));
      }
      return pieces;
    };
    for (const int last_width : {2, 3}) {
      const auto pieces = pieces_with(last_width);
      wk::detail::PieceInfos infos;
      infos.reserve(pieces.size());
      for (const auto& piece : pieces) infos.push_back(&piece);
      EXPECT_EQ(wk::detail::split_into_groups(infos).size(), kColumns / 2 - (last_width - 2U));
      const std::string error = error_of([&] { wk::detail::require_disjoint_pieces("op", infos); });
      EXPECT_EQ(error.starts_with("op: y may overlap y"), last_width == 3) << error;
    }
  }
}

// Shaped like a std::mdspan whose accessor takes every `step`-th element.
struct SteppingSpan {
  struct Accessor {
    float& access(float* data, std::size_t i) const { return data[i * step]; }
    int step;
  };

  static constexpr std::size_t rank() { return 1; }
  static float* data_handle() { return buffer; }
  static int extent(int /*axis*/) { return 5; }
  static int stride(int /*axis*/) { return 1; }
  Accessor accessor() const { return {step}; }
  int step;
};

TEST(Operand, RefusesAnMdspanWhoseAccessorMovesItsElements) {
  EXPECT_EQ(make_tensor_view(SteppingSpan{1}).Length(0), 5);
  EXPECT_EQ(error_of([] { make_tensor_view(SteppingSpan{2}); }),
            "make_tensor_view: the mdspan's accessor moves its elements");
}

}  // namespace
}  // namespace wavekit_test
