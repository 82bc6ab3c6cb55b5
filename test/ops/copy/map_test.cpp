#include "wavekit/engine/map/run.hpp"

#include <gtest/gtest.h>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/engine/accumulating_sink.hpp"
#include "wavekit/problem/operand.hpp"

namespace wavekit_test {
namespace {

struct Seven {
  WAVEKIT_DEVICE float operator()() const { return 7; }
};

struct alignas(16) Line {
  double slope;
  double intercept;
};

struct OnLine {
  WAVEKIT_DEVICE float operator()(float x, const Line& line) const {
    return static_cast<float>(x * line.slope + line.intercept);
  }
};

TEST(Map, FillsAnyLayout) {
  wk::Context ctx;
  for (const Placement& placement : std::vector<Placement>{{{}},
                                                           {{3, 0}},
                                                           {{4099}},
                                                           {{4099}, {-1}, 3},
                                                           {{5, 37}, {41, 1}, 1},
                                                           {{5, 37}, {2, 11}}}) {
    GuardedTensor<wk::half_t> y(ctx, placement);
    const auto output = wk::detail::make_output("fill", "y", y);
    wk::detail::map_elements(ctx, wk::detail::make_map_problem({&output.layout}),
                             wk::detail::EachElement{Seven{}}, output.sink);
    EXPECT_TRUE(same_bits(y.Get(), std::vector<wk::half_t>(y.Size(), 7))) << placement;
  }
}

void expect_lines_applied(const Placement& from, const Placement& to, int axis, bool accumulate) {
  wk::Context ctx;
  const auto xs = random_values<std::int8_t>(product(from.lengths), 1, -20, 20);
  const auto priors = random_values<std::int16_t>(xs.size(), 2, -99, 99);
  Extents line_lengths{1, 1};
  line_lengths[axis] = from.lengths[axis];
  std::vector<Line> lines(from.lengths[axis]);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i] = {1.0 + i % 5, 3.0 * i};
  const GuardedTensor<std::int8_t> x(ctx, from, xs);
  const GuardedTensor<Line> table(ctx, {line_lengths}, lines);
  GuardedTensor<std::int16_t> y(ctx, to, priors);

  const auto first = wk::detail::make_input("lines", "x", x);
  const auto second = wk::detail::make_input("lines", "table", table);
  const auto output = wk::detail::make_output("lines", "y", y);
  wk::detail::map_elements(
      ctx, wk::detail::make_map_problem({&output.layout, &first.layout, &second.layout}),
      wk::detail::EachElement{OnLine{}},
      wk::detail::make_accumulating_sink(output.sink, accumulate), first.source, second.source);

  std::vector<std::int16_t> expected(xs.size());
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Line& line = lines[index_at(i, from.lengths)[axis]];
    expected[i] = xs[i] * line.slope + line.intercept + (accumulate ? priors[i] : 0);
  }
  EXPECT_TRUE(same_bits(y.Get(), expected)) << from << " to " << to;
}

TEST(Map, BroadcastsAlongEitherAxis) {
  for (const int axis : {0, 1}) {
    expect_lines_applied({{19, 64}}, {{19, 64}}, axis, false);
    expect_lines_applied({{19, 61}, {64, 1}}, {{19, 61}, {72, 1}}, axis, true);
    expect_lines_applied({{19, 61}, {}, 1}, {{19, 61}, {}, 6}, axis, true);
    expect_lines_applied({{19, 61}, {1, -19}}, {{19, 61}, {61, -1}}, axis, false);
  }
}

}  // namespace
}  // namespace wavekit_test
