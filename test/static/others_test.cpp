// Reductions, top-k and copies, planned at compile time.
#include "ops/reduce/reference.hpp"
#include "ops/topk/reference.hpp"
#include "static/support.hpp"
#include "wavekit/wavekit.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;

template <class T>
std::vector<T> whole_values(const Extents& lengths) {
  const std::vector<int> numbers = random_values<int>(product(lengths), 1, -100, 100);
  return values_of<T>({numbers.begin(), numbers.end()});
}

template <class T>
std::vector<long double> row_of(const std::vector<T>& values, const Rows& rows, std::size_t row) {
  std::vector<long double> elements;
  for (const std::int64_t step : rows.steps)
    elements.push_back(widen(values[rows.starts[row] + step]));
  return elements;
}

// Calls `check(ctx, lengths, misalignment, log)` for each shape, and returns how many kernels that
// took.
template <class Lengths, class Check>
std::size_t for_each_shape(const Check& check) {
  wk::Context ctx;
  KernelLog log;
  for (const Extents& lengths : shapes_of(Lengths{})) {
    for (const int misalignment : {0, 1}) {
      SCOPED_TRACE(::testing::Message() << (Placement{lengths, {}, misalignment}));
      check(ctx, lengths, misalignment, log);
    }
  }
  return log.Count();
}

// ADD, or MAX with indices.
template <wk::ReduceTensorOp Op, class T, class Lengths, class Kept, int... Axes>
std::size_t check_reduction() {
  return for_each_shape<Lengths>(
      [](wk::Context& ctx, const Extents& lengths, int misalignment, KernelLog& log) {
        Extents kept = lengths;
        ((kept[Axes] = 1), ...);
        const std::vector<T> values = whole_values<T>(lengths);
        const GuardedTensor<T> x{ctx, {lengths, {}, misalignment}, values};
        const GuardedTensor<float> y{ctx, {kept}};
        const GuardedTensor<int> indices{ctx, {kept}};
        const auto call = [&](const auto&... positions) {
          wk::reduce_tensor<Op, SoonLarge<wk::ReducePolicy>>(
              ctx, static_view(x, Lengths{}), static_view(y, Kept{}),
              static_view(positions, Kept{})..., Sequence<Axes...>{});
        };
        if constexpr (Op == MAX) {
          log.Run(ctx, [&] { call(indices); });
        } else {
          log.Run(ctx, call);
        }
        const Rows rows{lengths, {Axes...}};
        const std::vector<float> results = y.Get();
        const std::vector<int> positions = indices.Get();
        for (std::size_t row = 0; row < rows.starts.size(); ++row) {
          const ReducedRow expected = reference_reduction(Op, row_of(values, rows, row));
          ASSERT_EQ(results[row], expected.value) << row;
          ASSERT_TRUE(Op != MAX || positions[row] == expected.index) << row;
        }
      });
}

TEST(StaticReduction, EachKernel) {
  EXPECT_LE((check_reduction<ADD, float, Sequence<kAny, 3>, Sequence<kAny, 1>, 1>()), 3U);
  EXPECT_LE((check_reduction<MAX, wk::half_t, Sequence<kAny, 640>, Sequence<kAny, 1>, 1>()), 3U);
  EXPECT_LE(
      (check_reduction<ADD, wk::half_t, Sequence<kAny, 30, 300>, Sequence<kAny, 1, 300>, 1>()), 3U);
  EXPECT_LE((check_reduction<MAX, float, Sequence<kAny, 5, 3, 9>, Sequence<kAny, 1, 3, 1>, 1, 3>()),
            3U);
  EXPECT_EQ((check_reduction<ADD, float, Sequence<5, 7>, Sequence<1, 7>, 0>()), 1U);
  EXPECT_LE((check_reduction<ADD, float, Sequence<70001>, Sequence<1>, 0>()), 3U);
}

template <class T, class Lengths, int K>
std::size_t check_topk() {
  return for_each_shape<Lengths>([](wk::Context& ctx, const Extents& lengths, int misalignment,
                                    KernelLog& log) {
    constexpr auto kKept = Lengths::Modify(wk::Number<1>{}, wk::Number<K>{});
    Extents kept = lengths;
    kept[1] = K;
    const std::vector<T> given = whole_values<T>(lengths);
    const GuardedTensor<T> x{ctx, {lengths, {}, misalignment}, given}, values{ctx, {kept}};
    const GuardedTensor<std::int64_t> indices{ctx, {kept}};
    const bool largest = misalignment == 0;
    log.Run(ctx, [&] {
      wk::topk(ctx, static_view(x, Lengths{}), static_view(values, kKept),
               static_view(indices, kKept), Sequence<1>{}, {.largest = largest});
    });
    const Rows rows{lengths, {1}}, winners{kept, {1}};
    const std::vector<T> results = values.Get();
    const Extents positions = indices.Get();
    for (std::size_t row = 0; row < rows.starts.size(); ++row) {
      const std::vector<long double> elements = row_of(given, rows, row);
      const Extents expected = ranked_positions(elements, largest);
      for (int i = 0; i < K; ++i) {
        ASSERT_EQ(positions[winners.starts[row] + winners.steps[i]], expected[i]);
        ASSERT_EQ(widen(results[winners.starts[row] + winners.steps[i]]), elements[expected[i]]);
      }
    }
  });
}

