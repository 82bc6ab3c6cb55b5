// Cross-entropy over sharded classes. Only the merge learns how many classes there are, so the
// operation is set up for kLongestAxis of them, and the merge corrects what depends on that.
#pragma once

#include <cstdint>

#include "wavekit/ops/softmax/cross_entropy_call.hpp"
#include "wavekit/sharded/exchange.hpp"
#include "wavekit/sharded/row_map.hpp"
#include "wavekit/sharded/row_statistics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

template <class T>
struct CrossEntropyMessage {
  CrossEntropyState<T> state;
  T holders;  // the shards that hold the label's class
};

// Unsigned, since a label may be any integer.
WAVEKIT_DEVICE long_index_t position_in_shard(long_index_t label, long_index_t offset) {
  return static_cast<long_index_t>(static_cast<std::uint64_t>(label) - offset);
}

template <class T>
struct CrossEntropyOfShard : CrossEntropy<T> {
  template <class Label>
  WAVEKIT_DEVICE long_index_t Target(Label label) const {
    return position_in_shard(as_label(label), offset);
  }

  template <class Label>
  WAVEKIT_DEVICE void Report(CrossEntropyState<T> state, Label label,
                             CrossEntropyMessage<T>& message) const {
    message = {state, static_cast<T>(0 <= Target(label) && Target(label) < classes)};
  }

  long_index_t offset;
  long_index_t classes;
};

// Merges the ranks' messages, and maps the shard.
template <class T>
struct CrossEntropyOfWhole {
  using Real = T;
  using State = CrossEntropyMessage<T>;

  struct alignas(16) RowConstants {
    CrossEntropy<T>::RowConstants of_row;
    long_index_t labelled_position;
    Real even_target;  // what smoothing gives each class, times grad_scale
  };

  WAVEKIT_DEVICE static State Empty() { return {CrossEntropy<T>::Empty(), 0}; }

  WAVEKIT_DEVICE void Merge(State& total, State other) const {
    op.Merge(total.state, other.state);
    total.holders += other.holders;
  }

  template <int N>
  WAVEKIT_DEVICE Vector<Real, N> Map(const RowConstants& own, Vector<Real, N> logits,
                                     long_index_t position) const {
    const std::uint64_t distance = static_cast<std::uint64_t>(own.labelled_position) - position;
    const int labelled = distance < N ? static_cast<int>(distance) : -1;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      Real gradient = 0;
      op.Map(own.of_row, logits[i], 0, gradient);
      logits(i) =
          ieee::subtract(i == labelled ? op.MapTarget(own.of_row) : gradient, own.even_target);
    }
    return logits;
  }

  CrossEntropy<T> op;
};

// Writes a row's loss, and keeps what its gradient needs.
template <class Real, Source Labels, Sink Losses>
struct CrossEntropyReporter {
  WAVEKIT_DEVICE void operator()(long_index_t row, const Offsets<3>& addresses,
                                 CrossEntropyMessage<Real> total) const {
    const long_index_t label = as_label(load_one(labels, addresses[1]));
    // The count of classes is only ever a divisor, so it may be rounded.
    const Real classes = ieee::multiply(total.state.share, static_cast<Real>(kLongestAxis));
    total.state.mean_distance = ieee::divide(total.state.mean_distance, total.state.share);
    if (total.holders != 1) total.state.sum = NumericLimits<Real>::QuietNaN();
    Real loss = 0;
    op.Report(total.state, label, loss);
    store_one(losses, addresses[2], loss);
    if (constants == nullptr) return;
    const Real even_target = ieee::divide(ieee::multiply(op.grad_scale, op.smoothing), classes);
    constants[row] = {op.Finish(total.state, label), position_in_shard(label, offset),
                      label == op.ignore_index ? 0 : even_target};
  }

  CrossEntropy<Real> op;
  Labels labels;
  Losses losses;
  long_index_t offset;
  CrossEntropyOfWhole<Real>::RowConstants* constants;  // null if only the loss is wanted
};

// `dlogits` is one output or none.
template <class Policy, Source Logits, Source Labels, Sink Losses, Sink... Gradients>
void run_cross_entropy(Context& ctx, sharded::Communicator& comm,
                       const CrossEntropyOptions& options, const Input<Logits>& logits,
                       long_index_t offset, const Input<Labels>& labels, const Output<Losses>& loss,
                       const Output<Gradients>&... dlogits) {
  using Real = real_of_t<typename Logits::value_type, typename Losses::stored_type,
                         typename Gradients::stored_type...>;
  using Whole = CrossEntropyOfWhole<Real>;
  check_offset(kCrossEntropy, offset);
  const Axis axis = resolve_axis(kCrossEntropy, "axis", options.axis, logits.layout.rank);
  CrossEntropy<Real> op = make_cross_entropy<Real>(kLongestAxis, options);
  Array<Layout, 4> layouts;
  check_row_arguments(ctx, kCrossEntropy,
                      {{Role::kInput, &logits},
                       {Role::kRowInput, &labels},
                       {Role::kRowOutput, &loss},
                       {Role::kOutput, &dlogits}...},
                      axis, layouts.begin());
  const RowNumbers rows{logits.layout, axis};
  if (rows.Count() == 0) return comm.SkipAllGather();

  // The merge alone spreads the smoothing over the classes.
  op.scaled_other_target = 0;
  op.scaled_label_target = narrowed<Real>(options.grad_scale * (1 - options.label_smoothing));
  const Exchange exchange{
      ctx, comm, rows.Count() * sizeof(typename Whole::State),
      sizeof...(Gradients) * rows.Count() * sizeof(typename Whole::RowConstants)};
  report_states<Policy>(ctx, CrossEntropyOfShard<Real>{op, offset, length_on(logits.layout, axis)},
                        exchange.Message<typename Whole::State>(), logits, axis,
                        std::pair{labels.source, layouts[1]});
  auto* constants =
      sizeof...(Gradients) > 0 ? exchange.Merged<typename Whole::RowConstants>() : nullptr;
  exchange.GatherAndMerge(
      Whole{op},
      CrossEntropyReporter<Real, Labels, Losses>{op, labels.source, loss.sink, offset, constants},
      rows.MapTo(layouts[1], layouts[2]));
  if constexpr (sizeof...(Gradients) > 0)
    map_rows(ctx, Whole{op}, constants, axis, logits, dlogits.layout..., dlogits.sink...);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
