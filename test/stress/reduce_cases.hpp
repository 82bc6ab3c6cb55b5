// Random reductions and their gradients.
#pragma once

#include <cfloat>

#include "ops/reduce/check.hpp"
#include "stress/calls.hpp"
#include "stress/case.hpp"

namespace wavekit_test::stress {

inline Tuning any_reduce_tuning(Case& c) {
  if (!c.Tuned()) return kUsualTuning;
  Tuning tuning = kTunings[c.Between(0, std::ssize(kTunings) - 1)];
  if (c.OneIn(2)) return tuning;
  tuning.block_size = 64 << c.Between(0, 4);
  tuning.tile_bytes = static_cast<int>(c.OfAnyMagnitude(1024, 32768));
  tuning.strip_bytes = 1 << c.Between(0, 12);
  tuning.long_column_length = 1 << c.Between(0, 6);
  tuning.short_row_bytes = 1 << c.Between(0, 12);
  return tuning;
}

// Factors are near 1, or no long product would be in range. The rest are patterns, which for
// 64-bit integers are small enough to sum exactly in the reference.
template <class X>
Numbers any_terms(Case& c, Op op, const RowShape& shape) {
  const Numbers rows = c.AnyRows(shape, c.OneIn(2) ? 100 : kInf);
  const bool near_one = op == Op::MUL && !c.Fixed().row;
  return [=, factors = c.UniformIn(shape.lengths, 0.97, 1.03)] {
    std::vector<double> terms = rows();
    const std::vector<double> sizes = near_one ? factors() : std::vector<double>{};
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (near_one && std::isnormal(terms[i])) terms[i] = std::copysign(sizes[i], terms[i]);
      if (std::is_same_v<X, std::int64_t>) terms[i] = std::clamp(terms[i], -1e12, 1e12);
    }
    return terms;
  };
}

template <class T>
std::vector<long double> row_of(const std::vector<T>& all, const Rows& rows, std::size_t i) {
  std::vector<long double> row;
  row.reserve(rows.steps.size());
  for (const std::int64_t step : rows.steps) row.push_back(widen(all[rows.starts[i] + step]));
  return row;
}

template <class T>
inline constexpr long double kRounding = sizeof(wk::compute_type_t<T>) == 4 ? 0x1p-24L : 0x1p-53L;

template <class X, class Y>
void draw_reduction(Case& c, Reduce<X, Y> reduce) {
  using enum wk::NanPropagation;
  const Op op = reduce.op;
  const RowShape shape = c.AnyShape(AxisCount::kAny);
  const std::vector<int> axes = c.Spelled(shape.axes, shape.lengths.size());
  const Tuning tuning = any_reduce_tuning(c);
  const bool skips_nan = c.Flag("skips NaN", 3);
  const bool blends = !std::is_integral_v<Y> && c.OneIn(2);
  const double alpha = blends ? c.Option("alpha", 1, {0.5, -3}) : 1;
  const double beta = blends ? c.Option("beta", 0, {1, -0.75}) : 0;
  const Typed<X> x = c.Input<X>("x", shape.lengths, any_terms<X>(c, op, shape));
  const Typed<Y> y = c.Output<Y>("y", c.PerRow(shape), beta != 0);
  std::optional<Typed<std::int64_t>> indices;
  if (selects(op) && c.OneIn(2) && shape.RowLength() > 0) {
    indices = c.Output<std::int64_t>("indices", c.PerRow(shape));
  }
  c.call = [=](wk::Context& ctx) {
    const auto index_view = indices ? std::optional{indices->View()} : std::nullopt;
    reduce.call(ctx, {x.View(),
                      y.View(),
                      index_view ? &*index_view : nullptr,
                      {axes, alpha, beta, skips_nan ? NOT_PROPAGATE_NAN : PROPAGATE_NAN},
                      tuning});
  };
  c.check = [=] {
    const Rows rows = shape.AsRows();
    const std::vector<X> terms = x.Before();
    const std::vector<Y> priors = y.Before();
    const std::vector<Y> results = y.After();
    const Extents found = indices ? indices->After() : Extents{};
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto expected = reference_reduction(op, row_of(terms, rows, i), skips_nan);
      const long double prior = beta == 0 ? 0 : beta * widen(priors[i]);
      const long double value = alpha * expected.value + prior;
      long double slack =
          allowed_error<X>(op, rows.steps.size()) * std::abs(alpha) * expected.scale;
      if (alpha != 1 || beta != 0) {
        // A subnormal result is rounded before alpha applies.
        slack += 2 * kRounding<Y> * (std::abs(value) + std::abs(prior) + std::abs(alpha) * DBL_MIN);
      }
      const std::int64_t index = std::max<std::int64_t>(expected.index, 0);
      if (is_close(results[i], value, slack) && (!indices || found[i] == index)) continue;
      return testing::AssertionFailure()
             << "row " << i << " gives " << widen(results[i]) << " at " << (indices ? found[i] : -1)
             << ", not " << value << " at " << index;
    }
    return testing::AssertionSuccess();
  };
}

