// Other types, and shards long enough for the local kernels to split their rows.
#include "sharded/checks.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;

constexpr std::int64_t kLong = 300007;

TEST_P(Sharded, OtherTypesOfSoftmax) {
  check_sharded_softmax<wk::bhalf_t>(GetParam(), random_whole({2, kLong}, 1, Split::kRagged), {});
  check_sharded_softmax<wk::bhalf_t>(GetParam(), random_whole({90, 64}, 0, Split::kEven),
                                     {.lengths = {}, .axes = {0}});
  check_sharded_cross_entropy<wk::bhalf_t>(GetParam(), random_whole({7, 50257}, 1, Split::kEven),
                                           {.lengths = {}, .smoothing = 0.1});
  check_sharded_cross_entropy<double>(GetParam(), random_whole({9, 301}, 1, Split::kRagged),
                                      {.lengths = {}, .smoothing = 0.1});
}

// Where a class has no probability, its gradient is its share of the smoothing and nothing else.
TEST_P(Sharded, SmoothingIsSpreadExactly) {
  constexpr std::int64_t kClasses = 4096;
  std::vector<double> logits(kClasses, -kInf);
  std::vector<double> expected(kClasses, -0.5 / kClasses);
  logits[0] = 0;
  expected[0] += 0.5;
  GetParam()([&](wk::Context& ctx, Communicator& comm) {
    const Shard shard{{kClasses}, 0, Split::kRagged, comm};
    GuardedTensor<double> x{ctx, shard.Place(), shard.Of(logits)};
    const GuardedTensor<std::int64_t> label{ctx, {{1}}, {0}};
    GuardedTensor<double> loss{ctx, {{1}}};
    wk::sharded::cross_entropy(ctx, comm, x, shard.Offset(), label, loss, x,
                               {.label_smoothing = 0.5});
    EXPECT_TRUE(same_bits(x.Get(), shard.Of(expected))) << "rank " << comm.Rank();
    return Shared{};
  });
}

TEST_P(Sharded, OtherTypesOfReduction) {
  const Whole whole = random_whole({2, kLong}, 1, Split::kRagged);
  check_sharded_sum<ADD, wk::half_t, float>(GetParam(), whole, {1});
  check_sharded_sum<AVG, std::int64_t, double>(GetParam(), whole, {0, 1});
  check_sharded_sum<NORM2, double>(GetParam(), {{3}, 0, Split::kEven, {3e300, 4e300, 1}}, {0});
  check_sharded_selection<MIN, std::int8_t>(GetParam(), whole);
  check_sharded_selection<MIN, std::int8_t>(GetParam(), {{3}, 0, Split::kEven, {127, 127, 127}});
}

struct BitwiseOr {
  template <class T>
  WAVEKIT_HOST_DEVICE static constexpr T GetIdentityValue() {
    return 0;
  }

  template <class T>
  WAVEKIT_DEVICE void operator()(T& total, T value) const {
    total |= value;
  }
};

struct PowerOfTwo {
  WAVEKIT_DEVICE void operator()(int& y, int x) const { y = 1 << x; }
};

TEST_P(Sharded, OwnOperatorOnATransformedShard) {
  GetParam()([](wk::Context& ctx, Communicator& comm) {
    const Shard shard{{5}, 0, Split::kEven, comm};
    const GuardedTensor<int> x{ctx, shard.Place(), shard.Of(std::vector{0, 3, 3, 5, 9})};
    GuardedTensor<int> y{ctx, {{1}}};
    wk::sharded::reduce_tensor(ctx, comm, wk::transform_input(x, PowerOfTwo{}), shard.Offset(), y,
                               BitwiseOr{});
    EXPECT_EQ(y.Get().front(), 0b10'0010'1001);
    return Shared{};
  });
}

TEST_P(Sharded, OwnOperatorOverAnEmptyAxisGivesTheLimitOfTheData) {
  for (const std::int64_t length : {0, 1}) {
    GetParam()([&](wk::Context& ctx, Communicator& comm) {
      const Shard shard{{length}, 0, Split::kEven, comm};
      const GuardedTensor<int> x{ctx, shard.Place(), shard.Of(std::vector<int>(length, -5))};
      GuardedTensor<int> y{ctx, {{1}}};
      wk::sharded::reduce_tensor(ctx, comm, x, shard.Offset(), y, wk::reduce::Max{});
      EXPECT_EQ(y.Get().front(), length == 0 ? INT32_MIN : -5);
      return Shared{};
    });
  }
}

TEST_P(Sharded, OtherTypesOfTopk) {
  check_sharded_topk<wk::bhalf_t, std::int32_t>(
      GetParam(), patterned_whole({2500, 90}, 1, Split::kRagged), 20, true);
  for (const bool largest : {true, false}) {
    check_sharded_topk<wk::bhalf_t, std::int32_t>(
        GetParam(), patterned_whole({3, kLong}, 1, Split::kRagged), 2048, largest);
    check_sharded_topk<std::int64_t, std::int32_t>(
        GetParam(), {{4}, 0, Split::kReversed, {-kInf, kInf, -kInf, kInf}}, 5, largest);
  }
}

}  // namespace
}  // namespace wavekit_test
