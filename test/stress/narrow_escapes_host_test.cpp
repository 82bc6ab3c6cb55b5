// Cases that random ones seldom meet, in which a small slip in a kernel would show.
#include <gtest/gtest.h>

#include <vector>

#include "ops/softmax/trial.hpp"
#include "stress/calls.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/ops/reduce/stages.hpp"

namespace wavekit_test::stress {
namespace {

// The wrong extreme only shows once an exponential overflows.
TEST(NarrowEscapes, SoftmaxOfAWideRangeAtAScaleOfAnySizeOrSign) {
  wk::Context ctx;
  for (const double scale : {-3.0, -0.25, 0.25, 3.0}) {
    const Trial trial{
        .lengths = {3, 40}, .scale = scale, .values = random_values<double>(120, 1, -2000, 2000)};
    EXPECT_TRUE(Forward<float>::Check(ctx, trial));
  }
}

TEST(NarrowEscapes, ZerosOfEitherSignTieAcrossThreadsAndBlocks) {
  wk::Context ctx;
  for (const std::int64_t length : {100, 3000, 100000}) {
    for (const float zero : {-0.0F, 0.0F}) {
      for (const auto& reduce : {kReduce<Op::MAX, float>, kReduce<Op::MIN, float>}) {
        std::vector<float> row(length, reduce.op == Op::MAX ? -1.0F : 1.0F);
        row[length / 5] = zero;
        row[length - 7] = -zero;
        const GuardedTensor<float> x{ctx, {{length}}, row};
        const GuardedTensor<float> y{ctx, {{1}}};
        const GuardedTensor<std::int64_t> index{ctx, {{1}}};
        const auto index_view = index.View();
        reduce.call(ctx, {x.View(), y.View(), &index_view});
        EXPECT_EQ(index.Get()[0], length / 5);
        EXPECT_TRUE(same_bits(y.Get(), {zero}));
      }
    }
  }
}

// The emulator can't run a row this long, so these are the partial results of two of its parts.
TEST(NarrowEscapes, ATieBetweenPositionsPast32BitsGoesToTheLower) {
  const auto reducer = wk::detail::make_reducer<Op::MAX, float, float>(false, true);
  auto state = reducer.Start<1>();
  reducer.Fold(state, wk::Vector<float, 1>{2.0F}, 0);
  for (const std::int64_t high : {std::int64_t{1} << 31, (std::int64_t{1} << 32) + 1}) {
    auto first = reducer.Close(state, 5, 1);
    auto second = reducer.Close(state, high, 1);
    reducer.Merge(first, reducer.Close(state, high, 1));
    reducer.Merge(second, reducer.Close(state, 5, 1));
    EXPECT_EQ(first.position, 5);
    EXPECT_EQ(second.position, 5);
  }
}

// A GPU faults on a misaligned vector, and so does UBSan.
TEST(NarrowEscapes, PiecesThatAreAlignedButForOneStride) {
  wk::Context ctx;
  const Extents lengths{3, 2, 128};
  const auto values = random_values<std::uint8_t>(product(lengths), 1, 0, 256);
  for (const Extents& strides : {Extents{301, 144, 1}, Extents{304, 141, 1}}) {
    const GuardedTensor<std::uint8_t> whole{ctx, {lengths, strides}, values};
    const GuardedTensor<std::uint8_t> left{ctx, {{3, 2, 64}}};
    const GuardedTensor<std::uint8_t> right{ctx, {{3, 2, 64}}};
    const GuardedTensor<std::uint8_t> joined{ctx, {lengths, strides}};
    const std::vector pieces{left.View(), right.View()};
    call_move<std::uint8_t>(ctx, {Movement::kCut, {whole.View()}, pieces, {2}});
    call_move<std::uint8_t>(ctx, {Movement::kJoin, pieces, {joined.View()}, {2}});
    EXPECT_EQ(left.Get()[64], values[128]);
    EXPECT_EQ(joined.Get(), values);
  }
}

}  // namespace
}  // namespace wavekit_test::stress