// The derivatives of a row's result `y` by its elements, as docs/reduce.md gives them.
inline std::vector<long double> derivatives(Op op, const std::vector<long double>& row,
                                            long double y) {
  const auto sign = [](long double x) { return x > 0 ? 1.0L : x < 0 ? -1.0L : 0.0L; };
  std::vector<long double> slopes(row.size(), op == Op::AVG ? 1.0L / row.size() : 1);
  long double before = 1;
  long double after = 1;
  long double ties = 0;
  for (std::size_t i = 0, mirror = row.size() - 1; i < row.size(); ++i, --mirror) {
    if (op == Op::NORM1) slopes[i] = sign(row[i]);
    if (op == Op::NORM2) slopes[i] = y == 0 ? 0 : row[i] / y;
    if (op == Op::MUL) {
      slopes[i] *= std::isfinite(row[i]) ? before : kNan;
      slopes[mirror] *= after;
      before *= row[i];
      after *= row[mirror];
    }
    if (selects(op)) {
      const bool wins = (op == Op::AMAX ? std::abs(row[i]) : row[i]) == y;
      slopes[i] = !wins ? 0 : op == Op::AMAX ? sign(row[i]) : 1;
      ties += wins ? 1 : 0;
    }
  }
  for (long double& slope : slopes) slope = selects(op) ? slope / ties : slope;
  return slopes;
}

template <class T>
void draw_reduction_backward(Case& c, Op op) {
  const RowShape shape = c.AnyShape(AxisCount::kAny);
  const std::vector<int> axes = c.Spelled(shape.axes, shape.lengths.size());
  const Tuning tuning = any_reduce_tuning(c);
  const bool accumulate = c.Flag("accumulate", 3);
  const Typed<T> x = c.Input<T>("x", shape.lengths, any_terms<T>(c, op, shape));
  const Numbers forward = [=] {
    const Rows rows = shape.AsRows();
    const std::vector<T> terms = x.Before();
    std::vector<double> y(rows.starts.size());
    for (std::size_t i = 0; i < y.size(); ++i) {
      y[i] = reference_reduction(op, row_of(terms, rows, i)).value;
    }
    return y;
  };
  const Typed<T> y = c.Input<T>("y", c.PerRow(shape), forward, Repeats::kNever);
  const Numbers incoming = c.UniformIn(shape.With(1), -2, 2);
  const Typed<T> dy = c.Input<T>("dy", c.PerRow(shape), incoming);
  const Typed<T> dx = c.Output<T>("dx", shape.lengths, accumulate);
  c.call = [=](wk::Context& ctx) {
    ReduceGradientOf<T>::Call(ctx, op, x.View(), y.View(), dy.View(), dx.View(), {axes, accumulate},
                              tuning);
  };
  c.check = [=] {
    const Rows rows = shape.AsRows();
    const std::vector<T> terms = x.Before();
    const std::vector<T> ys = y.Before();
    const std::vector<T> dys = dy.Before();
    const std::vector<T> priors = dx.Before();
    const std::vector<T> results = dx.After();
    const long double error =
        4 * kRounding<T> + (op == Op::MUL ? allowed_error<T>(op, rows.steps.size()) : 0);
    for (std::size_t i = 0; i < ys.size(); ++i) {
      const std::vector<long double> row = row_of(terms, rows, i);
      // The norm is worked out again, and not taken from the rounded y.
      const long double result =
          op == Op::NORM2 ? reference_reduction(op, row).value : widen(ys[i]);
      const std::vector<long double> slopes = derivatives(op, row, result);
      for (std::size_t j = 0; j < slopes.size(); ++j) {
        const std::int64_t at = rows.starts[i] + rows.steps[j];
        const long double term = slopes[j] * widen(dys[i]);
        const long double prior = accumulate ? widen(priors[at]) : 0;
        const long double slack = error * (std::abs(term) + std::abs(prior) +
                                           wk::NumericLimits<wk::compute_type_t<T>>::Min());
        if (is_close(results[at], term + prior, slack)) continue;
        return testing::AssertionFailure() << "element " << j << " of row " << i << " is "
                                           << widen(results[at]) << ", not " << term + prior;
      }
    }
    return testing::AssertionSuccess();
  };
}

}  // namespace wavekit_test::stress
