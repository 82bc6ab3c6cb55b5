#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/test_context.hpp"
#include "support/values.hpp"
#include "wavekit/collective.hpp"

namespace wavekit_test {
namespace {

using wk::Sequence;

template <class T>
auto matrix_of(const GuardedTensor<T>& tensor) {
  return wk::make_tensor_view(tensor.Data(), {tensor.Lengths()[0], tensor.Lengths()[1]},
                              {tensor.Strides()[0], tensor.Strides()[1]});
}

struct MoveTile {
  WAVEKIT_DEVICE void operator()(auto x, wk::MultiIndex<2> from, auto y,
                                 wk::MultiIndex<2> to) const {
    using Layout = wk::TileLayout<Sequence<16, 64>, Sequence<8, 8>, 4>;
    wk::store_tile(y, to, wk::load_tile<Layout>(x, from, -1));
  }
};

TEST(Tile, MovesAtAnyOriginStridesAndAlignment) {
  wk::Context ctx;
  Random random{1};
  const auto place = [&](bool tidy) {
    const std::int64_t rows = random.Between(1, 20);
    const std::int64_t columns =
        tidy ? 4 * random.Between(1, 20) : random.Between(1, random.Between(2, 70));
    const Extents strides =
        tidy || random.Between(0, 1) == 0 ? Extents{columns + 4, 1} : Extents{1, -rows};
    return Placement{{rows, columns}, strides, tidy ? 0 : static_cast<int>(random.Between(0, 3))};
  };
  const auto origin = [&](bool tidy) {
    return wk::MultiIndex<2>{static_cast<int>(random.Between(-3, 3)),
                             static_cast<int>(random.Between(-2, 2) * (tidy ? 4 : 1))};
  };
  for (int trial = 0; trial < 200; ++trial) {
    GuardedTensor<wk::half_t> x(ctx, place(trial % 2 == 0));
    GuardedTensor<float> y(ctx, place(trial % 3 == 0));
    const auto xs = random_values<wk::half_t>(x.Size(), trial, 1, 1000);
    std::vector<float> expected(y.Size(), -2);
    x.Set(xs);
    y.Set(expected);
    const auto from = origin(trial % 2 == 0);
    const auto to = origin(trial % 3 == 0);
    wk::launch(ctx, MoveTile{}, {.block = 64}, matrix_of(x), from, matrix_of(y), to);
    const auto position = [](const GuardedBytes& tensor, int row, int column) {
      const Extents& lengths = tensor.Lengths();
      return row >= 0 && row < lengths[0] && column >= 0 && column < lengths[1]
                 ? row * lengths[1] + column
                 : -1;
    };
    for (int i = 0; i < 16 * 64; ++i) {
      const auto source = position(x, from[0] + i / 64, from[1] + i % 64);
      const auto sink = position(y, to[0] + i / 64, to[1] + i % 64);
      if (sink >= 0) expected[sink] = source >= 0 ? static_cast<float>(xs[source]) : -1;
    }
    ASSERT_TRUE(same_bits(y.Get(), expected)) << "trial " << trial;
  }
}

TEST(Tile, FollowsAPaddedDescriptor) {
  wk::Context ctx;
  GuardedTensor<float> x(ctx, {{2, 4}}, {1, 2, 3, 4, 5, 6, 7, 8});
  for (const int left : {1, 4}) {
    const auto padded = wk::transform_tensor_descriptor(
        wk::make_naive_tensor_descriptor_packed(Sequence<2, 4>{}),
        wk::make_tuple(wk::make_pass_through_transform(2), wk::make_left_pad_transform(4, left)),
        wk::make_tuple(Sequence<0>{}, Sequence<1>{}), wk::make_tuple(Sequence<0>{}, Sequence<1>{}));
    const GuardedTensor<float> y(ctx, {{2, 9}});
    wk::launch(ctx, MoveTile{}, {.block = 64}, wk::make_tensor_view(x.Data(), padded),
               wk::MultiIndex<2>{}, matrix_of(y), wk::MultiIndex<2>{});
    std::vector<float> expected(18, -1);
    std::iota(&expected[left], &expected[left + 4], 1.0F);
    std::iota(&expected[9 + left], &expected[9 + left + 4], 5.0F);
    EXPECT_EQ(y.Get(), expected);
  }
}

constexpr int kWaveColumns = 256;
constexpr int kBlockColumns = 1024;
constexpr int kBlock = 128;
constexpr int kMaxK = 70;

struct RowResults {
  float most;
  wk::Winner<float> winners[kMaxK];
};

union RowScratch {
  wk::BlockScratch<float> reduce;
  wk::BlockScratch<wk::SoftmaxState<float>> softmax;
  wk::BlockTopkScratch<float, kMaxK> block_topk;
  wk::WaveTopkScratch<float, kWaveColumns> wave_topk[kBlock / wk::kMinWaveSize];
};

// Each wave, or each block, takes a row.
template <bool ByWave>
struct AnalyseRows {
  static constexpr int kMaxThreads = kBlock;

