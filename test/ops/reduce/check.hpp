// Runs a reduction into guarded outputs, and compares every row with the reference.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "ops/reduce/calls.hpp"
#include "ops/reduce/reference.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"

namespace wavekit_test {

inline constexpr Tuning kUsualTuning = Tuning::Of<wk::ReducePolicy>();

// The usual limits, with which small tensors get the kernels of large ones.
struct NeverSmallReducePolicy : wk::ReducePolicy {
  static constexpr int kSmallElements = 0;
};

// Splits rows and takes several tiles as soon as it can.
struct EagerPolicy : NeverSmallReducePolicy {
  static constexpr int kBlockSize = 64;
  static constexpr int kLongColumnLength = 2;
  static constexpr int kWideColumnBytes = 0;
  static constexpr int kTileBytes = 2048;
  static constexpr int kStripBytes = 32;
  static constexpr int kUnsplitBytes = 0;
};

// Never splits. Even the shortest rows go to groups of lanes, and even the longest columns to
// tiles.
struct UnsplitPolicy : NeverSmallReducePolicy {
  static constexpr int kBlockSize = 128;
  static constexpr int kShortRowBytes = 0;
  static constexpr int kLongColumnLength = 1 << 30;
  static constexpr int kTileBytes = 4096;
  static constexpr int kUnsplitBytes = 1 << 30;
};

struct EagerTilesPolicy : EagerPolicy {
  static constexpr int kLongColumnLength = 1 << 30;
};

inline constexpr Tuning kTunings[] = {kUsualTuning, Tuning::Of<NeverSmallReducePolicy>(),
                                      Tuning::Of<EagerPolicy>(), Tuning::Of<EagerTilesPolicy>(),
                                      Tuning::Of<UnsplitPolicy>()};

struct ReduceCase {
  Placement x;
  std::vector<int> axes;
  bool skips_nan = false;
  Tuning tuning = kUsualTuning;
  bool with_indices = true;  // if the operator has them
};

template <class Y>
struct Outcome {
  std::vector<Y> values;
  std::vector<std::int64_t> indices;
};

inline Extents reduced_lengths(Extents lengths, const std::vector<int>& axes) {
  for (const int axis : axes) lengths[axis] = 1;
  return lengths;
}

template <class X, class Y>
Outcome<Y> run_case(wk::Context& ctx, const Reduce<X, Y>& reduce, const ReduceCase& test,
                    const GuardedTensor<X>& x) {
  const Extents lengths = reduced_lengths(test.x.lengths, test.axes);
  const GuardedTensor<Y> y{ctx, {lengths, {}, 1}};
  // Packed, or else spaced out or column-major, so that the two outputs can't share addresses.
  Extents strides = packed_strides(lengths);
  for (std::int64_t& stride : strides) stride *= test.x.misalignment > 0 ? 2 : 1;
  if (test.x.misalignment % 2 == 1) {
    strides = packed_strides({lengths.rbegin(), lengths.rend()});
    std::reverse(strides.begin(), strides.end());
  }
  const GuardedTensor<std::int64_t> indices{ctx, {lengths, strides}};
  const auto index_view = indices.View();
  const bool with_indices = test.with_indices && selects(reduce.op);
  using enum wk::NanPropagation;
  reduce.call(ctx, {x.View(),
                    y.View(),
                    with_indices ? &index_view : nullptr,
                    {.axes = test.axes, .nan = test.skips_nan ? NOT_PROPAGATE_NAN : PROPAGATE_NAN},
                    test.tuning});
  return {y.Get(), with_indices ? indices.Get() : std::vector<std::int64_t>{}};
}

// The bounds of docs/reduce.md, in units of the computing type's rounding error.
template <class X>
long double allowed_error(Op op, std::size_t length) {
  if (selects(op) || (std::is_integral_v<X> && op != Op::NORM2)) return 0;
  const auto count = static_cast<long double>(length);
  if (op == Op::MUL) return count * 0x1p-53L + (std::is_same_v<X, double> ? 0 : 0x1p-24L);
  if (std::is_same_v<X, double> || std::is_integral_v<X>)
    return (8 + std::log2(count + 1)) * 0x1p-53L;
  return 5 * 0x1p-24L;
}

template <class Y>
bool is_close(Y actual, long double value, long double slack) {
  if (widen(actual) == value) return true;
  const auto rounded = [](long double x) {
    return widen(wk::type_convert<Y>(static_cast<double>(x)));
  };
  if constexpr (std::is_integral_v<Y>) {
    const auto clamped = [](long double x) {
      return std::clamp(std::trunc(x), widen(wk::NumericLimits<Y>::Lowest()),
                        widen(wk::NumericLimits<Y>::Max()));
    };
    if (std::isnan(value)) return actual == 0;
    return clamped(value - slack) <= widen(actual) && widen(actual) <= clamped(value + slack);
  } else if (!std::isfinite(value)) {
    return std::isnan(rounded(value)) ? std::isnan(widen(actual)) : widen(actual) == rounded(value);
  } else {
    return rounded(value - slack) <= widen(actual) && widen(actual) <= rounded(value + slack);
  }
}

template <class X, class Y>
::testing::AssertionResult reduces(wk::Context& ctx, const Reduce<X, Y>& reduce,
                                   const ReduceCase& test, const std::vector<X>& values) {
  const GuardedTensor<X> x{ctx, test.x, values};
  const std::vector<X> stored = x.Get();
  const Outcome<Y> outcome = run_case(ctx, reduce, test, x);
  const Rows rows{test.x.lengths, test.axes};
  std::vector<long double> row(rows.steps.size());
  for (std::size_t i = 0; i < rows.starts.size(); ++i) {
    for (std::size_t j = 0; j < row.size(); ++j)
      row[j] = widen(stored[rows.starts[i] + rows.steps[j]]);
    const ReducedRow expected = reference_reduction(reduce.op, row, test.skips_nan);
    const bool right_value = is_close(outcome.values[i], expected.value,
                                      allowed_error<X>(reduce.op, row.size()) * expected.scale);
    const std::int64_t index = std::max<std::int64_t>(expected.index, 0);
    if (right_value && (outcome.indices.empty() || outcome.indices[i] == index)) continue;
    return ::testing::AssertionFailure()
           << "operator " << static_cast<int>(reduce.op) << " of " << wk::element_name<X>() << ", "
           << test.x << ", axes " << ::testing::PrintToString(test.axes) << ", blocks of "
           << test.tuning.block_size << ": row " << i << " gives " << widen(outcome.values[i])
           << " at " << (outcome.indices.empty() ? -1 : outcome.indices[i]) << ", not "
           << expected.value << " at " << index;
  }
  return ::testing::AssertionSuccess();
}

// Factors near 1, or else values of both signs. Selections get few distinct values, and so ties.
template <class X>
std::vector<X> values_for(Op op, const Placement& placement, std::uint64_t seed = 1) {
  const std::size_t count = product(placement.lengths);
  if (op == Op::MUL && !std::is_integral_v<X>) return random_values<X>(count, seed, 0.97, 1.03);
  std::vector<double> numbers =
      random_values<double>(count, seed, std::is_unsigned_v<X> ? 0 : -100, 120);
  for (double& number : numbers) number = selects(op) ? std::round(number) : number;
  return values_of<X>(numbers);
}

template <class X, class Y>
::testing::AssertionResult reduces(wk::Context& ctx, const Reduce<X, Y>& reduce,
                                   const ReduceCase& test) {
  return reduces(ctx, reduce, test, values_for<X>(reduce.op, test.x));
}

}  // namespace wavekit_test
