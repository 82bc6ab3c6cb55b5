// Chooses, by dry runs, a few cases that between them launch every kernel.
#pragma once

#include <map>
#include <set>

#include "stress/runner.hpp"

namespace wavekit_test::stress {

// Roughly what a case costs the emulator or a sanitizer, where an idle thread takes time too.
inline std::int64_t work_in(const Case& c, const wk::CallPlan& plan) {
  std::int64_t work = c.Elements();
  for (const wk::PlannedLaunch& launch : plan.launches)
    work += std::int64_t{launch.grid} * launch.block;
  return work;
}

// What tells one launch of an operation from another. On a GPU: the kernel's instance, and roughly
// the sizes of the block and the cluster. The emulator has time only for the kind of kernel.
inline std::string variant_of(const Operation& operation, const wk::CallPlan& plan,
                              const wk::PlannedLaunch& launch) {
  std::ostringstream key;
  key << operation.name << launch.kernel << (plan.scratch_bytes > 0);
  if (kOnGpu) key << launch.entry << (launch.cluster > 1) << (launch.block > 128);
  return key.str();
}

// For each variant, the case that launches it with nearest to a moderate amount of work.
inline std::vector<Recipe> variants(const std::function<bool(const Operation&)>& wanted) {
  constexpr double kModerateWork = kOnGpu ? 10000 : 4000;
  Worker worker;
  std::map<std::string, std::pair<double, std::uint64_t>> best;
  for (const Recipe& recipe : seeded_cases(kOnGpu ? 100000 : 3000)) {
    if (!wanted(recipe.Of())) continue;
    Case c{recipe.seed, recipe.scenario};
    recipe.Of().draw(c);
    const wk::CallPlan plan = worker.Plan(c);
    const std::pair rank{std::abs(std::log(work_in(c, plan) / kModerateWork)), recipe.seed};
    for (const wk::PlannedLaunch& launch : plan.launches) {
      auto& held = best.try_emplace(variant_of(recipe.Of(), plan, launch), rank).first->second;
      held = std::min(held, rank);
    }
  }
  std::set<std::uint64_t> seeds;
  for (const auto& [variant, rank] : best) seeds.insert(rank.second);
  std::vector<Recipe> chosen;
  chosen.reserve(seeds.size());
  for (const std::uint64_t seed : seeds) chosen.push_back({seed});
  return chosen;
}

}  // namespace wavekit_test::stress
