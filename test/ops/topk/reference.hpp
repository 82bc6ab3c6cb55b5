// Top-k by a stable sort, its softmax, and rows that are hard on bounds and buffers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "support/shapes.hpp"
#include "support/values.hpp"
#include "wavekit/softmax_topk.hpp"

namespace wavekit_test {

// All positions, best first.
inline Extents ranked_positions(const std::vector<long double>& row, bool largest) {
  Extents positions(row.size());
  std::iota(positions.begin(), positions.end(), 0);
  const auto less = [](long double a, long double b) {
    return std::isnan(b) ? !std::isnan(a) : a < b;
  };
  std::stable_sort(positions.begin(), positions.end(), [&](std::int64_t a, std::int64_t b) {
    return largest ? less(row[b], row[a]) : less(row[a], row[b]);
  });
  return positions;
}

// softmax_topk's values at the chosen positions.
inline std::vector<long double> reference_scores(const std::vector<long double>& row,
                                                 const Extents& chosen,
                                                 const wk::SoftmaxTopkOptions& options) {
  const long double scale = double{options.scale};
  std::vector<long double> included = options.renormalize ? std::vector<long double>{} : row;
  for (std::size_t i = 0; options.renormalize && i < chosen.size(); ++i) {
    included.push_back(row[chosen[i]]);
  }
  long double greatest = -kInf;
  for (const long double x : included) greatest = std::max(greatest, scale * x);
  long double sum = 0;
  for (const long double x : included) sum += std::exp(scale * x - greatest);
  const long double log_sum = std::log(sum);
  std::vector<long double> scores;
  for (const std::int64_t position : chosen) {
    const long double logarithm = scale * row[position] - greatest - log_sum;
    scores.push_back(options.log ? logarithm : std::exp(logarithm));
  }
  return scores;
}

inline Extents reference_winners(std::vector<long double> row, std::int64_t k, double scale) {
  for (long double& x : row) x *= scale;
  Extents best = ranked_positions(row, true);
  best.resize(std::min(std::ssize(best), k));
  return best;
}

enum class Pattern {
  kRandom,
  kAscending,
  kDescending,
  kConstant,
  kTies,
  kNarrow,
  kPeriodic,
  kMasked,
  kSpecial,
  kClustered,
  kCount
};

inline double pattern_value(Pattern pattern, std::int64_t i, std::int64_t length, Random& random) {
  const double ramp = 200.0 * static_cast<double>(i) / static_cast<double>(length) - 100;
  switch (pattern) {
    case Pattern::kAscending:
      return ramp;
    case Pattern::kDescending:
      return -ramp;
    case Pattern::kConstant:
      return 3;
    case Pattern::kTies:
      return 7.3 * static_cast<double>(random.Between(-4, 3));
    case Pattern::kNarrow:
      return 1 + random.Uniform(0, 1) / 1024;
    case Pattern::kPeriodic:
      return static_cast<double>(i % 64) + random.Uniform(0, 1);
    case Pattern::kMasked:
      return random.Between(0, 999) == 0 ? random.Uniform(-9, 9) : -kInf;
    case Pattern::kSpecial: {
      const double specials[] = {kNan, -kNan, kInf, -kInf, 1e-40, -1e-40, 1e-320, 1e30};
      const std::int64_t draw = random.Between(0, 8 + length / 4);
      return draw < 8 ? specials[draw] : (draw % 2 == 0 ? 0.0 : -0.0);
    }
    case Pattern::kClustered:
      return i / 16 % 37 == 0 ? 1e20 + random.Uniform(0, 1e15) : random.Uniform(-1e-20, 1e-20);
    default:
      return random.Uniform(-130, 130);
  }
}

// Each row has the next pattern.
inline std::vector<double> patterned_rows(const Rows& rows, std::uint64_t seed) {
  const auto length = static_cast<std::int64_t>(rows.steps.size());
  std::vector<double> numbers(rows.starts.size() * length);
  Random random{seed};
  for (const std::int64_t start : rows.starts) {
    const auto pattern = static_cast<Pattern>(seed++ % static_cast<int>(Pattern::kCount));
    for (std::int64_t i = 0; i < length; ++i) {
      numbers[start + rows.steps[i]] = pattern_value(pattern, i, length, random);
    }
  }
  return numbers;
}

}  // namespace wavekit_test
