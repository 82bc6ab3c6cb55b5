// Each operation on the shards of a tensor, against a reference for the whole of it.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "ops/softmax/reference.hpp"
#include "ops/topk/reference.hpp"
#include "sharded/shard.hpp"
#include "support/guarded_tensor.hpp"
#include "wavekit/sharded.hpp"

namespace wavekit_test {

// A tensor, and how it is cut.
struct Whole {
  Extents lengths;
  int axis;
  Split split;
  std::vector<double> numbers;

  Shard ShardOn(const Communicator& comm) const { return {lengths, axis, split, comm}; }

  Extents With(std::int64_t length) const {
    Extents changed = lengths;
    changed[axis] = length;
    return changed;
  }
};

inline std::ostream& operator<<(std::ostream& out, const Whole& whole) {
  return out << Placement{whole.lengths} << "; axis " << whole.axis << ", split "
             << static_cast<int>(whole.split);
}

inline Whole random_whole(const Extents& lengths, int axis, Split split) {
  return {lengths, axis, split, random_values<double>(product(lengths), 7, -9, 9)};
}

// With ties, infinities, NaNs and zeros of both signs.
inline Whole patterned_whole(const Extents& lengths, int axis, Split split) {
  return {lengths, axis, split, patterned_rows({lengths, {axis}}, 3)};
}

template <class T>
std::vector<T> row_at(const std::vector<T>& values, const Rows& rows, std::size_t row) {
  std::vector<T> elements;
  elements.reserve(rows.steps.size());
  for (const std::int64_t step : rows.steps) elements.push_back(values[rows.starts[row] + step]);
  return elements;
}

// `trial` gives the options.
template <class T>
void check_sharded_softmax(Group group, const Whole& whole, Trial trial) {
  SCOPED_TRACE(whole);
  trial.lengths = whole.lengths;
  const std::vector<T> xs = values_of<T>(whole.numbers);
  const std::vector<T> prior = random_values<T>(xs.size(), 5, -1, 1);
  std::vector<Expected> expected = expected_softmax(trial, widen_all(xs));
  blend(expected, widen_all(prior), trial.beta);
  group([&](wk::Context& ctx, Communicator& comm) {
    const Shard shard = whole.ShardOn(comm);
    GuardedTensor<T> x{ctx, shard.Place(), shard.Of(xs)};
    GuardedTensor<T> other{ctx, shard.Place()};
    if (trial.beta != 0) other.Set(shard.Of(prior));
    GuardedTensor<T>& y = trial.in_place ? x : other;
    const wk::SoftmaxOptions options{trial.axes, trial.scale, trial.alpha, trial.beta};
    if (trial.log) {
      wk::sharded::log_softmax(ctx, comm, x, shard.Offset(), y, options);
    } else {
      wk::sharded::softmax(ctx, comm, x, shard.Offset(), y, options);
    }
    EXPECT_TRUE(matches(y.Get(), shard.Of(expected))) << "rank " << comm.Rank();
    return Shared{};
  });
}

template <class T>
void check_sharded_cross_entropy(Group group, const Whole& whole, Trial trial) {
  SCOPED_TRACE(whole);
  using Loss = wk::compute_type_t<T>;
  trial.lengths = whole.lengths;
  trial.axes = {whole.axis};
  const std::vector<T> xs = values_of<T>(whole.numbers);
  const std::int64_t classes = whole.lengths[whole.axis];
  Extents labels{0, classes - 1, kIgnored, classes, -1, INT64_MIN};
  for (Random random{9}; std::ssize(labels) < product(whole.With(1));) {
    labels.push_back(random.Between(0, classes));
  }
  labels.resize(product(whole.With(1)));
  const ExpectedCrossEntropy expected{trial, widen_all(xs), labels};
  group([&](wk::Context& ctx, Communicator& comm) {
    const Shard shard = whole.ShardOn(comm);
    GuardedTensor<T> logits{ctx, shard.Place(), shard.Of(xs)};
    const GuardedTensor<std::int64_t> targets{ctx, shard.Place(whole.With(1)), labels};
    GuardedTensor<Loss> loss{ctx, shard.Place(whole.With(1))};
    GuardedTensor<T> other{ctx, shard.Place()};
    const wk::CrossEntropyOptions options{whole.axis, kIgnored, trial.smoothing, trial.alpha};
    if (trial.loss_only) {
      wk::sharded::cross_entropy(ctx, comm, logits, shard.Offset(), targets, loss, options);
    } else {
      GuardedTensor<T>& dlogits = trial.in_place ? logits : other;
      wk::sharded::cross_entropy(ctx, comm, logits, shard.Offset(), targets, loss, dlogits,
                                 options);
      EXPECT_TRUE(matches(dlogits.Get(), shard.Of(expected.gradients))) << "rank " << comm.Rank();
    }
    EXPECT_TRUE(matches(loss.Get(), expected.losses)) << "rank " << comm.Rank();
    return shared_of(loss.Get());
  });
}

// ADD, AVG or NORM2, over `axes`, as alpha * result + beta * y.
template <wk::ReduceTensorOp Op, class T, class Y = T>
void check_sharded_sum(Group group, const Whole& whole, const std::vector<int>& axes,
                       double alpha = 1, double beta = 0) {
  SCOPED_TRACE(whole);
  using enum wk::ReduceTensorOp;
  const std::vector<T> xs = values_of<T>(whole.numbers);
  const Rows rows{whole.lengths, axes};
  const std::vector<Y> prior = random_values<Y>(rows.starts.size(), 5, -1, 1);
  std::vector<Expected> expected;
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    Expected sum{0, 0};
    for (const long double x : widen_all(row_at(xs, rows, row))) {
      const long double term = Op == NORM2 ? x * x : x;
      sum = {sum.value + term, sum.size + std::abs(term)};
    }
    const auto count = static_cast<long double>(Op == AVG ? rows.steps.size() : 1);
    if (Op == NORM2) sum = {std::sqrt(sum.value), std::sqrt(sum.value)};
    expected.push_back({alpha * sum.value / count, std::abs(alpha) * sum.size / count / 8});
  }
  blend(expected, widen_all(prior), beta);
  Extents kept = whole.lengths;
  for (const int axis : axes) kept[axis] = 1;
  group([&](wk::Context& ctx, Communicator& comm) {
    const Shard shard = whole.ShardOn(comm);
    const GuardedTensor<T> x{ctx, shard.Place(), shard.Of(xs)};
    GuardedTensor<Y> y{ctx, shard.Place(kept)};
    if (beta != 0) y.Set(prior);
    wk::sharded::reduce_tensor<Op>(ctx, comm, x, shard.Offset(), y, {axes, alpha, beta});
    EXPECT_TRUE(matches(y.Get(), expected)) << "rank " << comm.Rank();
    return shared_of(y.Get());
  });
}

