#include "wavekit/collective/reduce.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/test_context.hpp"
#include "support/values.hpp"
#include "wavekit/collective/group_reduce.hpp"
#include "wavekit/collective/scan.hpp"
#include "wavekit/collective/sorting_network.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

constexpr int kResults = 6;

// Uses one scratch area again and again, which races unless each call leaves it free.
template <class T>
struct EveryCollective {
  WAVEKIT_DEVICE void operator()(const T* in, T* out) const {
    auto& scratch = *wk::shared_memory<wk::BlockScratch<T>>();
    const T value = in[wk::get_thread_local_1d_id()];
    out += kResults * wk::get_thread_local_1d_id();
    out[0] = wk::block_reduce(value, wk::reduce::Add{}, T{0}, scratch);
    out[1] = wk::block_reduce(value, wk::reduce::Max{}, T{0}, scratch);
    const wk::PrefixSum<T> prefix = wk::block_prefix_sum(value, scratch);
    out[2] = prefix.before;
    out[3] = prefix.total;
    out[4] = wk::block_reduce(value, wk::reduce::Min{}, wk::NumericLimits<T>::Max(), scratch);
    out[5] = wk::lanes_reduce(value, wk::reduce::Add{}, 4);
  }
};

template <class T>
void check_collectives(wk::Context& ctx, int threads, double largest) {
  const std::vector<T> values = random_values<T>(threads, threads, 1, largest);
  const GuardedTensor<T> in{ctx, {{threads}}, values};
  const GuardedTensor<T> out{ctx, {{threads, kResults}}};
  wk::launch(ctx, EveryCollective<T>{},
             {.block = threads, .shared_bytes = sizeof(wk::BlockScratch<T>)}, in.Data(),
             out.Data());
  const auto sum = [&](int begin, int end) {
    return std::accumulate(values.begin() + begin, values.begin() + end, T{0});
  };
  std::vector<T> expected;
  for (int thread = 0; thread < threads; ++thread) {
    expected.insert(expected.end(),
                    {sum(0, threads), std::ranges::max(values), sum(0, thread), sum(0, threads),
                     std::ranges::min(values), sum(thread / 4 * 4, thread / 4 * 4 + 4)});
  }
  EXPECT_TRUE(same_bits(out.Get(), expected)) << threads << " threads";
}

TEST(BlockCollectives, MatchSerialSumsAndExtremes) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const int threads : {64, 192, 1024}) {
      check_collectives<std::uint32_t>(ctx, threads, 1e6);
      check_collectives<std::int64_t>(ctx, threads, 1e15);
    }
  });
}

struct Extremes {
  WAVEKIT_DEVICE void operator()(const float* in, float* out) const {
    auto& scratch = *wk::shared_memory<wk::BlockScratch<float>>();
    const float value = in[wk::get_thread_local_1d_id()];
    out += 2 * wk::get_thread_local_1d_id();
    out[0] = wk::block_reduce(value, wk::reduce::Max{}, scratch);
    out[1] = wk::block_reduce(value, wk::reduce::Min{}, scratch);
  }
};

// A count that only the device knows ends the sort early, and clang must still unroll it.
struct SortFirstLanes {
  WAVEKIT_DEVICE void operator()(std::uint32_t* items, int count) const {
    std::uint32_t& item = items[wk::get_lane_id()];
    item = wk::wave_sort(item, count);
  }
};

TEST(WaveSort, SortsAnyNumberOfLanes) {
  wk::Context ctx;
  const int lanes = ctx.Device().wave_size;
  for (int count = 1; count <= lanes; ++count) {
    std::vector<std::uint32_t> expected = random_values<std::uint32_t>(count, count, 1, 99);
    expected.resize(lanes);
    const GuardedTensor<std::uint32_t> items{ctx, {{lanes}}, expected};
    wk::launch(ctx, SortFirstLanes{}, {.block = lanes}, items.Data(), count);
    std::ranges::sort(expected, std::greater{});
    EXPECT_EQ(items.Get(), expected) << count << " lanes";
  }
}

TEST(BlockCollectives, ExtremesPassOverNanInAnyLane) {
  constexpr int kThreads = 128;
  wk::Context ctx;
  std::vector<float> values(kThreads, wk::NumericLimits<float>::QuietNaN());
  values[1] = 7;
  values[70] = -3;
  const GuardedTensor<float> in{ctx, {{kThreads}}, values};
  const GuardedTensor<float> out{ctx, {{kThreads, 2}}};
  wk::launch(ctx, Extremes{}, {.block = kThreads, .shared_bytes = sizeof(wk::BlockScratch<float>)},
             in.Data(), out.Data());
  std::vector<float> expected;
  for (int thread = 0; thread < kThreads; ++thread) expected.insert(expected.end(), {7, -3});
  EXPECT_EQ(out.Get(), expected);
}

struct Span {
  int first;
  int last;
  bool in_order;

  bool operator==(const Span&) const = default;
};

// Associative but not commutative: it notices any merge that is out of thread order.
struct JoinSpans {
  WAVEKIT_DEVICE void operator()(Span& span, Span next) const {
    if (next.first < 0) return;
    if (span.first < 0) span = {next.first, next.first - 1, true};
    span = {span.first, next.last, span.in_order && next.in_order && span.last + 1 == next.first};
  }
};

