#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/ck.hpp"

// It would turn `__shared__` into nothing.
#if defined(WAVEKIT_EMULATE) && __has_include(<hip/amd_detail/host_defines.h>)
#include <hip/amd_detail/host_defines.h>
#endif

namespace wavekit_test {
namespace {

using namespace ck;

constexpr int kSliceM = 2;
constexpr int kSliceK = 3;
using SliceDesc = decltype(make_naive_tensor_descriptor_packed(Sequence<kSliceM, kSliceK>{}));
using RowsDesc = decltype(make_naive_tensor_descriptor_packed(Sequence<kSliceM>{}));
template <class T, int N>
using Buffer = StaticBuffer<AddressSpaceEnum::Vgpr, T, N>;

struct RowResults {
  float sum_of_numbers;
  float spread_max;
  float max;
  int index;
  float mean;
  float variance;
  int count;
};

// Threads take a row's columns from its end, so that thread order isn't index order. Welford sees
// only the last `counted` columns.
template <int M, int K, class Order>
struct ReduceRows {
  using Threads = Sequence<M, K>;

  template <class Op, bool PropagateNan, class... Accumulation>
  __device__ static auto Reduced(const Buffer<float, kSliceM * kSliceK>& slice, float* p_work) {
    Buffer<float, kSliceM> rows;
    rows.Set(Op::template GetIdentityValue<float>());
    ThreadwiseReduction<float, SliceDesc, RowsDesc, Op, PropagateNan, Accumulation...>::Reduce(
        slice, rows);
    auto work = make_dynamic_buffer<AddressSpaceEnum::Lds>(p_work, M * K);
    static_for<0, kSliceM>{}([&](auto m) {
      PartitionedBlockwiseReduction<float, M * K, Threads, Order, Op, PropagateNan,
                                    Accumulation...>::Reduce(work, rows(m));
    });
    return rows;
  }

  __device__ void operator()(const float* x, int counted, RowResults* out) const {
    __shared__ float p_values[M * K];
    __shared__ int p_indices[M * K];
    auto work_values = make_dynamic_buffer<AddressSpaceEnum::Lds>(p_values, M * K);
    auto work_indices = make_dynamic_buffer<AddressSpaceEnum::Lds>(p_indices, M * K);
    const auto place = make_cluster_descriptor(Threads{}, Order{})
                           .CalculateBottomIndex(make_multi_index(get_thread_local_1d_id()));
    Buffer<float, kSliceM * kSliceK> slice;
    Buffer<int, kSliceM * kSliceK> columns;
    static_for<0, kSliceM * kSliceK>{}([&](auto i) {
      columns(i) = (K - 1 - place[1]) * kSliceK + i % kSliceK;
      slice(i) = x[(place[0] * kSliceM + i / kSliceK) * K * kSliceK + columns[i]];
    });

    const auto sums =
        Reduced<reduce::Add, false, ck::detail::AccumulateWithNanIgnore<reduce::Add, float>>(
            slice, p_values);
    const auto spread = Reduced<reduce::Max, true>(slice, p_values);

    Buffer<float, kSliceM> best;
    Buffer<int, kSliceM> best_columns;
    best.Set(reduce::Max::GetIdentityValue<float>());
    ThreadwiseReductionWithIndex<float, int, SliceDesc, RowsDesc, reduce::Max, false>::Reduce(
        slice, columns, best, best_columns);

    Buffer<float, kSliceM> mean;
    Buffer<float, kSliceM> var;
    ThreadwiseWelford<float, SliceDesc, RowsDesc> welford;
    welford.max_count_ = math::clamp(counted - place[1] * kSliceK, 0, kSliceK);
    welford.Run(slice, mean, var);

    static_for<0, kSliceM>{}([&](auto m) {
      PartitionedBlockwiseReductionWithIndex<float, int, M * K, Threads, Order, reduce::Max,
                                             false>::Reduce(work_values, work_indices, best(m),
                                                            best_columns(m));
      int count = welford.cur_count_;
      BlockwiseWelford<float, M * K, Threads, Order>::Run(mean(m), var(m), count);
      out[(place[0] * kSliceM + m) * K + place[1]] = {sums[m], spread[m], best[m], best_columns[m],
                                                      mean[m], var[m],    count};
    });
  }
};

template <int M, int K, class Order>
void check_rows() {
  constexpr int kLength = K * kSliceK;
  const int counted = (K + 1) / 2 * kSliceK;
  // Few values, for ties, which share an offset. Every other row starts with a NaN.
  std::vector<float> xs;
  for (const int value : random_values<int>(M * kSliceM * kLength, M, 1000, 1008))
    xs.push_back(value);
  for (int row = 1; row < M * kSliceM; row += 2)
    xs[row * kLength] = NumericLimits<float>::QuietNaN();
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{M * kSliceM, kLength}}, xs};
  const GuardedTensor<RowResults> out{ctx, {{M * kSliceM, K}}};
  wk::launch(ctx, ReduceRows<M, K, Order>{}, {.block = M * K}, x.Data(), counted, out.Data());

