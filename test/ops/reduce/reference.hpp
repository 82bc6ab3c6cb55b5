// Reductions of one row in long double, written as plainly as possible.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "wavekit/functor/reduction_mapping.hpp"

namespace wavekit_test {

struct ReducedRow {
  long double value;
  long double scale;        // the result for the elements' magnitudes, to which errors are relative
  std::int64_t index = -1;  // of the selected element, if there is one
};

inline bool selects(wavekit::ReduceTensorOp op) {
  using enum wavekit::ReduceTensorOp;
  return op == MIN || op == MAX || op == AMAX;
}

inline ReducedRow reference_selection(wavekit::ReduceTensorOp op,
                                      const std::vector<long double>& row, bool skips_nan) {
  using enum wavekit::ReduceTensorOp;
  constexpr long double kInfinity = std::numeric_limits<long double>::infinity();
  ReducedRow best{op == AMAX ? 0 : op == MIN ? kInfinity : -kInfinity, 0};
  for (std::int64_t i = 0; i < std::ssize(row); ++i) {
    const long double value = op == AMAX ? std::fabs(row[i]) : row[i];
    if (std::isnan(value) && skips_nan) continue;
    if (std::isnan(value)) return {value, 0, i};
    if (best.index < 0 || (op == MIN ? value < best.value : value > best.value))
      best = {value, 0, i};
  }
  return best;
}

inline ReducedRow reference_reduction(wavekit::ReduceTensorOp op,
                                      const std::vector<long double>& row, bool skips_nan = false) {
  using enum wavekit::ReduceTensorOp;
  if (selects(op)) return reference_selection(op, row, skips_nan);
  long double sum = 0;
  long double error = 0;
  long double magnitudes = 0;
  long double product = 1;
  for (const long double value : row) {
    if (std::isnan(value) && skips_nan) continue;
    if (op == MUL) product *= value;
    const long double term = op == NORM2 ? value * value : op == NORM1 ? std::fabs(value) : value;
    const long double next = sum + term;
    if (std::isfinite(next)) {
      error += std::fabs(sum) >= std::fabs(term) ? (sum - next) + term : (term - next) + sum;
    }
    sum = next;
    magnitudes += std::fabs(term);
  }
  sum += error;
  if (op == MUL) return {product, std::fabs(product)};
  if (op == NORM2) return {std::sqrt(sum), std::sqrt(sum)};
  const long double divisor = op == AVG ? static_cast<long double>(row.size()) : 1;
  return {sum / divisor, magnitudes / divisor};
}

}  // namespace wavekit_test
