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
  const Rows out{c.OutputLengths(), {c.axis}};
  const GuardedTensor<T> x{ctx, c.x, values_of<T>(patterned_rows(in, c.seed))};
  const GuardedTensor<T> values{ctx, {c.OutputLengths(), {}, 1}};
  const GuardedTensor<std::int64_t> indices{ctx, {c.OutputLengths()}};
  const GuardedTensor<int> lengths{ctx, {{std::ssize(c.row_lengths)}}, c.row_lengths};
  call(x, values, indices,
       wk::TopkOptions{c.axis, c.largest, c.sorted,
                       c.row_lengths.empty() ? nullptr : lengths.Data()});

  const std::vector<T> data = x.Get();
  const Extents found = indices.Get();
  using Limits = wk::NumericLimits<T>;
  std::vector<T> expected(found.size(),
                          c.largest ? Limits::NegativeInfinity() : Limits::Infinity());
  for (std::size_t row = 0; row < in.starts.size(); ++row) {
    Extents best = ranked_positions(c.Prefix(data, in, row), c.largest);
    const std::int64_t used = std::min(std::ssize(best), c.k);
    best.resize(c.k, -1);
    Extents chosen;
    for (const std::int64_t step : out.steps) chosen.push_back(found[out.starts[row] + step]);
    if (!c.sorted) {
      std::sort(best.begin(), best.begin() + used);
      std::sort(chosen.begin(), chosen.begin() + used);
    }
    ASSERT_EQ(chosen, best) << "row " << row;
    for (std::int64_t slot = 0; slot < used; ++slot) {
      const std::int64_t at = out.starts[row] + out.steps[slot];
      expected[at] = data[in.starts[row] + in.steps[found[at]]];
    }
  }
  EXPECT_TRUE(same_bits(values.Get(), expected));
}

template <class T>
void check_topk(wk::Context& ctx, const TopkCase& c) {
  check_topk_by<T>(ctx, c,
                   [&](auto& x, auto& values, auto& indices, const wk::TopkOptions& options) {
                     wk::detail::tuned_topk(ctx, x, nullptr, values, indices, options, c.tuning);
                   });
}

}  // namespace wavekit_test
