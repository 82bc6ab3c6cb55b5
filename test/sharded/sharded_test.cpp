#include <cstring>

#include "sharded/checks.hpp"
#include "sharded/local_groups.hpp"
#include "wavekit/runtime/graph.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;
using Floats = GuardedTensor<float>;
using Integers = GuardedTensor<std::int64_t>;

// Rows 0 to 4: one value that isn't masked, all masked, a NaN, an infinity, and a masked half.
Whole masked_whole(Split split) {
  constexpr std::int64_t kLength = 41;
  Whole whole = random_whole({9, kLength}, 1, split);
  std::fill_n(whole.numbers.begin(), 2 * kLength, -kInf);
  whole.numbers[kLength - 1] = -1e30;
  whole.numbers[2 * kLength + 30] = kNan;
  whole.numbers[3 * kLength + 2] = kInf;
  std::fill_n(&whole.numbers[4 * kLength], kLength / 2, -kInf);
  return whole;
}

TEST_P(Sharded, Softmax) {
  const auto check = [](const Whole& whole, const Trial& options) {
    check_sharded_softmax<float>(GetParam(), whole, options);
  };
  for (const Split split : kSplits) {
    check(masked_whole(split), {.lengths = {}, .log = split == Split::kRagged});
  }
  check(random_whole({3, 1201}, 1, Split::kRagged), {.lengths = {}, .in_place = true});
  check(random_whole({2, 23, 12}, 1, Split::kEven),
        {.lengths = {}, .axes = {1}, .log = true, .scale = -0.7, .alpha = 3, .beta = 0.5});
  check(random_whole({7, 3, 5}, 0, Split::kReversed), {.lengths = {}, .axes = {0, 2}, .scale = 0});
  check(random_whole({4, 0}, 1, Split::kEven), {});
  check(random_whole({0, 6}, 1, Split::kEven), {});
}

TEST_P(Sharded, CrossEntropy) {
  const auto check = [](const Whole& whole, const Trial& options) {
    check_sharded_cross_entropy<float>(GetParam(), whole, options);
  };
  for (const Split split : kSplits) {
    check(random_whole({14, 37}, 1, split), {.lengths = {}, .alpha = 0.25, .smoothing = 0.1});
  }
  check(masked_whole(Split::kRagged), {});
  check(random_whole({8, 700}, 1, Split::kEven), {.lengths = {}, .in_place = true});
  check(random_whole({3, 19, 4}, 1, Split::kReversed), {.lengths = {}, .smoothing = 1});
  check(random_whole({9, 50}, 1, Split::kRagged), {.lengths = {}, .loss_only = true});
  check(random_whole({7, 0}, 1, Split::kEven), {});
}

TEST_P(Sharded, AveragesDivideByTheWholeLength) {
  for (const Split split : kSplits) {
    check_sharded_sum<AVG, float>(GetParam(), random_whole({3, 53, 4}, 1, split), {1});
  }
  check_sharded_sum<AVG, float>(GetParam(), random_whole({5, 3, 30}, 2, Split::kRagged), {0, 2}, -2,
                                0.5);
  check_sharded_sum<AVG, float>(GetParam(), {{3}, 0, Split::kEven, {3e38, 3e38, 3e38}}, {0});
  check_sharded_sum<AVG, float>(GetParam(), random_whole({2, 1}, 1, Split::kEven), {1});
  check_sharded_sum<AVG, float>(GetParam(), random_whole({2, 0}, 1, Split::kEven), {1});
}

TEST_P(Sharded, SelectionsGiveTheLowestGlobalIndex) {
  for (const Split split : kSplits) {
    check_sharded_selection<MAX, float>(GetParam(), patterned_whole({10, 90}, 1, split));
  }
  check_sharded_selection<MIN, float>(GetParam(), patterned_whole({2, 33, 5}, 1, Split::kReversed));
  check_sharded_selection<MAX, float>(
      GetParam(), {{2, 4}, 1, Split::kEven, {kNan, kNan, -kInf, -kInf, kNan, 1, 2, kNan}}, true);
}

TEST_P(Sharded, Topk) {
  const auto check = [](auto&&... arguments) {
    check_sharded_topk<float, std::int64_t>(GetParam(), arguments...);
  };
  for (const Split split : kSplits) {
    for (const bool largest : {true, false}) check(patterned_whole({10, 60}, 1, split), 7, largest);
  }
  check(patterned_whole({2, 16, 5}, 1, Split::kRagged), 16, false);
  check(patterned_whole({30, 200}, 1, Split::kRagged), 40, true);
  check(patterned_whole({3, 40}, 1, Split::kEven), 1, true);
  check(patterned_whole({3, 40}, 1, Split::kEven), 0, true);
  check(patterned_whole({5, 40}, 1, Split::kEven), 6, true,
        std::vector<std::int32_t>{0, 3, 21, 99, -5});
}

