// Training metrics, accumulated on the device. See docs/frameworks.md.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <cstdint>
#include <type_traits>

#include "wavekit/ops/metrics/fold.hpp"
#include "wavekit/ops/metrics/terms.hpp"
#include "wavekit/ops/softmax/cross_entropy_call.hpp"
#include "wavekit/problem/row_layouts.hpp"
#include "wavekit/problem/row_problem.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/softmax_topk.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct ClassificationOptions {
  AnyInteger axis = -1;
  AnyInteger ignore_index = -100;  // a row with this label is no sample
};

// All its calls but Read are asynchronous on the context, which must outlive it, and can be
// captured in a graph.
class MetricsAccumulator {
 public:
  explicit MetricsAccumulator(Context& ctx) : ctx_(ctx), totals_(ctx) { Reset(); }

  // Adds to `samples`, `correct` and `cross_entropy`, from one read of the logits. `labels` has
  // their shape without the axis. The prediction is the first of a row's greatest logits.
  template <Tensor Logits, Tensor Labels>
  void AddClassification(const Logits& logits, const Labels& labels,
                         const ClassificationOptions& options = {}) {
    using namespace detail;
    constexpr const char* kName = "AddClassification";
    const auto scores = make_input(kName, "logits", logits);
    const auto truth = make_input(kName, "labels", labels);
    using Real = compute_type_t<typename decltype(scores.source)::value_type>;
    static_assert(std::is_integral_v<typename decltype(truth.source)::value_type>,
                  "The labels of AddClassification are integers.");
    const Axis axis = resolve_axis(kName, "axis", options.axis, scores.layout.rank);
    const Layout label_layout = per_row_layout(kName, truth, scores, axis);
    require_reachable(ctx_, kName, scores, truth);
    const long_index_t rows = truth.layout.ElementCount();
    if (rows == 0) return;
    if (scores.layout.ElementCount() == 0)
      fail(kName, "logits has no classes on axis ", axis.index);

    const Layout best = one_per_row(scores.layout, axis);
    const Scratch memory = ctx_.ScratchForCall(rows * (sizeof(std::int64_t) + sizeof(Real)));
    auto* classes = memory.At<std::int64_t>();
    auto* log_probabilities = memory.At<Real>(rows * sizeof(std::int64_t));
    softmax_topk(ctx_, logits, make_tensor_view(log_probabilities, best),
                 make_tensor_view(classes, best), {.axis = axis.index, .log = true});

    const RowProblem<3> problem =
        make_row_problem({&scores.layout, &label_layout, &best}, axis, RowOrder::kRowMajor);
    const ClassificationTerm<decltype(scores.source), decltype(truth.source), Real> term{
        scores.source,
        truth.source,
        classes,
        log_probabilities,
        problem.RowLength(),
        problem.along.Innermost().strides[0],
        options.ignore_index,
        IndexMap<3>{problem.across}};
    fold_metrics(ctx_, term, rows, 0, totals_.Data());
  }

  // Adds to `squared_error` and `absolute_error` for every element, and the length of axis 0 to
  // `samples`.
  template <Tensor Predictions, Tensor Targets>
  void AddRegression(const Predictions& predictions, const Targets& targets) {
    using namespace detail;
    constexpr const char* kName = "AddRegression";
    const auto got = make_input(kName, "predictions", predictions);
    const auto wanted = make_input(kName, "targets", targets);
    require_same_shape(kName, wanted, got);
    require_reachable(ctx_, kName, got, wanted);
    const long_index_t count = got.layout.ElementCount();
    RegressionTerm<decltype(got.source), decltype(wanted.source)> term{
        got.source, wanted.source, {}};
    if (count > 0) {
      term.elements =
          IndexMap<2>{make_row_problem({&got.layout, &wanted.layout}, {}, RowOrder::kAny).across};
    }
    fold_metrics(ctx_, term, count, got.layout.rank > 0 ? got.layout.lengths[0] : 1,
                 totals_.Data());
  }

  void Reset() { ctx_.FillBytes(totals_.Data(), 0, sizeof(Metrics)); }

  // Waits for the calls so far.
  Metrics Read() const { return totals_.ToVector()[0]; }

 private:
  Context& ctx_;
  DeviceTensor<Metrics, 0> totals_;
};

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
