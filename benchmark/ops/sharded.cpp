// One rank's work in a sharded call: everything but the transport. The case's shape is the shard's.
#include "wavekit/sharded.hpp"

#include <cmath>
#include <functional>

#include "harness/check.hpp"
#include "harness/fill.hpp"

namespace bench {
namespace {

using enum wk::ReduceTensorOp;
using wk::sharded::Communicator;

// The first calls each play one rank. Later ones find those messages still in scratch memory.
class Recording final : public Communicator {
 public:
  explicit Recording(std::int64_t size) : size_(static_cast<int>(size)) {}

  int Rank() const override { return 0; }
  int Size() const override { return size_; }

  void AllGather(wk::Context& ctx, const void* message, void* gathered,
                 std::size_t bytes) override {
    for (int rank = calls_++; rank < size_; ++rank) {
      wk::platform::copy_bytes(ctx.Stream(), static_cast<char*>(gathered) + rank * bytes, message,
                               bytes);
    }
  }

 private:
  int size_;
  int calls_ = 0;
};

// Ends with a call on one rank, whose result is the unsharded one and so can be checked.
template <class T>
void time_ranks(Trial& trial, const Tensor<T>& shard,
                const std::function<void(wk::Context&, Communicator&)>& call) {
  const Case& spec = trial.Spec();
  wk::Context& ctx = trial.Context();
  Recording many{spec.Integer("ranks", 8)};
  for (int rank = many.Size() - 1; rank >= 0; --rank) {
    fill(ctx, trial.Data(shard), shard.type_id, shard.lengths, spec.Axis(), spec.DataKind(), rank);
    call(ctx, many);
  }
  trial.Time([&] { call(ctx, many); });
  Recording one{1};
  call(ctx, one);
}

void run_softmax(Trial& trial) {
  const std::vector<int> axes = trial.Spec().Axes();
  with_type<wk::bhalf_t>(trial.Spec().Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(trial.Spec().Lengths());
    const auto y = trial.Output<T>(x.lengths);
    time_ranks(trial, x, [&](wk::Context& ctx, Communicator& comm) {
      wk::sharded::softmax(ctx, comm, trial.View(x), 0, trial.View(y), {.axes = axes});
    });
    check_softmax(trial, x, y, false);
  });
}

// Every label is 0.
[[maybe_unused]] void check_cross_entropy(const Trial& trial, const Operand& logits,
                                          const Operand& loss, const Operand& dlogits) {
  const std::vector<int> axes = trial.Spec().Axes();
  for (const std::int64_t row : sample_rows(logits, axes)) {
    const Slice slice = row_of(logits.lengths, axes, row);
    const std::vector<double> input = trial.Read(logits, slice);
    const std::vector<double> gradient = trial.Read(dlogits, slice);
    const long double normalizer = log_sum_exp(input);
    expect_near({"loss", row, 0}, trial.Read(loss, row_of(loss.lengths, axes, row)).front(),
                normalizer - input.front(), loss.Type(), 4e-6 * (normalizer - input.front() + 1));
    for (std::int64_t i = 0; i < std::ssize(input); ++i) {
      const long double want = std::exp(input[i] - normalizer) - (i == 0 ? 1 : 0);
      expect_near({"dlogits", row, i}, gradient[i], want, dlogits.Type(),
                  4e-6 * (i == 0 ? 1 : want));
    }
  }
}

void run_cross_entropy(Trial& trial) {
  const int axis = trial.Spec().Axis();
  with_type<wk::bhalf_t>(trial.Spec().Dtype(), [&]<class T>() {
    const auto logits = trial.Input<T>(trial.Spec().Lengths());
    const auto labels = trial.Input<std::int64_t>(with_length(logits.lengths, {axis}, 1));
    const auto loss = trial.Output<float>(labels.lengths);
    const auto dlogits = trial.Output<T>(logits.lengths);
    trial.Context().FillBytes(trial.Data(labels), 0, volume(labels.lengths) * sizeof(std::int64_t));
    time_ranks(trial, logits, [&](wk::Context& ctx, Communicator& comm) {
      wk::sharded::cross_entropy(ctx, comm, trial.View(logits), 0, trial.View(labels),
                                 trial.View(loss), trial.View(dlogits), {.axis = axis});
    });
    check_cross_entropy(trial, logits, loss, dlogits);
  });
}

template <wk::ReduceTensorOp Op>
void run_operator(Trial& trial) {
  const std::vector<int> axes = trial.Spec().Axes();
  with_type<wk::bhalf_t>(trial.Spec().Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(trial.Spec().Lengths());
    const auto y = trial.Output<T>(with_length(x.lengths, axes, 1));
    if constexpr (Op == MAX) {
      const auto indices = trial.Output<std::int64_t>(y.lengths);
      time_ranks(trial, x, [&](wk::Context& ctx, Communicator& comm) {
        wk::sharded::reduce_tensor<Op>(ctx, comm, trial.View(x), 0, trial.View(y),
                                       trial.View(indices), {.axes = axes});
      });
      check_arg_reduce(trial, x, y, indices);
    } else {
      time_ranks(trial, x, [&](wk::Context& ctx, Communicator& comm) {
        wk::sharded::reduce_tensor<Op>(ctx, comm, trial.View(x), 0, trial.View(y), {.axes = axes});
      });
      check_reduce(trial, x, y);
    }
  });
}

void run_reduce(Trial& trial) { trial.RunChoice("fn", {{"ADD", run_operator<ADD>}}); }
void run_arg_reduce(Trial& trial) { trial.RunChoice("fn", {{"MAX", run_operator<MAX>}}); }

void run_topk(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  const bool largest = spec.Integer("largest", 1) != 0;
  const bool sorted = spec.Integer("sorted", 1) != 0;
  with_type<wk::bhalf_t>(spec.Dtype(), [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto values = trial.Output<T>(with_length(x.lengths, {axis}, spec.Integer("k")));
    const auto indices = trial.Output<std::int64_t>(values.lengths);
    time_ranks(trial, x, [&](wk::Context& ctx, Communicator& comm) {
      wk::sharded::topk(ctx, comm, trial.View(x), 0, trial.View(values), trial.View(indices),
                        {.axis = axis, .largest = largest, .sorted = sorted});
    });
    check_topk(trial, x, values, indices, largest, sorted);
  });
}

const Registration kSoftmax("sharded_softmax", run_softmax);
const Registration kCrossEntropy("sharded_cross_entropy", run_cross_entropy);
const Registration kReduce("sharded_reduce", run_reduce);
const Registration kArgReduce("sharded_arg_reduce", run_arg_reduce);
const Registration kTopk("sharded_topk", run_topk);

}  // namespace
}  // namespace bench