// These take the other way of merging.
TEST_P(Sharded, TopkOfOneRowWithALargeK) {
  for (const int seed : {0, 1, 4, 7, 8}) {
    const Whole whole{{700}, 0, kSplits[seed % 3], patterned_rows({{700}, {0}}, seed)};
    check_sharded_topk<float, std::int64_t>(GetParam(), whole, 128 + seed, seed != 8);
  }
  check_sharded_topk<float, std::int64_t>(GetParam(), {{2}, 0, Split::kEven, {kNan, kInf}}, 99,
                                          false);
}

TEST(ShardedAlone, TheTestsReachBothWaysOfMerging) {
  using wk::detail::sharding::slides_windows;
  const wk::Context ctx;
  EXPECT_TRUE(slides_windows(9, 10, 7, ctx.Device()));
  EXPECT_FALSE(slides_windows(9, 1, 99, ctx.Device()));
}

TEST_P(Sharded, TopkPaddingLosesToEverything) {
  const Whole whole{{2, 3}, 1, Split::kReversed, {-kInf, -kInf, -kInf, kNan, kInf, -kNan}};
  for (const bool largest : {true, false}) {
    for (const int k : {2, 5})
      check_sharded_topk<float, std::int64_t>(GetParam(), whole, k, largest);
  }
  check_sharded_topk<float, std::int64_t>(GetParam(), {{2, 0}, 1, Split::kEven, {}}, 3, true);
}

// Top-k merges eight lists at a time, so nine take two launches.
INSTANTIATE_TEST_SUITE_P(Simulated, Sharded, testing::Values(+[](const RankCheck& check) {
                           simulate_ranks(9, check);
                         }));

TEST(ShardedSimulated, ManyRanks) {
  const Group group = [](const RankCheck& check) { simulate_ranks(67, check); };
  check_sharded_topk<float, std::int64_t>(group, patterned_whole({2, 200}, 1, Split::kReversed), 3,
                                          true);
  check_sharded_topk<float, std::int64_t>(group, patterned_whole({4, 9}, 1, Split::kEven), 11,
                                          false);
  check_sharded_softmax<float>(group, random_whole({2, 200}, 1, Split::kRagged), {});
}

TEST(ShardedSimulated, IndicesPassThirtyTwoBits) {
  simulate_ranks(2, [](wk::Context& ctx, Communicator& comm) {
    const std::int64_t offset = std::int64_t{comm.Rank()} << 40;
    const Floats x{ctx, {{2}}, {1, comm.Rank() == 1 ? 5.0F : 3.0F}};
    Floats values{ctx, {{3}}};
    Integers indices{ctx, {{3}}};
    wk::sharded::topk(ctx, comm, x, offset, values, indices);
    EXPECT_EQ(indices.Get(), (Extents{(std::int64_t{1} << 40) + 1, 1, 0}));
    return shared_of(values.Get());
  });
}

TEST(ShardedSimulated, ALabelInTwoShardsGivesNan) {
  simulate_ranks(2, [](wk::Context& ctx, Communicator& comm) {
    const Floats logits{ctx, {{2}}, {1, 2}};
    const Integers label{ctx, {{1}}, {1}};
    Floats loss{ctx, {{1}}, {0}};
    wk::sharded::cross_entropy(ctx, comm, logits, 0, label, loss);
    EXPECT_TRUE(std::isnan(loss.Get().front()));
    return Shared{};
  });
}

TEST(ShardedAlone, CanBeCaptured) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  Alone comm;
  check_capture(ctx, comm);
}

class Broken final : public Communicator {
 public:
  int Rank() const override { return 0; }
  int Size() const override { return 2; }

  void AllGather(wk::Context& /*ctx*/, const void* /*message*/, void* /*gathered*/,
                 std::size_t bytes) override {
    throw wk::Error("lost " + std::to_string(bytes) + " bytes");
  }
};

// The merge reads unused slots too, and most bytes aren't a valid bool.
TEST(ShardedAlone, UnusedSlotsOfAMessageHoldZeros) {
  wk::Context ctx;
  Replay comm{1};
  const Floats x{ctx, {{1}}, {5}};
  Floats values{ctx, {{4}}};
  Integers indices{ctx, {{4}}};
  EXPECT_THROW(wk::sharded::topk(ctx, comm, x, 0, values, indices), Replay::Stopped);
  struct {
    std::int64_t indices[4];
    float values[4];
  } message{};
  ASSERT_EQ(comm.Messages().size(), sizeof(message));
  std::memcpy(&message, comm.Messages().data(), sizeof(message));
  for (int slot = 0; slot < 4; ++slot) {
    EXPECT_EQ(message.indices[slot], slot == 0 ? 0 : -1);
    EXPECT_EQ(message.values[slot], slot == 0 ? 5.0F : 0.0F);
  }
}