  const std::vector<RowResults> results = out.Get();
  for (int row = 0; row < M * kSliceM; ++row) {
    const float* begin = xs.data() + row * kLength;
    const float* best = std::max_element(begin + row % 2, begin + kLength);
    double sum = 0;
    double mean = 0;
    double variance = 0;
    for (int i = row % 2; i < kLength; ++i) sum += begin[i];
    for (int i = kLength - counted; i < kLength; ++i) mean += double{begin[i]} / counted;
    for (int i = kLength - counted; i < kLength; ++i)
      variance += std::pow(begin[i] - mean, 2) / counted;
    for (int k = 0; k < K; ++k) {
      SCOPED_TRACE(testing::Message() << M << " x " << K << ", row " << row << ", thread " << k);
      const RowResults& got = results[row * K + k];
      ASSERT_EQ(got.sum_of_numbers, sum);
      ASSERT_TRUE(row % 2 == 1 ? is_nan(got.spread_max) : got.spread_max == *best);
      ASSERT_EQ(got.max, *best);
      ASSERT_EQ(got.index, best - begin);
      ASSERT_NEAR(got.mean, mean, 3e-4);
      ASSERT_NEAR(got.variance, variance, 1e-3);
      ASSERT_EQ(got.count, counted);
    }
  }
}

TEST(CkReduction, EveryThreadGetsItsRowsResults) {
  check_rows<1, 256, Sequence<0, 1>>();
  check_rows<8, 24, Sequence<0, 1>>();
  check_rows<4, 48, Sequence<1, 0>>();
}

// One thread has a NaN of its own, which no thread-wise step has dealt with.
struct BlockMaxWithNan {
  template <bool PropagateNan>
  __device__ static void Run(int nan_thread, float* out) {
    __shared__ float p_values[64];
    __shared__ int p_indices[64];
    using Row = Sequence<1, 64>;
    auto values = make_dynamic_buffer<AddressSpaceEnum::Lds>(p_values, 64);
    auto indices = make_dynamic_buffer<AddressSpaceEnum::Lds>(p_indices, 64);
    int index = get_thread_local_1d_id();
    float plain =
        index == nan_thread ? NumericLimits<float>::QuietNaN() : static_cast<float>(index % 40);
    float indexed = plain;
    PartitionedBlockwiseReduction<float, 64, Row, Sequence<0, 1>, reduce::Max,
                                  PropagateNan>::Reduce(values, plain);
    PartitionedBlockwiseReductionWithIndex<float, int, 64, Row, Sequence<0, 1>, reduce::Max,
                                           PropagateNan>::Reduce(values, indices, indexed, index);
    if (get_thread_local_1d_id() != 0) return;
    out[0] = is_nan(plain) ? -1 : plain;
    out[1] = is_nan(indexed) ? -1 : indexed;
    out[2] = static_cast<float>(index);
  }

  __device__ void operator()(int nan_thread, float* out) const {
    Run<false>(nan_thread, out);
    Run<true>(nan_thread, out + 3);
  }
};

TEST(CkReduction, ABlockFollowsItsNanRuleInAnyThread) {
  wk::Context ctx;
  for (const int thread : {0, 33}) {
    const GuardedTensor<float> out{ctx, {{6}}};
    wk::launch(ctx, BlockMaxWithNan{}, {.block = 64}, thread, out.Data());
    EXPECT_EQ(out.Get(), values_of<float>({39, 39, 39, -1, -1, static_cast<double>(thread)}));
  }
}

// Each row is within a wave, so the reduction itself needs no barrier.
struct ExchangeAcrossReduction {
  __device__ void operator()(int work_size, int* out) const {
    __shared__ int p_work[128];
    __shared__ int posted[128];
    int value = posted[get_thread_local_1d_id()] = get_thread_local_1d_id();
    PartitionedBlockwiseReduction<int, 128, Sequence<8, 16>, Sequence<0, 1>, reduce::Max, false>::
        Reduce(make_dynamic_buffer<AddressSpaceEnum::Lds>(p_work, work_size), value);
    out[get_thread_local_1d_id()] = posted[127 - value];
  }
};

TEST(CkReduction, IsABarrierAndChecksItsBuffer) {
  wk::Context ctx;
  const GuardedTensor<int> out{ctx, {{128}}};
  wk::launch(ctx, ExchangeAcrossReduction{}, {.block = 128}, 128, out.Data());
  const std::vector<int> got = out.Get();
  for (int thread = 0; thread < 128; ++thread) ASSERT_EQ(got[thread], 127 - (thread | 15));
#if defined(WAVEKIT_EMULATE)
  EXPECT_EQ(
      error_of([&] { wk::launch(ctx, ExchangeAcrossReduction{}, {.block = 128}, 16, out.Data()); }),
      "emulator: a blockwise reduction: BlockSize is 128, but the work buffer has 16 elements "
      "(block 0)");
#endif
}

}  // namespace
}  // namespace wavekit_test
