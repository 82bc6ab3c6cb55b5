// Runs one top-k and compares it, index for index and bit for bit, with a stable sort.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "ops/topk/reference.hpp"
#include "support/guarded_tensor.hpp"
#include "wavekit/topk.hpp"

namespace wavekit_test {

struct TopkCase {
  Placement x;
  std::int64_t k;
  int axis = -1;
  bool largest = true;
  bool sorted = true;
  std::vector<int> row_lengths = {};
  wk::detail::TopkTuning tuning = {};
  std::uint64_t seed = 0;

  Extents OutputLengths() const {
    Extents lengths = x.lengths;
    lengths[axis < 0 ? axis + lengths.size() : axis] = k;
    return lengths;
  }

  // The part of a row that counts.
  template <class T>
  std::vector<long double> Prefix(const std::vector<T>& all, const Rows& rows,
                                  std::size_t row) const {
    std::vector<long double> prefix;
    for (const std::int64_t step : rows.steps) {
      if (!row_lengths.empty() && std::cmp_greater_equal(prefix.size(), row_lengths[row])) break;
      prefix.push_back(widen(all[rows.starts[row] + step]));
    }
    return prefix;
  }
};

inline std::ostream& operator<<(std::ostream& out, const TopkCase& c) {
  return out << c.x << ", k " << c.k << ", axis " << c.axis << ", largest " << c.largest
             << ", sorted " << c.sorted << ", regime " << static_cast<int>(c.tuning.regime)
             << ", seed " << c.seed;
}

template <class T>
::testing::AssertionResult equals_a_stable_sort(const TopkCase& c, const std::vector<T>& x,
                                                const std::vector<T>& values,
                                                const Extents& indices) {
  const Rows in{c.x.lengths, {c.axis}};
  const Rows out{c.OutputLengths(), {c.axis}};
  using Limits = wk::NumericLimits<T>;
  std::vector<T> expected(indices.size(),
                          c.largest ? Limits::NegativeInfinity() : Limits::Infinity());
  for (std::size_t row = 0; row < in.starts.size(); ++row) {
    Extents best = ranked_positions(c.Prefix(x, in, row), c.largest);
    const std::int64_t used = std::min(std::ssize(best), c.k);
    best.resize(c.k, -1);
    Extents chosen;
    for (const std::int64_t step : out.steps) chosen.push_back(indices[out.starts[row] + step]);
    if (!c.sorted) {
      std::sort(best.begin(), best.begin() + used);
      std::sort(chosen.begin(), chosen.begin() + used);
    }
    if (const auto [found, right] = std::ranges::mismatch(chosen, best); found != chosen.end()) {
      return ::testing::AssertionFailure()
             << "row " << row << " has position " << *found << " in place of " << *right;
    }
    for (std::int64_t slot = 0; slot < used; ++slot) {
      const std::int64_t at = out.starts[row] + out.steps[slot];
      expected[at] = x[in.starts[row] + in.steps[indices[at]]];
    }
  }
  return same_bits(values, expected);
}

template <class X>
::testing::AssertionResult are_the_likeliest(const TopkCase& c,
                                             const wk::SoftmaxTopkOptions& options,
                                             const std::vector<X>& x,
                                             const std::vector<float>& scores,
                                             const Extents& indices) {
  const Rows in{c.x.lengths, {c.axis}};
  const Rows out{c.OutputLengths(), {c.axis}};
  for (std::size_t row = 0; row < in.starts.size(); ++row) {
    const std::vector<long double> prefix = c.Prefix(x, in, row);
    Extents best = reference_winners(prefix, c.k, options.scale);
    std::vector<long double> expected = reference_scores(prefix, best, options);
    best.resize(c.k, -1);
    expected.resize(c.k, options.log ? -kInf : 0);
    for (std::int64_t slot = 0; slot < c.k; ++slot) {
      const std::int64_t at = out.starts[row] + out.steps[slot];
      const long double want = expected[slot];
      const bool same = std::isnan(want) ? std::isnan(scores[at]) : scores[at] == want;
      const long double slack = 4e-6 * std::max(std::abs(want), options.log ? 1.0L : 0.0L);
      const bool close = std::isfinite(want) && std::abs(scores[at] - want) <= slack;
      if (indices[at] == best[slot] && (same || close)) continue;
      return ::testing::AssertionFailure()
             << "row " << row << ", slot " << slot << ": " << scores[at] << " at " << indices[at]
             << ", not " << want << " at " << best[slot];
    }
  }
  return ::testing::AssertionSuccess();
}

// Each type is compiled once.
void check_float(wk::Context& ctx, const TopkCase& c);
void check_bhalf(wk::Context& ctx, const TopkCase& c);
void check_int8(wk::Context& ctx, const TopkCase& c);
void check_double(wk::Context& ctx, const TopkCase& c);

// `call(x, values, indices, options)` stands for the operation.
template <class T, class Call>
void check_topk_by(wk::Context& ctx, const TopkCase& c, const Call& call) {
  SCOPED_TRACE(::testing::Message() << wk::element_name<T>() << ", " << c);
  const Rows in{c.x.lengths, {c.axis}};
  const GuardedTensor<T> x{ctx, c.x, values_of<T>(patterned_rows(in, c.seed))};
  const GuardedTensor<T> values{ctx, {c.OutputLengths(), {}, 1}};
  const GuardedTensor<std::int64_t> indices{ctx, {c.OutputLengths()}};
  const GuardedTensor<int> lengths{ctx, {{std::ssize(c.row_lengths)}}, c.row_lengths};
  call(x, values, indices,
       wk::TopkOptions{c.axis, c.largest, c.sorted,
                       c.row_lengths.empty() ? nullptr : lengths.Data()});

  EXPECT_TRUE(equals_a_stable_sort(c, x.Get(), values.Get(), indices.Get()));
}

template <class T>
void check_topk(wk::Context& ctx, const TopkCase& c) {
  check_topk_by<T>(ctx, c,
                   [&](auto& x, auto& values, auto& indices, const wk::TopkOptions& options) {
                     wk::detail::tuned_topk(ctx, x, nullptr, values, indices, options, c.tuning);
                   });
}

}  // namespace wavekit_test