TEST(ShardedAlone, ErrorsLeaveTheOutputsAlone) {
  namespace sharded = wk::sharded;
  wk::Context ctx;
  Broken comm;
  const Floats x{ctx, {{2, 3}}, {1, 2, 3, 4, 5, 6}};
  const Integers labels{ctx, {{2}}, {0, 1}};
  Floats y{ctx, {{2, 3}}};
  Floats per_row{ctx, {{2}}};
  Floats one{ctx, {{1}}};
  Integers indices{ctx, {{2, 3}}};
  Integers index{ctx, {{1}}};
  GuardedTensor<std::int32_t> narrow{ctx, {{2}}};
  const auto expect = [](const char* message, const std::function<void()>& call) {
    EXPECT_EQ(error_of(call), message);
  };

  // Two rows of the sizes that docs/sharding.md gives, or one for the average.
  expect("lost 16 bytes", [&] { sharded::softmax(ctx, comm, x, 0, y); });
  expect("lost 48 bytes", [&] { sharded::cross_entropy(ctx, comm, x, 0, labels, per_row, y); });
  expect("lost 16 bytes", [&] { sharded::reduce_tensor<AVG>(ctx, comm, x, 0, one); });
  expect("lost 80 bytes", [&] { sharded::topk(ctx, comm, x, 0, y, indices); });
  expect("no error", [&] { ctx.DryRun([&] { sharded::topk(ctx, comm, x, 0, y, indices); }); });

  expect("softmax: offset = -1 is outside the range 0 to 1152921504606846976",
         [&] { sharded::softmax(ctx, comm, x, -1, y); });
  expect("softmax: axes must have the sharded axis",
         [&] { sharded::softmax(ctx, comm, x, 0, y, {.axes = wk::Axes{}}); });
  expect("topk: values has lengths {2}, but x has {2, 3}: they may differ only on axis 1",
         [&] { sharded::topk(ctx, comm, x, 0, per_row, indices); });
  expect(
      "topk: values may overlap x: their first elements are 0 bytes apart, and they span 24 and 24",
      [&] { sharded::topk(ctx, comm, y, 0, y, indices); });
  expect(
      "reduce_tensor: indices count along the sharded axis alone, but 2 axes are reduced: view "
      "them as one",
      [&] { sharded::reduce_tensor<MAX>(ctx, comm, x, 0, one, index); });
  // Indices that are too narrow are reported only after the collective.
  expect("lost 32 bytes", [&] {
    sharded::reduce_tensor<MAX>(ctx, comm, x, INT32_MAX, per_row, narrow, {.axes = 1});
  });
  EXPECT_TRUE(y.IsUntouched() && per_row.IsUntouched() && one.IsUntouched() &&
              indices.IsUntouched() && index.IsUntouched() && narrow.IsUntouched());
}

// Only the second rank can see that its positions don't fit.
TEST(ShardedIndices, ARankThatThrowsStillAnswersTheOthers) {
  wk::Context ctx;
  const Floats x{ctx, {{1, 3}}, {1, 3, 2}};
  for (const bool is_topk : {false, true}) {
    const Extents lengths{1, is_topk ? 2 : 1};
    Replay comm{2};
    for (int turn = 0; turn < 4; ++turn, comm.PassOn()) {
      const Floats values{ctx, {lengths}};
      const GuardedTensor<std::int32_t> indices{ctx, {lengths}, std::vector(lengths[1], 7)};
      const std::int64_t offset = comm.Rank() * (1LL << 31);
      const auto call = [&] {
        if (is_topk) return wk::sharded::topk(ctx, comm, x, offset, values, indices);
        wk::sharded::reduce_tensor<MAX>(ctx, comm, x, offset, values, indices, {.axes = {1}});
      };
      if (turn < 2) {
        EXPECT_THROW(call(), Replay::Stopped);
      } else if (comm.Rank() == 0) {
        call();
        EXPECT_EQ(indices.Get(), std::vector(lengths[1], -1));
      } else {
        EXPECT_THROW(call(), wk::Error);
        EXPECT_TRUE(values.IsUntouched() && indices.IsUntouched());
      }
    }
  }
}

}  // namespace

void check_capture(wk::Context& ctx, Communicator& comm) {
  Floats x{ctx, {{2, 3}}};
  Floats values{ctx, {{2, 4}}};
  Integers indices{ctx, {{2, 4}}};
  Floats means{ctx, {{2}}};
  const wk::Graph graph{ctx, [&] {
                          wk::sharded::reduce_tensor<AVG>(ctx, comm, x, 0, means, {.axes = 1});
                          wk::sharded::topk(ctx, comm, x, 0, values, indices);
                        }};
  EXPECT_TRUE(means.IsUntouched());
  // A larger call makes the context replace its scratch memory.
  const Floats tall{ctx, {{500, 1}}, std::vector<float>(500, 1)};
  Floats others{ctx, {{500}}};
  wk::sharded::reduce_tensor<AVG>(ctx, comm, tall, 0, others, {.axes = 1});
  for (const float first : {0.0F, 9.0F}) {
    x.Set({first, 1, 2, 8, 3, 4});
    graph.Launch();
    EXPECT_EQ(means.Get(), (std::vector<float>{first / 3 + 1, 5}));
    EXPECT_EQ(indices.Get(),
              (first == 0 ? Extents{2, 1, 0, -1, 0, 2, 1, -1} : Extents{0, 2, 1, -1, 0, 2, 1, -1}));
  }
}

}  // namespace wavekit_test