  WAVEKIT_DEVICE void operator()(auto x, auto y, RowResults* results, wk::TileTopkOptions options,
                                 wk::SoftmaxResult kind) const {
    using Layout = wk::TileLayout<Sequence<1, ByWave ? kWaveColumns : kBlockColumns>,
                                  Sequence<1, ByWave ? wk::kWaveSize : kBlock>, 4>;
    const int thread = wk::get_block_1d_id() * kBlock + wk::get_thread_local_1d_id();
    const int member = thread % Layout::kThreads;
    const auto origin = wk::make_multi_index(thread / Layout::kThreads, 0);
    auto tile = wk::tile_cast<float>(
        wk::load_tile<Layout>(x, origin, wk::NumericLimits<wk::half_t>::NegativeInfinity()));
    RowScratch& scratch = *wk::shared_memory<RowScratch>();
    RowResults& result = results[origin[0]];
    float most = wk::thread_reduce(tile, wk::reduce::Max{});
    if constexpr (ByWave) {
      most = wk::wave_reduce(most, wk::reduce::Max{});
      result.winners[member] =
          wk::wave_topk(tile, options, scratch.wave_topk[wk::get_warp_local_1d_id()]);
      wk::wave_softmax(tile, kind);
    } else {
      most = wk::block_reduce(most, wk::reduce::Max{}, scratch.reduce);
      wk::block_softmax(tile, scratch.softmax, kind);
      const auto logits = wk::tile_cast<float>(wk::load_tile<Layout>(x, origin));
      const auto* winners = wk::block_topk(logits, options, scratch.block_topk);
      if (member < kMaxK) result.winners[member] = winners[member];
    }
    if (member == 0) result.most = most;
    wk::store_tile(y, origin, tile);
  }
};

void check_winners(const wk::half_t* row, const wk::TileTopkOptions& options,
                   const RowResults& result, int slots) {
  std::vector<int> order(options.length);
  std::iota(order.begin(), order.end(), 0);
  const auto less = [&](int a, int b) {
    return !wk::is_nan(row[a]) && (wk::is_nan(row[b]) || row[a] < row[b]);
  };
  std::ranges::stable_sort(order,
                           [&](int a, int b) { return options.largest ? less(b, a) : less(a, b); });
  for (int slot = 0; slot < slots; ++slot) {
    const auto [value, position] = result.winners[slot];
    ASSERT_EQ(position, slot < std::min(options.k, options.length) ? order[slot] : -1) << slot;
    if (position < 0 || wk::is_nan(row[position])) continue;
    EXPECT_TRUE(same_bits<float>({value}, {row[position]}));
  }
}

void check_softmax(const wk::half_t* row, int length, const float* got, bool logarithms) {
  long double sum = 0;
  for (int i = 0; i < length; ++i) sum += std::exp(widen(row[i]));
  for (int i = 0; i < length; ++i) {
    const long double wanted = std::exp(widen(row[i])) / sum;
    if (std::isnan(sum)) {
      ASSERT_TRUE(std::isnan(got[i]));
    } else {
      ASSERT_NEAR((logarithms ? std::exp(widen(got[i])) : got[i]) / wanted, 1, 4e-6);
    }
  }
}

template <bool ByWave>
void check_rows(wk::Context& ctx, int length, int k, bool largest) {
  SCOPED_TRACE(testing::Message() << "length " << length << ", k " << k);
  constexpr int kRows = 4;
  // Row 1 is nearly all ties, of both zeros, and row 2 holds a NaN.
  auto xs = random_values<wk::half_t>(std::size_t{kRows} * length, k, -5, 5);
  for (int i = length; i < 2 * length; ++i) xs[i] = std::trunc(xs[i] / 4.9F);
  xs[2 * length + length / 2] = kNan;
  const GuardedTensor<wk::half_t> x(ctx, {{kRows, length}}, xs);
  const GuardedTensor<float> y(ctx, {{kRows, length}});
  const GuardedTensor<RowResults> results(ctx, {{kRows}});
  const int threads = ByWave ? ctx.Device().wave_size : kBlock;
  const wk::TileTopkOptions options{k, length, largest};
  wk::launch(
      ctx, AnalyseRows<ByWave>{},
      {.grid = kRows * threads / kBlock, .block = kBlock, .shared_bytes = sizeof(RowScratch)},
      matrix_of(x), matrix_of(y), results.Data(), options,
      largest ? wk::SoftmaxResult::kProbabilities : wk::SoftmaxResult::kLogarithms);
  const std::vector<float> ys = y.Get();
  const std::vector<RowResults> got = results.Get();
  for (std::size_t row = 0; row < kRows; ++row) {
    const wk::half_t* values = &xs[row * length];
    float most = -INFINITY;
    for (int i = 0; i < length; ++i) most = std::fmax(most, static_cast<float>(values[i]));
    EXPECT_EQ(got[row].most, most);
    check_winners(values, options, got[row], std::min(threads, kMaxK));
    check_softmax(values, length, &ys[row * length], !largest);
  }
}

TEST(Tile, AWaveOrABlockReducesNormalizesAndSelects) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const int k : {0, 1, 8, 32, kMaxK}) {
      for (const int length : {1, 20, 171, 256}) check_rows<true>(ctx, length, k, k != 8);
      for (const int length : {1, 171, 173, 1024}) check_rows<false>(ctx, length, k, k != 8);
    }
  });
}

}  // namespace
}  // namespace wavekit_test
