// Every operation on tensors past 2^31 and 2^32 elements. Most inputs are uniform but for their
// last element, which an offset or a counter that wraps would miss.
#include <cmath>
#include <numeric>

#include "ops/copy/copy_checks.hpp"
#include "ops/softmax/trial.hpp"
#include "stress/calls.hpp"
#include "stress/huge_tensor.hpp"
#include "support/guarded_tensor.hpp"

namespace wavekit_test::stress {
namespace {

using enum wk::ReduceTensorOp;
using std::int64_t;
using std::int8_t;
using wk::bhalf_t;
using wk::half_t;

struct Matrix {
  Extents With(int64_t length) const {
    Extents changed = lengths;
    changed[axis] = length;
    return changed;
  }

  Extents lengths;
  int axis;
  int64_t n = lengths[axis];
  int64_t rows = lengths[1 - axis];
  double last_index = static_cast<double>(n - 1);
};

template <class Test>
void on_each_matrix(const Test& test) {
  if_memory_suffices([&](wk::Context& ctx) {
    for (const Matrix& matrix :
         {Matrix{{1, INT32_MAX}, 1}, Matrix{{1, (1LL << 32) + 77}, 1}, Matrix{{4194305, 1024}, 1},
          Matrix{{56000001, 77}, 1}, Matrix{{(1 << 29) + 1, 8}, 1}, Matrix{{65540, 65540}, 0},
          Matrix{{129, 33400001}, 0}, Matrix{{1440000001, 3}, 0}, Matrix{{3, 1440000001}, 0}}) {
      SCOPED_TRACE(testing::Message()
                   << matrix.rows << " rows of " << matrix.n << " on axis " << matrix.axis);
      test(ctx, matrix);
    }
  });
}

TEST(Huge, Softmax) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<bhalf_t> x{ctx, m.lengths, AllButLast{0, 1000}};
    Forward<bhalf_t>::Call(ctx, x.View(), x.View(), {.axes = m.axis});
    EXPECT_TRUE(x.Holds({1.0 / m.n, 1}, {{0, m.n - 1}}));
    x.Fill(AllButLast{0, 1000});
    Forward<bhalf_t>::Call(ctx, x.View(), x.View(), {.axes = m.axis}, true);
    EXPECT_TRUE(x.Holds({-std::log(m.n), 0}, {{-1000, m.n - 1}}));
  });
}

TEST(Huge, SoftmaxBackward) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<float> y{ctx, m.lengths, AllButLast{0.5}};
    HugeTensor<float> dy{ctx, m.lengths, AllButLast{0, 1}};
    Backward<float>::Call(ctx, y.View(), dy.View(), dy.View(), {.axes = m.axis});
    EXPECT_TRUE(dy.Holds({0, 0.25}, {{-0.25, m.n - 1}}));
    dy.Fill(AllButLast{0, 1});
    Backward<float>::Call(ctx, y.View(), dy.View(), y.View(), {.axes = m.axis}, true);
    EXPECT_TRUE(y.Holds({0, 1 - std::exp(0.5)}, {{-std::exp(0.5), m.n - 1}}));
  });
}

TEST(Huge, CrossEntropy) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<float> x{ctx, m.lengths, AllButLast{0, -1000}};
    HugeTensor<int64_t> labels{ctx, m.With(1), AllButLast{-100, m.last_index}};
    for (const bool with_gradient : {false, true}) {
      HugeTensor<float> loss{ctx, m.With(1)};
      CrossEntropy<float>::Call(ctx, x.View(), labels.View(), loss.View(),
                                with_gradient ? std::optional{x.View()} : std::nullopt,
                                {.axis = m.axis});
      EXPECT_TRUE(loss.Holds({0, 1000 + std::log(m.last_index)}));
    }
    EXPECT_TRUE(x.Holds({0, -1}, {{1 / m.last_index, m.n - 1}}));
  });
}

TEST(Huge, Reductions) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<int8_t> x{ctx, m.lengths, AllButLast{0, 1}};
    HugeTensor<int8_t> y{ctx, m.With(1)};
    HugeTensor<int64_t> indices{ctx, m.With(1)};
    const auto index_view = indices.View();
    call_reduce<MAX, int8_t, int8_t>(ctx, {x.View(), y.View(), &index_view, {.axes = m.axis}});
    EXPECT_TRUE(y.Holds({0, 1}));
    EXPECT_TRUE(indices.Holds({0, m.last_index}));

    HugeTensor<bhalf_t> terms{ctx, m.lengths, AllButLast{1, 0x1p24}};
    HugeTensor<float> sums{ctx, m.With(1)};
    call_reduce<NORM1, bhalf_t, float>(ctx, {terms.View(), sums.View(), nullptr, {.axes = m.axis}});
    EXPECT_TRUE(sums.Holds({m.last_index + 1, m.last_index + 0x1p24}));
  });
}

TEST(Huge, NormOfManyOnes) {
  wk::Context ctx;
  HugeTensor<float> x{ctx, {100000000}, AllButLast{1}};
  const GuardedTensor<float> y{ctx, {{1}}};
  call_reduce<NORM2, float, float>(ctx, {x.View(), y.View()});
  EXPECT_EQ(y.Get()[0], 10000);
}