struct InThreadOrder {
  WAVEKIT_DEVICE void operator()(int* lasts, float* zeros, float* before) const {
    const int thread = wk::get_thread_local_1d_id();
    const Span all = wk::block_reduce(Span{thread, thread, true}, JoinSpans{}, Span{-1, -1, true},
                                      *wk::shared_memory<wk::BlockScratch<Span>>());
    lasts[thread] = all.in_order && all.first == 0 ? all.last : -1;
    auto& scratch = *wk::shared_memory<wk::BlockScratch<float>>();
    zeros[thread] = wk::block_reduce(thread == 0 ? -0.0F : 0.0F, wk::reduce::Max{}, scratch);
    before[thread] = wk::block_prefix_sum(thread == 0 ? 1 : 1e8F, scratch).before;
  }
};

TEST(BlockCollectives, MergeInThreadOrderAndAgree) {
  wk::Context ctx;
  constexpr int kThreads = 192;
  const GuardedTensor<int> lasts{ctx, {{kThreads}}};
  const GuardedTensor<float> zeros{ctx, {{kThreads}}};
  const GuardedTensor<float> before{ctx, {{kThreads}}};
  wk::launch(ctx, InThreadOrder{},
             {.block = kThreads, .shared_bytes = sizeof(wk::BlockScratch<Span>)}, lasts.Data(),
             zeros.Data(), before.Data());
  EXPECT_EQ(lasts.Get(), std::vector(kThreads, kThreads - 1));
  EXPECT_TRUE(same_bits(zeros.Get(), std::vector(kThreads, -0.0F)));
  EXPECT_EQ(before.Get()[0], 0);
  EXPECT_EQ(before.Get()[1], 1);
}

// Each runs twice, which races unless a call leaves its scratch free.
struct ReduceGroups {
  WAVEKIT_DEVICE void operator()(wk::ThreadGroups groups, Span* out) const {
    const int thread = wk::get_thread_local_1d_id();
    const int member = thread / groups.stride % groups.size;
    const int number = member + 2000 * (thread - member * groups.stride);
    for (const int start : {1, 0}) {
      out[thread] = wk::group_reduce(Span{start + number, start + number, true}, JoinSpans{},
                                     groups, wk::shared_memory<Span>());
    }
  }
};

TEST(GroupReduce, AnySizeAndStrideInThreadOrder) {
  on_each_kind_of_device([](wk::Context& ctx) {
    for (const auto& [threads, size, stride] : std::vector<std::array<int, 3>>{{64, 1, 1},
                                                                               {64, 16, 1},
                                                                               {64, 3, 1},
                                                                               {192, 96, 1},
                                                                               {192, 6, 4},
                                                                               {192, 4, 3},
                                                                               {256, 4, 64},
                                                                               {320, 128, 2},
                                                                               {1024, 1001, 1},
                                                                               {1024, 1024, 1},
                                                                               {45, 9, 5}}) {
      const GuardedTensor<Span> out{ctx, {{threads}}};
      wk::launch(ctx, ReduceGroups{}, {.block = threads, .shared_bytes = threads * sizeof(Span)},
                 wk::ThreadGroups{size, stride}, out.Data());
      std::vector<Span> expected;
      for (int thread = 0; thread < threads; ++thread) {
        const int first = thread - thread / stride % size * stride;
        const int members = std::min(size, (threads - 1 - first) / stride + 1);
        expected.push_back({2000 * first, 2000 * first + members - 1, true});
      }
      EXPECT_EQ(out.Get(), expected) << size << " threads, " << stride << " apart, of " << threads;
    }
  });
}

struct Scans {
  WAVEKIT_DEVICE void operator()(const float* in, Span* spans, float* maxima) const {
    const int thread = wk::get_thread_local_1d_id();
    const Span own{thread, thread, true};
    const auto scanned = wk::block_scan(own, JoinSpans{}, Span{-1, -1, true},
                                        *wk::shared_memory<wk::BlockScratch<Span>>());
    spans[3 * thread] = scanned.before;
    spans[3 * thread + 1] = scanned.total;
    spans[3 * thread + 2] = wk::wave_inclusive_scan(own, JoinSpans{});
    maxima[thread] =
        wk::block_scan(in[thread], wk::reduce::Max{}, *wk::shared_memory<wk::BlockScratch<float>>())
            .before;
  }
};

TEST(BlockCollectives, ScanWithAnyOperator) {
  constexpr int kThreads = 192;
  wk::Context ctx;
  std::vector<float> values = random_values<float>(kThreads, 1, -9, 9);
  values[0] = values[64] = values[99] = wk::NumericLimits<float>::QuietNaN();
  const GuardedTensor<float> in{ctx, {{kThreads}}, values};
  const GuardedTensor<Span> spans{ctx, {{kThreads, 3}}};
  const GuardedTensor<float> maxima{ctx, {{kThreads}}};
  wk::launch(ctx, Scans{}, {.block = kThreads, .shared_bytes = sizeof(wk::BlockScratch<Span>)},
             in.Data(), spans.Data(), maxima.Data());
  std::vector<Span> expected_spans;
  std::vector<float> expected_maxima;
  float greatest = wk::NumericLimits<float>::NegativeInfinity();
  for (int thread = 0; thread < kThreads; ++thread) {
    expected_spans.insert(expected_spans.end(),
                          {{thread == 0 ? -1 : 0, thread - 1, true},
                           {0, kThreads - 1, true},
                           {thread - thread % ctx.Device().wave_size, thread, true}});
    expected_maxima.push_back(greatest);
    greatest = std::max(greatest, values[thread]);
  }
  EXPECT_EQ(spans.Get(), expected_spans);
  EXPECT_EQ(maxima.Get(), expected_maxima);
}

}  // namespace
}  // namespace wavekit_test
