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

constexpr engine::Footprint footprint_of(int bytes, std::int64_t static_length = 0) {
  return {.width = 16 / bytes,
          .widest = 16 / bytes,
          .inputs = 1,
          .stored_bytes = bytes,
          .held_bytes = bytes,
          .input_bytes = bytes,
          .first_bytes = bytes,
          .real_bytes = 4,
          .statistic_bytes = 8,
          .has_mark = false,
          .is_direct = true,
          .is_plain = true,
          .static_length = static_length,
          .staged_bytes = bytes,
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
  return engine::make_plan(engine::survey(problem, origins, 16 / bytes, 4), footprint_of(bytes),
                           device, trial.tuning.value_or(engine::kTuningOf<wk::SoftmaxPolicy>));
}

bool reads_once(const engine::HeldPlan& plan) {
  return plan.parts == 1 && plan.rounds <= (plan.parks ? 2 : 1);
}

TEST(SoftmaxPlan, EachLayoutGetsItsKernel) {
  EXPECT_EQ(plan_of({{1 << 20, 8}}, 4).regime, Regime::kShortRows);
  EXPECT_EQ(plan_of({{1 << 20, 77}}, 2).regime, Regime::kStaged);
  EXPECT_EQ(plan_of({{2048, 50257}}, 2).regime, Regime::kRows);
  EXPECT_EQ(plan_of({{16, 21, 512, 512}, {1}}, 4).regime, Regime::kColumns);
  EXPECT_EQ(plan_of({{16, 150, 513}, {1}}, 2).regime, Regime::kRaggedColumns);
  EXPECT_EQ(plan_of({{16, 150, 513}, {1}}, 4).regime, Regime::kPanels);
  EXPECT_EQ(plan_of({{16, 150, 513}, {1}}, 4, kInstinct).regime, Regime::kScalars);
  EXPECT_EQ(plan_of({{100, 50001, 3}, {1}}, 2).regime, Regime::kPanels);
  EXPECT_EQ(plan_of({{2, 8, 16, 100001}, {0, 2}}, 2).regime, Regime::kStaged);
  EXPECT_EQ(plan_of({{16, 100, 512}, {0, 2}}, 2).regime, Regime::kSegments);
  EXPECT_EQ(plan_of({{100, 5000}, {1}, {{10000, 2}}}, 2).regime, Regime::kScalars);
}

TEST(SoftmaxPlan, RowsThatFitOnChipAreReadOnce) {
  EXPECT_TRUE(reads_once(plan_of({{512, 1 << 19}}, 4).held));
  EXPECT_TRUE(reads_once(plan_of({{8192, 4096}, {0}}, 4).held));
  const engine::PanelPlan panels = plan_of({{64, 10000, 32}, {1}}, 4).held;
  EXPECT_TRUE(panels.parts == 1 && panels.slots > panels.steps);
  EXPECT_TRUE(reads_once(plan_of({{2048, 50257}}, 2, kInstinct).held));
  wk::DeviceProperties without_clusters = kHopper;
  without_clusters.max_cluster_size = 1;
  EXPECT_TRUE(reads_once(plan_of({{2048, 128256}}, 2, without_clusters).held));
}

TEST(SoftmaxPlan, AFewLongRowsFillTheDevice) {
  const engine::HeldPlan plan = plan_of({{2, 1 << 22}}, 4, kInstinct).held;
  EXPECT_GE(plan.tiles * plan.BlocksPerTile(), kInstinct.multiprocessors);
}

// Float logits with a double loss have wide vectors and the largest statistics.
TEST(SoftmaxPlan, ColumnsOfMixedTypesFitInSharedMemory) {
  namespace detail = wk::detail;
  using Op = detail::CrossEntropy<double, detail::DirectSource<int>, detail::DirectSink<double>>;
  using Tensors = engine::Operands<double, detail::DirectSink<float>, detail::DirectSource<float>>;
  constexpr engine::Footprint kFootprint = engine::footprint_of<Op, Tensors>();
  constexpr engine::Holding kHolding = kFootprint.HoldingOf(Regime::kColumns);
  for (std::int64_t length = 200; length < 3000; length += 7) {
    const engine::Geometry columns{.rows = 64,
                                   .length = length,
                                   .lengths = {length},
                                   .neighbours = 64,
                                   .aligned_columns = true,
                                   .step = 64};
    const engine::Plan plan =
        engine::make_plan(columns, kFootprint, kInstinct, engine::kTuningOf<wk::SoftmaxPolicy>);
    ASSERT_EQ(plan.regime, Regime::kColumns);
    ASSERT_LE((engine::TableTeam<Op, kHolding.across>::SharedBytes(plan.held, kHolding)), 65536)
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
        reach(held.parts > 1 ? "parts" : held.cluster > 1 ? "cluster" : "block");
        if (held.rounds > 1) reach(held.rounds > 2 ? "second read" : "parking");
        if (!staged.slabs) reach(staged.along_segments ? "segments" : "ranges");
        if (held.joined) reach("joined");
        if (held.sector > 0) reach("margin");
        if (held.layers > 1) reach("layers");
        if (held.steps > held.slots) reach("second read");
      }
    }
  }
  // Six kernels in three ways, two in one, and the eight special ways.
  EXPECT_EQ(reached.size(), 6U * 3 + 2 + 8) << testing::PrintToString(reached);
}

constexpr unsigned compiled_regimes(std::int64_t static_length) {
  unsigned mask = 0;
  for (int i = 0; i <= static_cast<int>(Regime::kStaged); ++i) {
    const bool compiled =
        engine::is_compiled(static_cast<Regime>(i), footprint_of(2, static_length),
                            engine::kTuningOf<wk::SoftmaxPolicy>);
    mask |= (compiled ? 1U : 0U) << i;
  }
  return mask;
}

constexpr unsigned with_fallback(Regime regime) {
  return 1U << static_cast<int>(regime) | 1U << static_cast<int>(Regime::kScalars);
}

static_assert(compiled_regimes(64) == with_fallback(Regime::kShortRows));
static_assert(compiled_regimes(77) == with_fallback(Regime::kStaged));
static_assert(compiled_regimes(50257) == with_fallback(Regime::kRows));

}  // namespace
}  // namespace wavekit_test