TEST(Huge, RowsOverSeveralAxes) {
  if_memory_suffices([](wk::Context& ctx) {
    constexpr int64_t kLength = int64_t{65} << 25;
    HugeTensor<bhalf_t> x{ctx, {65, 2, 1 << 25}, AllButLast{1, 0x1p24}};
    HugeTensor<float> sums{ctx, {2}};
    call_reduce<NORM1, bhalf_t, float>(ctx, {x.View(), sums.View(), nullptr, {.axes = {0, 2}}});
    EXPECT_TRUE(sums.Holds({kLength, kLength + 0x1p24}));
    Forward<bhalf_t>::Call(ctx, x.View(), x.View(), {.axes = {0, 2}});
    EXPECT_TRUE(x.Holds({1.0 / kLength, 1}, {{0, kLength - 1}}));
  });
}

TEST(Huge, ReductionsBackward) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<half_t> x{ctx, m.lengths, AllButLast{0, 1}};
    HugeTensor<half_t> y{ctx, m.With(1), AllButLast{0, 1}};
    HugeTensor<half_t> dx{ctx, m.lengths};
    const auto run = [&](Op op, bool accumulate) {
      ReduceGradientOf<half_t>::Call(ctx, op, x.View(), y.View(), y.View(), dx.View(),
                                     {m.axis, accumulate});
    };
    run(MAX, false);
    EXPECT_TRUE(dx.Holds({0, 1}));
    run(ADD, true);
    EXPECT_TRUE(dx.Holds({0, 2}, {{1, m.n - 1}}));
  });
}

TEST(Huge, Topk) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<int8_t> x{ctx, m.lengths, AllButLast{0, 1}};
    HugeTensor<int8_t> values{ctx, m.With(2)};
    HugeTensor<int64_t> indices{ctx, m.With(2)};
    TopkOf<int8_t, int64_t>::Call(ctx, x.View(), {}, values.View(), indices.View(), {m.axis});
    EXPECT_TRUE(values.Holds({0}, {{1, 1}}));
    EXPECT_TRUE(indices.Holds({0}, {{1, m.rows - 1}, {m.last_index, 1}}));
  });
}

// Each k has a regime of its own, and the longest row that 32-bit positions serve is 2^29.
TEST(Huge, TopkOfEachSize) {
  if_memory_suffices([](wk::Context& ctx) {
    for (const int64_t n : {70000LL, 1LL << 22, 1LL << 29, (1LL << 31) - 1, (1LL << 32) + 77}) {
      const int64_t rows = (1LL << 32) / n + 1;
      HugeTensor<int8_t> x{ctx, {rows, n}, AllButLast{0, 1}};
      for (const int64_t k : {9, n > 70000 ? 20000 : 200}) {
        HugeTensor<int8_t> values{ctx, {rows, k}};
        wk::DeviceTensor<int64_t, 1> indices{ctx, {rows * k}};
        TopkOf<int8_t, int64_t>::Call(ctx, x.View(), {}, values.View(),
                                      wk::make_tensor_view(indices.Data(), Extents{rows, k}));
        Extents expected = offsets_of({rows, k}, {0, 1});
        std::iota(expected.end() - k, expected.end(), -1);
        expected[(rows - 1) * k] = n - 1;
        EXPECT_TRUE(indices.ToVector() == expected) << k << " of " << n;
        EXPECT_TRUE(values.Holds({0}, {{1, 1}})) << k << " of " << n;
      }
    }
  });
}

TEST(Huge, TopkWithIds) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<bhalf_t> x{ctx, m.lengths, AllButLast{0, 1}};
    HugeTensor<int> ids{ctx, m.lengths, AllButLast{5, 9}};
    HugeTensor<bhalf_t> values{ctx, m.With(1)};
    HugeTensor<int> out_ids{ctx, m.With(1)};
    TopkOf<bhalf_t, int>::Call(ctx, x.View(), ids.View(), values.View(), out_ids.View(), {m.axis});
    EXPECT_TRUE(values.Holds({0, 1}));
    EXPECT_TRUE(out_ids.Holds({5, 9}));
  });
}

TEST(Huge, SoftmaxTopk) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    HugeTensor<half_t> x{ctx, m.lengths, AllButLast{0, 16}};
    HugeTensor<float> values{ctx, m.With(1)};
    HugeTensor<int64_t> indices{ctx, m.With(1)};
    SoftmaxTopkOf<half_t, int64_t>::Call(ctx, x.View(), values.View(), indices.View(), {m.axis});
    EXPECT_TRUE(values.Holds({1.0 / m.n, 1 / (1 + m.last_index * std::exp(-16))}));
    EXPECT_TRUE(indices.Holds({0, m.last_index}));
  });
}

