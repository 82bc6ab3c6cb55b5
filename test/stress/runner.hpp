// Runs lists of cases on many threads.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "stress/stage.hpp"

namespace wavekit_test::stress {

// A case that is yet to be drawn.
struct Recipe {
  std::uint64_t seed;
  Scenario scenario = {};

  const Operation& Of() const { return operations()[seed % operations().size()]; }
};

// WAVEKIT_SEEDS is one seed, or a range such as 0-99999. Without it, these are the first `count`.
inline std::vector<Recipe> seeded_cases(std::uint64_t count) {
  unsigned long long first = 0;
  unsigned long long last = count - 1;
  if (const char* text = std::getenv("WAVEKIT_SEEDS")) {
    std::istringstream in{text};
    char dash = '-';
    last = (in >> first, first);
    if (in && !in.eof()) in >> dash >> last;
    require(!in.fail() && in.eof() && dash == '-' && first <= last && last - first < 10'000'000,
            std::string("WAVEKIT_SEEDS is '") + text +
                "': give one seed, or a range of up to 10 million, such as 0-99999");
  }
  std::vector<Recipe> recipes;
  for (std::uint64_t i = 0; i <= last - first; ++i) recipes.push_back({first + i});
  return recipes;
}

inline std::string description_of(const Recipe& recipe, const Case& c) {
  std::ostringstream out;
  // A seed alone doesn't give a scenario's case: that is repeated by running its test again.
  out << (recipe.scenario.lengths.empty() ? "seed " : "case ") << recipe.seed << ": "
      << recipe.Of().name << " of" << recipe.Of().types << c.Notes();
  for (const Operand& operand : c.operands) {
    out << "\n  " << operand.name << ": " << operand.layout.placement;
  }
  return out.str();
}

inline int many_threads() {
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 8, 16);
}

// Each thread has a stream of its own. They stop after a few wrong results, or at the first Error.
// A fault on the device fails every case in hand: of those, the guilty one fails when run alone.
inline void run_all(const std::vector<Recipe>& recipes, Manner manner,
                    int thread_count = many_threads()) {
  std::atomic<std::size_t> next = 0;
  std::atomic<int> failures = 0;
  std::atomic<bool> stop = false;
  const auto work = [&] {
    Worker worker;
    for (std::size_t i = next++; i < recipes.size() && !stop; i = next++) {
      Case c{recipes[i].seed, recipes[i].scenario};
#if defined(WAVEKIT_EMULATE)
      wk::emulator::settings().shuffle_seed = recipes[i].seed;
#endif
      try {
        recipes[i].Of().draw(c);
        Stage stage{worker, c};
        manner(stage);
      } catch (const std::exception& error) {
        if (++failures >= 30 || dynamic_cast<const wk::Error*>(&error) != nullptr) stop = true;
        ADD_FAILURE() << error.what() << "\n" << description_of(recipes[i], c);
      }
    }
  };
  std::vector<std::thread> threads;
  for (int i = 1; i < thread_count; ++i) threads.emplace_back(work);
  work();
  for (std::thread& thread : threads) thread.join();
  std::printf("%zu cases, %d failed\n", std::min(next.load(), recipes.size()), failures.load());
}

}  // namespace wavekit_test::stress
