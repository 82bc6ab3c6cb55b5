// The kinds of input that other libraries have got wrong. Each goes to every operation.
#pragma once

#include <map>

#include "stress/runner.hpp"

namespace wavekit_test::stress {

inline auto all_of(double value) {
  return [value](std::int64_t /*i*/, std::int64_t /*length*/) { return value; };
}

inline std::vector<Scenario> short_pitfalls() {
  std::vector<Scenario> scenarios{
      // Strides that are easy to ignore.
      {.lengths = {2, 4, 2, 2}, .axis = 1, .strides = {32, 4, 2, 1}},
      {.lengths = {4, 6}, .strides = {-1, 4}},
      {.lengths = {5, 12}, .strides = {0, 1}},
      {.lengths = {5, 12}, .strides = {1, 0}},
      // No two axes alike.
      {.lengths = {2, 3, 5}, .axis = 1},
      // Values that an identity or a sentinel might equal.
      {.lengths = {10}, .row = all_of(kInf)},
      {.lengths = {5}, .k = 3, .row = [](auto i, auto) { return i == 0 ? 0.5 : -kInf; }},
      {.lengths = {64}, .k = 8, .row = all_of(kNan)},
      // k at its ends, empty tensors, and many uneven pieces.
      {.lengths = {3, 70}, .k = 0},
      {.lengths = {3, 70}, .k = 70},
      {.lengths = {0, 2}},
      {.lengths = {2, 0}},
      {.lengths = {3, 100}, .pieces = 40},
      // Squares and sums that leave the range of float.
      {.lengths = {2}, .row = all_of(1e20)},
      {.lengths = {2}, .row = all_of(1e-30)},
      {.lengths = {3}, .row = all_of(3e38)},
  };
  for (int tensor = 0; tensor < 4; ++tensor) {
    for (const std::int64_t length : {1999, 512}) {
      scenarios.push_back({.lengths = {2, length}, .plain = true, .misaligned = tensor});
    }
  }
  return scenarios;
}

inline std::vector<Scenario> long_pitfalls() {
  const auto masked = [](auto i, auto length) { return i + 1 < length ? -kInf : -5; };
  const auto close = [](auto i, auto length) { return 1 + 0x1p-23 * (i * 40503 % length); };
  return {
      {.lengths = {131072}, .row = masked},
      // Distinct values that share their high bits, and equal ones.
      {.lengths = {262144}, .k = 2048, .row = close},
      {.lengths = {65536}, .k = 2048, .row = all_of(3)},
      // Too many terms for a narrow accumulator.
      {.lengths = {100000}, .row = all_of(1)},
      // Too many rows for a grid's second axis.
      {.lengths = {65537, 2, 1}, .axis = 1},
  };
}

// Each scenario comes first as it is, and then with any layouts, tuning and device.
inline std::vector<Recipe> pitfalls() {
  std::vector<Recipe> recipes;
  const auto add = [&](const std::vector<Scenario>& scenarios, std::size_t times) {
    for (const Scenario& scenario : scenarios) {
      for (std::size_t i = 0; i < times * operations().size(); ++i) {
        recipes.push_back({recipes.size(), scenario});
        recipes.back().scenario.plain |= i < operations().size();
      }
    }
  };
  add(long_pitfalls(), kOnGpu ? 2 : 0);
  add(short_pitfalls(), kOnGpu ? 4 : 1);
  return recipes;
}

// Every operation at every length of row, with its types taking turns.
inline std::vector<Recipe> every_length_up_to(std::int64_t longest) {
  std::map<std::string, std::vector<std::uint64_t>> by_name;
  for (std::size_t i = 0; i < operations().size(); ++i) by_name[operations()[i].name].push_back(i);
  std::vector<Recipe> recipes;
  for (std::int64_t length = 1; length <= longest; ++length) {
    for (const auto& [name, types] : by_name) {
      // A step of one type in 17 lengths keeps a type from meeting only even ones.
      const std::uint64_t seed = types[length / 17 % types.size()] + length * operations().size();
      recipes.push_back({seed, {.lengths = {2, length}, .plain = true}});
    }
  }
  return recipes;
}

// The lengths on both sides of each change of kernel, which dry runs find by bisection.
inline std::vector<Recipe> plan_boundaries_up_to(std::int64_t most_elements) {
  Worker worker;
  std::vector<Recipe> recipes;
  for (std::uint64_t seed = 0; seed < operations().size(); ++seed) {
    for (const int rows : {1, 3, 200, -3, -64}) {
      // A negative count stands for columns.
      const auto of_length = [&](std::int64_t length) {
        const Extents lengths = rows > 0 ? Extents{rows, length} : Extents{length, -rows};
        return Recipe{seed, {.lengths = lengths, .axis = rows > 0, .k = 4, .plain = true}};
      };
      const auto kernels_for = [&](std::int64_t length) {
        const Recipe recipe = of_length(length);
        Case c{seed, recipe.scenario};
        recipe.Of().draw(c);
        std::vector<std::pair<const void*, unsigned>> kernels;
        for (const wk::PlannedLaunch& launch : worker.Plan(c).launches) {
          kernels.emplace_back(launch.entry, launch.cluster);
        }
        return kernels;
      };
      // Odd and aligned lengths have plans of their own, so each kind is searched apart.
      for (const std::int64_t odd : {0, 1}) {
        const std::int64_t grain = odd == 1 ? 2 : 16;
        const auto length_at = [&](std::int64_t step) { return grain * step + odd; };
        for (std::int64_t from = 1; 2 * grain * from * std::abs(rows) <= most_elements; from *= 2) {
          std::int64_t low = from;
          std::int64_t high = 2 * from;
          const auto kernels = kernels_for(length_at(low));
          if (kernels == kernels_for(length_at(high))) continue;
          while (high - low > 1) {
            const std::int64_t middle = (low + high) / 2;
            (kernels_for(length_at(middle)) == kernels ? low : high) = middle;
          }
          const std::int64_t last = length_at(low);
          for (const std::int64_t length : {last - 1, last, last + 1, last + grain}) {
            recipes.push_back(of_length(length));
          }
        }
      }
    }
  }
  return recipes;
}

}  // namespace wavekit_test::stress