TEST(Huge, TopkBackward) {
  on_each_matrix([](wk::Context& ctx, const Matrix& m) {
    using Gradients = TopkGradientsOf<half_t, int64_t>;
    HugeTensor<half_t> dvalues{ctx, m.With(1), AllButLast{1, 2}};
    HugeTensor<int64_t> indices{ctx, m.With(1), AllButLast{0, m.last_index}};
    HugeTensor<half_t> dx{ctx, m.lengths};
    Gradients::Scatter(ctx, dvalues.View(), indices.View(), dx.View(), {m.axis});
    EXPECT_TRUE(dx.Holds({0, 2}, {{1, m.rows - 1}}));

    // One block takes a whole row, so of the longest rows one must do.
    if (m.n > 1 << 20 && m.n < 1LL << 32) return;
    HugeTensor<half_t> x{ctx, m.lengths, AllButLast{0, 1000}};
    dvalues.Fill(AllButLast{0, 2});
    indices.Fill(AllButLast{0});
    Gradients::ThroughSoftmax(ctx, x.View(), indices.View(), dvalues.View(), dx.View(),
                              {.axis = m.axis, .log = true});
    EXPECT_TRUE(dx.Holds({0, -2}, {{2, 1}}));
  });
}

// The elements of a packed tensor of these lengths, seen as a permutation of it or a part of it.
Positions positions_in(const Extents& whole, const Extents& lengths, const std::vector<int>& perm,
                       int64_t origin = 0) {
  const Extents strides = permuted(packed_strides(whole), perm);
  return {{{lengths[0], lengths[1], lengths[2]}}, {{strides[0], strides[1], strides[2]}}, origin};
}

// Each permutation here is its own inverse, so a gradient moves elements as the forward call does.
template <class X, class Y>
void check_copies(wk::Context& ctx, CopyCall<X, Y> copy) {
  const std::vector<int> same{0, 1, 2};
  const std::vector<int> inner{0, 2, 1};
  for (const auto& [lengths, perm] :
       std::vector<std::pair<Extents, std::vector<int>>>{{{1, 4194305, 2}, inner},
                                                         {{1, 2, 4194305}, inner},
                                                         {{65536, 5, 3}, inner},
                                                         {{1, 65539, 65541}, inner},
                                                         {{1, 2200000001, 2}, inner},
                                                         {{1025, 1027, 4099}, {1, 0, 2}}}) {
    HugeTensor<X> x{ctx, lengths, positions_in(lengths, lengths, same)};
    HugeTensor<Y> y{ctx, permuted(lengths, perm)};
    copy(ctx, {Movement::kPermute, {x.View()}, {y.View()}, perm});
    EXPECT_EQ(y.Count(positions_in(lengths, permuted(lengths, perm), perm)), y.Size())
        << lengths[1];
  }
  for (const Extents& lengths : {Extents{1, 50600001, 85}, Extents{1, 2, 2200000001}}) {
    const Extents narrow{1, lengths[1], 4};
    const Extents wide{1, lengths[1], lengths[2] - 4};
    const Positions all = positions_in(lengths, lengths, same);
    const Positions first = positions_in(lengths, narrow, same);
    const Positions second = positions_in(lengths, wide, same, 4);
    {
      HugeTensor<X> whole{ctx, lengths, all};
      HugeTensor<Y> left{ctx, narrow};
      HugeTensor<Y> right{ctx, wide};
      copy(ctx, {Movement::kCut, {whole.View()}, {left.View(), right.View()}, {2}});
      EXPECT_EQ(left.Count(first) + right.Count(second), whole.Size()) << lengths[1];
    }
    HugeTensor<X> left{ctx, narrow, first};
    HugeTensor<X> right{ctx, wide, second};
    HugeTensor<Y> whole{ctx, lengths};
    copy(ctx, {Movement::kJoin, {left.View(), right.View()}, {whole.View()}, {2}});
    EXPECT_EQ(whole.Count(all), whole.Size()) << lengths[1];
  }
}

TEST(Huge, TransposeSplitAndConcat) {
  if_memory_suffices([](wk::Context& ctx) { check_copies(ctx, call_move<std::uint8_t>); });
}

TEST(Huge, TransposeSplitAndConcatBackward) {
  if_memory_suffices(
      [](wk::Context& ctx) { check_copies(ctx, call_copy_backward<half_t, bhalf_t>); });
}

TEST(Huge, CastAndBack) {
  if_memory_suffices([](wk::Context& ctx) {
    const Extents lengths{1, 65539, 65541};
    const Positions all = positions_in(lengths, lengths, {0, 1, 2});
    HugeTensor<bhalf_t> x{ctx, lengths, all};
    HugeTensor<half_t> y{ctx, lengths};
    call_cast<bhalf_t, half_t>(ctx, {Movement::kCast, {x.View()}, {y.View()}});
    EXPECT_EQ(y.Count(all), y.Size());
    x.Fill(AllButLast{0});
    call_copy_backward<half_t, bhalf_t>(ctx, {Movement::kCast, {y.View()}, {x.View()}, {}, true});
    EXPECT_EQ(x.Count(all), x.Size());
  });
}

}  // namespace
}  // namespace wavekit_test::stress
