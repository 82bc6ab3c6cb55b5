#include <set>
#include <utility>

#include "ops/softmax/trial.hpp"

namespace wavekit_test {
namespace {

using engine::Regime;

constexpr wk::DeviceProperties kHopper{.multiprocessors = 132,
                                       .shared_bytes_per_block = 227 * 1024,
                                       .shared_bytes_per_multiprocessor = 228 * 1024,
                                       .max_cluster_size = 16};
constexpr wk::DeviceProperties kInstinct{.wave_size = 64, .multiprocessors = 304};

constexpr engine::Traits traits_of(int bytes) {
  return {.width = 16 / bytes,
          .widest = 16 / bytes,
          .inputs = 1,
          .register_bytes = bytes,
          .staged_input_bytes = bytes,
          .staged_bytes = bytes,
          .first_bytes = bytes,
          .in_place = false};
}

engine::Plan plan_of(const Trial& trial, int bytes, const wk::DeviceProperties& device = kHopper) {
  const auto layout = [&](const Placement& placement) {
    const Extents strides =
        placement.strides.empty() ? packed_strides(trial.lengths) : placement.strides;
    return wk::make_tensor_view(static_cast<float*>(nullptr), trial.lengths, strides)
        .GetDescriptor();
  };
  const wk::Layout x = layout(trial.At());
  const wk::Layout y = layout(trial.At(trial.output));
  const auto problem = wk::detail::make_row_problem(
      {&x, &y}, wk::detail::resolve_axes("test", trial.axes, x.rank), wk::detail::RowOrder::kAny);
  const auto origins =
      wk::make_array<std::uint32_t>(trial.At().misalignment, trial.At(trial.output).misalignment);
  const engine::Analysis analysis = engine::analyze(problem, origins, 16 / bytes, 4);
  const engine::Tuning tuning = trial.tuning.value_or(kNeverSmall);
  return engine::make_plan(engine::best_regime(analysis, traits_of(bytes), tuning), analysis,
                           traits_of(bytes), device, tuning);
}

bool reads_once(const engine::RegisterPlan& plan) {
  return plan.splits == 1 && plan.iterations <= (plan.spills ? 2 : 1);
}

TEST(SoftmaxPlan, EachLayoutGetsItsKernel) {
  EXPECT_EQ(plan_of({{1 << 20, 8}}, 4).regime, Regime::kShortRows);
  EXPECT_EQ(plan_of({{1 << 20, 77}}, 2).regime, Regime::kStaged);
  EXPECT_EQ(plan_of({{2048, 50257}}, 2).regime, Regime::kRows);
  EXPECT_EQ(plan_of({{16, 21, 512, 512}, {1}}, 4).regime, Regime::kColumns);
  EXPECT_EQ(plan_of({{16, 150, 513}, {1}}, 2).regime, Regime::kRaggedColumns);
  EXPECT_EQ(plan_of({{16, 150, 513}, {1}}, 4, kInstinct).regime, Regime::kScalars);
  EXPECT_EQ(plan_of({{2, 8, 16, 100001}, {0, 2}}, 2).regime, Regime::kStaged);
  EXPECT_EQ(plan_of({{16, 100, 512}, {0, 2}}, 2).regime, Regime::kSegments);
  EXPECT_EQ(plan_of({{100, 5000}, {1}, {{10000, 2}}}, 2).regime, Regime::kScalars);
}

TEST(SoftmaxPlan, RowsThatFitOnChipAreReadOnce) {
  EXPECT_TRUE(reads_once(plan_of({{512, 1 << 19}}, 4).registers));
  EXPECT_TRUE(reads_once(plan_of({{8192, 4096}, {0}}, 4).registers));
  EXPECT_TRUE(reads_once(plan_of({{2048, 50257}}, 2, kInstinct).registers));
  wk::DeviceProperties without_clusters = kHopper;
  without_clusters.max_cluster_size = 1;
  EXPECT_TRUE(reads_once(plan_of({{2048, 128256}}, 2, without_clusters).registers));
}

TEST(SoftmaxPlan, AFewLongRowsFillTheDevice) {
  const engine::RegisterPlan plan = plan_of({{2, 1 << 22}}, 4, kInstinct).registers;
  EXPECT_GE(2 * plan.BlocksPerTile(), kInstinct.multiprocessors);
}

// Float logits with a double loss have wide vectors and the largest statistics.
TEST(SoftmaxPlan, ColumnsOfMixedTypesFitInSharedMemory) {
  namespace detail = wk::detail;
  using enum detail::Role;
  using Op = detail::CrossEntropy<double>;
  using Tensors = detail::RowTensors<double, detail::WithRole<kInput, detail::DirectSource<float>>,
                                     detail::WithRole<kRowInput, detail::DirectSource<int>>,
                                     detail::WithRole<kRowOutput, detail::DirectSink<double>>,
                                     detail::WithRole<kOutput, detail::DirectSink<float>>>;
  constexpr engine::Traits kTraits = engine::traits_of<Op, Tensors>();
  constexpr engine::RegisterTile kTile = kTraits.TileOf(Regime::kColumns);
  for (std::int64_t length = 200; length < 3000; length += 7) {
    const engine::Analysis columns{.rows = 64,
                                   .length = length,
                                   .lengths = {length},
                                   .neighbours = 64,
                                   .aligned_columns = true,
                                   .step = 64};
    ASSERT_EQ(engine::best_regime(columns, kTraits, kNeverSmall), Regime::kColumns);
    const engine::Plan plan =
        engine::make_plan(Regime::kColumns, columns, kTraits, kInstinct, kNeverSmall);
    ASSERT_LE((engine::TableMerge<Op, kTile.across>::SharedBytes(plan.registers, kTile)), 65536)
        << length;
  }
}

TEST(SoftmaxPlan, TheTestedLayoutsReachEveryVariant) {
  std::set<std::string> reached;
  for (Trial trial : assorted_layouts()) {
    for (const auto& tuning : {std::optional{kCramped}, std::optional<engine::Tuning>{}}) {
      trial.tuning = tuning;
      for (const auto& [largest_cluster, bytes] : {std::pair{1, 2}, {1, 4}, {16, 2}, {16, 4}}) {
        wk::DeviceProperties device = kHopper;
        device.multiprocessors = 5;
        device.max_cluster_size = largest_cluster;
        const engine::Plan plan = plan_of(trial, bytes, device);
        const auto& [regime, held, staged] = plan;
        const auto reach = [&](const char* way) {
          reached.insert(std::to_string(static_cast<int>(plan.regime)) + way);
        };
        reach(held.splits > 1 ? "splits" : held.cluster > 1 ? "cluster" : "block");
        if (held.iterations > 1) reach(held.iterations > 2 ? "second read" : "spilling");
        if (!staged.slabs) reach(staged.along_segments ? "segments" : "ranges");
      }
    }
  }
  // Five kernels in three ways, two in one, and the four special ways.
  EXPECT_EQ(reached.size(), 5U * 3 + 2 + 4) << testing::PrintToString(reached);
}

}  // namespace
}  // namespace wavekit_test