// MIN or MAX, of rows that each have a number.
template <wk::ReduceTensorOp Op, class T>
void check_sharded_selection(Group group, const Whole& whole, bool skips_nan = false) {
  SCOPED_TRACE(whole);
  const std::vector<T> xs = values_of<T>(whole.numbers);
  const Rows rows{whole.lengths, {whole.axis}};
  std::vector<T> best;
  Extents positions;
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    const std::vector<T> elements = row_at(xs, rows, row);
    Wide keys = widen_all(elements);
    // NaN is the greatest key, so it comes first among the largest and last among the smallest.
    for (long double& key : keys) key *= (Op == wk::ReduceTensorOp::MAX) == skips_nan ? -1 : 1;
    positions.push_back(ranked_positions(keys, !skips_nan).front());
    best.push_back(elements[positions.back()]);
  }
  const auto nan =
      skips_nan ? wk::NanPropagation::NOT_PROPAGATE_NAN : wk::NanPropagation::PROPAGATE_NAN;
  group([&](wk::Context& ctx, Communicator& comm) {
    const Shard shard = whole.ShardOn(comm);
    const GuardedTensor<T> x{ctx, shard.Place(), shard.Of(xs)};
    GuardedTensor<T> y{ctx, shard.Place(whole.With(1))};
    GuardedTensor<std::int64_t> indices{ctx, {whole.With(1)}};
    wk::sharded::reduce_tensor<Op>(ctx, comm, x, shard.Offset(), y, indices,
                                   {.axes = whole.axis, .nan = nan});
    EXPECT_TRUE(same_bits(y.Get(), best)) << "rank " << comm.Rank();
    EXPECT_EQ(indices.Get(), positions) << "rank " << comm.Rank();
    return shared_of(y.Get(), indices.Get());
  });
}

template <class T, class Index>
void check_sharded_topk(Group group, const Whole& whole, std::int64_t k, bool largest,
                        const std::vector<std::int32_t>& row_lengths = {}) {
  SCOPED_TRACE(testing::Message() << whole << ", k " << k << ", largest " << largest);
  using Limits = wk::NumericLimits<T>;
  const std::vector<T> xs = values_of<T>(whole.numbers);
  const Rows rows{whole.lengths, {whole.axis}};
  const Rows slots{whole.With(k), {whole.axis}};
  std::vector<T> best(product(whole.With(k)),
                      largest ? Limits::NegativeInfinity() : Limits::Infinity());
  std::vector<Index> positions(best.size(), -1);
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    std::vector<T> elements = row_at(xs, rows, row);
    if (!row_lengths.empty()) {
      elements.resize(std::clamp<std::int64_t>(row_lengths[row], 0, std::ssize(elements)));
    }
    const Extents ranked = ranked_positions(widen_all(elements), largest);
    for (std::int64_t slot = 0; slot < std::min<std::int64_t>(k, std::ssize(ranked)); ++slot) {
      best[slots.starts[row] + slots.steps[slot]] = elements[ranked[slot]];
      positions[slots.starts[row] + slots.steps[slot]] = static_cast<Index>(ranked[slot]);
    }
  }
  group([&](wk::Context& ctx, Communicator& comm) {
    const Shard shard = whole.ShardOn(comm);
    const GuardedTensor<T> x{ctx, shard.Place(), shard.Of(xs)};
    const GuardedTensor<std::int32_t> prefixes{ctx, {{std::ssize(row_lengths)}}, row_lengths};
    GuardedTensor<T> values{ctx, shard.Place(whole.With(k))};
    GuardedTensor<Index> indices{ctx, {whole.With(k)}};
    wk::sharded::topk(ctx, comm, x, shard.Offset(), values, indices,
                      {.axis = whole.axis,
                       .largest = largest,
                       .row_lengths = row_lengths.empty() ? nullptr : prefixes.Data()});
    EXPECT_TRUE(same_bits(values.Get(), best)) << "rank " << comm.Rank();
    EXPECT_EQ(indices.Get(), positions) << "rank " << comm.Rank();
    return shared_of(values.Get(), indices.Get());
  });
}

}  // namespace wavekit_test
