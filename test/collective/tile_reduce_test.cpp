#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/collective.hpp"

namespace wavekit_test {
namespace {

using wk::Sequence;

template <class T, class... Lengths>
WAVEKIT_DEVICE auto packed_view(T* data, Lengths... lengths) {
  return wk::make_tensor_view(data,
                              wk::make_naive_tensor_descriptor_packed(wk::make_tuple(lengths...)));
}

using BoxLengths = Sequence<6, 8, 32>;
using Box = wk::TileLayout<BoxLengths, Sequence<3, 8, 8>, 2>;

struct SumEachAxis {
  WAVEKIT_DEVICE void operator()(const int* x, int* sums) const {
    const auto origin = wk::make_zero_multi_index<3>();
    const auto tile = wk::load_tile<Box>(packed_view(x, 6, 8, 32), origin);
    const auto store = [&](int axis, const auto& result) {
      wk::store_tile(packed_view(sums + axis * Box::kSize, 6, 8, 32), origin, result);
    };
    store(0, wk::tile_reduce<0>(tile, wk::reduce::Add{}, wk::shared_memory<int>()));
    store(1, wk::tile_reduce<1>(tile, wk::reduce::Add{}, wk::shared_memory<int>()));
    store(2, wk::tile_reduce<2>(tile, wk::reduce::Add{}));
  }
};

TEST(TileReduce, AlongEachAxis) {
  wk::Context ctx;
  const std::vector<int> xs = random_values<int>(Box::kSize, 1, -999, 999);
  const GuardedTensor<int> x{ctx, {{Box::kSize}}, xs};
  const GuardedTensor<int> sums{ctx, {{3, Box::kSize}}};
  wk::launch(ctx, SumEachAxis{},
             {.block = Box::kThreads, .shared_bytes = Box::kThreads * sizeof(int)}, x.Data(),
             sums.Data());
  std::vector<int> expected;
  for (int axis = 0, stride = Box::kSize; axis < 3; ++axis) {
    const int length = BoxLengths::At(axis);
    stride /= length;
    for (int i = 0; i < Box::kSize; ++i) {
      int sum = 0;
      for (int j = 0; j < length; ++j) sum += xs[i + (j - i / stride % length) * stride];
      expected.push_back(sum);
    }
  }
  EXPECT_EQ(sums.Get(), expected);
}

// A view of length 1 on the axis takes one copy of each result.
struct RowStatistics {
  using Rows = wk::TileLayout<Sequence<2, 512>, Sequence<2, 128>, 4>;
  using State = wk::WelfordState<float>;

  WAVEKIT_DEVICE void operator()(const float* x, int length, float* out) const {
    const auto origin = wk::make_zero_multi_index<2>();
    const auto rows = wk::load_tile<Rows>(packed_view(x, 2, length), origin,
                                          wk::NumericLimits<float>::QuietNaN());
    wk::store_tile(packed_view(out, 2, 1), origin,
                   wk::tile_reduce<1>(rows, wk::reduce::Max{}, wk::shared_memory<float>()));

    wk::Tile<State, Rows> states;
    rows.ForEach([&](auto i) {
      if (Rows::IndexOf(i)[1] < length) states(i).Include(rows[i]);
    });
    states = wk::tile_reduce<1>(states, wk::reduce::Welford{}, wk::shared_memory<State>());
    wk::Tile<float, Rows> normalized;
    rows.ForEach([&](auto i) {
      normalized(i) = (rows[i] - states[i].mean) * wk::math::rsqrt(states[i].Variance());
    });
    wk::store_tile(packed_view(out + 2, 2, length), origin, normalized);
  }
};

TEST(TileReduce, MaximaPassOverNanAndVariancesOverAnOffset) {
  wk::Context ctx;
  for (const int length : {4, 301}) {
    std::vector<float> xs = random_values<float>(2 * length, 1, -3, 3);
    for (int i = 0; i < length; ++i) xs[i] = static_cast<float>(60000 + i);
    const GuardedTensor<float> x{ctx, {{2, length}}, xs};
    const GuardedTensor<float> out{ctx, {{2 + 2 * length}}};
    wk::launch(ctx, RowStatistics{}, {.shared_bytes = 256 * sizeof(RowStatistics::State)}, x.Data(),
               length, out.Data());
    const std::vector<float> got = out.Get();
    for (int row = 0; row < 2; ++row) {
      const float* begin = xs.data() + row * length;
      double mean = 0;
      double variance = 0;
      for (int i = 0; i < length; ++i) mean += double{begin[i]} / length;
      for (int i = 0; i < length; ++i) variance += std::pow(begin[i] - mean, 2) / length;
      EXPECT_EQ(got[row], *std::max_element(begin, begin + length));
      for (int i = 0; i < length; ++i) {
        ASSERT_NEAR(got[2 + row * length + i], (begin[i] - mean) / std::sqrt(variance), 2e-6)
            << length << " elements, row " << row;
      }
    }
  }
}

TEST(Welford, EmptyHugeAndInfiniteValues) {
  using State = wk::WelfordState<float>;
  State huge;
  huge.Include(3e38F);
  huge.Merge({});
  huge.Include(3e38F);
  EXPECT_EQ(huge.mean, 3e38F);
  EXPECT_EQ(huge.Variance(1), 0);
  EXPECT_TRUE(wk::is_nan(State{}.Variance()));
  EXPECT_TRUE(wk::is_nan(State::Of(1).Variance(2)));
  EXPECT_TRUE(wk::is_nan(State::Of(wk::NumericLimits<float>::Infinity()).Variance()));
}

}  // namespace
}  // namespace wavekit_test