TEST(StaticTopk, EachKernel) {
  EXPECT_LE((check_topk<float, Sequence<kAny, 128>, 8>()), 3U);
  EXPECT_LE((check_topk<wk::half_t, Sequence<kAny, 20, 5>, 19>()), 3U);
  EXPECT_LE((check_topk<wk::half_t, Sequence<kAny, 9001>, 70>()), 3U);
}

template <class X, class Y, class Lengths, int... Perm>
std::size_t check_transpose() {
  return for_each_shape<Lengths>([](wk::Context& ctx, const Extents& lengths, int misalignment,
                                    KernelLog& log) {
    const std::vector<X> values = whole_values<X>(lengths);
    const GuardedTensor<X> x{ctx, {lengths, {}, misalignment}, values};
    const GuardedTensor<Y> y{ctx, {{lengths[Perm]...}, {}, 3 * misalignment}};
    log.Run(ctx, [&] {
      wk::transpose<SoonLarge<wk::CopyPolicy>>(ctx, static_view(x, Lengths{}),
                                               static_view(y, Sequence<Lengths::At(Perm)...>{}),
                                               Sequence<Perm...>{});
    });
    std::vector<Y> expected;
    for (const std::int64_t offset : offsets_of(y.Lengths(), {packed_strides(lengths)[Perm]...}))
      expected.push_back(wk::type_convert<Y>(values[offset]));
    EXPECT_TRUE(same_bits(y.Get(), expected));
  });
}

TEST(StaticTranspose, EachKernel) {
  EXPECT_LE((check_transpose<float, float, Sequence<kAny, 7, 5>, 0, 2, 1>()), 3U);
  EXPECT_LE((check_transpose<wk::half_t, float, Sequence<kAny, 64, 200>, 0, 2, 1>()), 3U);
  EXPECT_EQ((check_transpose<wk::half_t, wk::half_t, Sequence<kAny, 3, 2, 128>, 0, 2, 1, 3>()), 1U);
  EXPECT_EQ((check_transpose<std::int8_t, std::int8_t, Sequence<128, 256>, 1, 0>()), 2U);
  EXPECT_EQ((check_transpose<double, double, Sequence<3, 2, 2>, 2, 0, 1>()), 1U);
  EXPECT_EQ((check_transpose<float, wk::half_t, Sequence<kAny, 5>, 0, 1>()), 1U);
}

TEST(StaticCalls, TheOtherOperationsTakeASequenceToo) {
  wk::Context ctx;
  using Floats = std::vector<float>;
  const GuardedTensor<float> x{ctx, {{2, 3}}, {1, 2, 3, 4, 5, 6}},
      turned{ctx, {{3, 2}}, Floats(6, 10)}, dx{ctx, {{2, 3}}};
  const auto input = static_view(x, Sequence<2, 3>{});
  wk::transpose_backward(ctx, input, static_view(turned, Sequence<3, 2>{}), Sequence<1, 0>{},
                         {.accumulate = true});
  EXPECT_EQ(turned.Get(), (Floats{11, 14, 12, 15, 13, 16}));
  const GuardedTensor<float> first{ctx, {{2, 1}}}, rest{ctx, {{2, 2}}};
  wk::split(ctx, input, {first.View(), rest.View()}, Sequence<1>{});
  EXPECT_EQ(rest.Get(), (Floats{2, 3, 5, 6}));
  wk::reduce_tensor_backward<ADD>(ctx, input, first, first, dx, Sequence<1>{});
  EXPECT_EQ(dx.Get(), (Floats{1, 1, 1, 4, 4, 4}));
  const GuardedTensor<int> positions{ctx, {{2, 1}}, {2, 0}}, integers{ctx, {{2, 3}}};
  wk::topk_backward(ctx, first, positions, dx, Sequence<-1>{});
  EXPECT_EQ(dx.Get(), (Floats{0, 0, 1, 4, 0, 0}));
  wk::cast(ctx, input, static_view(integers, Sequence<2, 3>{}));
  EXPECT_EQ(integers.Get(), (std::vector{1, 2, 3, 4, 5, 6}));
  wk::softmax_topk(ctx, input, static_view(first, Sequence<2, 1>{}),
                   static_view(positions, Sequence<2, 1>{}), Sequence<1>{}, {.renormalize = true});
  EXPECT_EQ(positions.Get(), (std::vector{2, 2}));
  EXPECT_EQ(first.Get(), (Floats{1, 1}));
}

}  // namespace
}  // namespace wavekit_test
