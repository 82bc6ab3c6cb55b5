// Seeded random cases of every operation. docs/testing.md has the commands for longer runs.
#include "stress/manners.hpp"
#include "stress/pitfalls.hpp"
#include "stress/variants.hpp"

namespace wavekit_test::stress {
namespace {

const std::vector<Recipe>& every_variant() {
  static const std::vector<Recipe> kVariants = variants([](const Operation&) { return true; });
  return kVariants;
}

TEST(Stress, RandomCases) { run_all(seeded_cases(kOnGpu ? 10000 : 1000), twice); }
TEST(Stress, GraphsReplay) { run_all(every_variant(), in_a_graph); }
TEST(Stress, CallsWaitForASlowProducer) { run_all(every_variant(), after_a_slow_producer); }
TEST(Stress, AllocationsFailInTurn) { run_all(every_variant(), with_a_failing_allocator); }
TEST(Stress, OverlapsAreRefused) { run_all(every_variant(), with_overlapping_tensors); }
TEST(Stress, Pitfalls) { run_all(pitfalls(), twice); }
TEST(Stress, EveryLength) { run_all(every_length_up_to(kOnGpu ? 4100 : 20), once); }
TEST(Stress, PlanBoundaries) { run_all(plan_boundaries_up_to(kOnGpu ? 1 << 19 : 64), once); }

// In parts, which sanitize.py runs side by side.
constexpr int kParts = kOnGpu ? 4 : 1;

class ExactAllocations : public testing::TestWithParam<int> {};

TEST_P(ExactAllocations, SufficeForEveryVariant) {
  const auto is_in_part = [](const Operation& operation) {
    return (&operation - operations().data()) % kParts == GetParam();
  };
  run_all(variants(is_in_part), in_exact_allocations, 1);
}

INSTANTIATE_TEST_SUITE_P(Stress, ExactAllocations, testing::Range(0, kParts));

}  // namespace
}  // namespace wavekit_test::stress
