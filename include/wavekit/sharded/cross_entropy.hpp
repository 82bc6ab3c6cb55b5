// Cross-entropy over sharded classes. Only the merge learns how many classes there are, so the
// operation is set up for kLongestAxis of them, and the merge corrects what depends on that.
#pragma once

#include <cstdint>

#include "wavekit/sharded/exchange.hpp"
#include "wavekit/sharded/row_map.hpp"
#include "wavekit/sharded/row_statistics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::sharding {

template <class T>
struct CrossEntropyPartial {
  CrossEntropyStatistic<T> statistic;
  T holders;  // the shards that hold the label's class
};

// Unsigned, since a label may be any integer.
WAVEKIT_DEVICE long_index_t position_in_shard(long_index_t label, long_index_t offset) {
  return static_cast<long_index_t>(static_cast<std::uint64_t>(label) - offset);
}

template <class Op>
struct CrossEntropyOfShard : Op {
  using T = Op::Real;

  WAVEKIT_DEVICE Op::Row Begin(const Offsets<4>& offsets) const {
    return {position_in_shard(Op::Begin(offsets).marked, offset)};
  }

  WAVEKIT_DEVICE void Report(Op::Row row, Op::Statistic statistic,
                             const Offsets<4>& offsets) const {
    const bool holds = 0 <= row.marked && row.marked < classes;
    message[offsets[3]] = {statistic, static_cast<T>(holds)};
  }

  long_index_t offset;
  long_index_t classes;
  CrossEntropyPartial<T>* message;
};

// The Merger and the Mapper.
template <class Op>
struct CrossEntropyOfWhole {
  using Real = Op::Real;
  using Partial = CrossEntropyPartial<Real>;

  struct alignas(16) Factors {
    Op::Factors of_row;
    long_index_t labelled_position;
    Real even_target;  // what smoothing gives each class, times grad_scale
  };

  WAVEKIT_DEVICE static Partial Empty() { return {Op::Empty(), 0}; }

  WAVEKIT_DEVICE void Merge(Partial& total, Partial part) const {
    op.Merge(total.statistic, part.statistic);
    total.holders += part.holders;
  }

  template <int N>
  WAVEKIT_DEVICE Vector<Real, N> Map(const Factors& own, Vector<Real, N> logits,
                                     long_index_t position) const {
    const std::uint64_t distance = static_cast<std::uint64_t>(own.labelled_position) - position;
    const int labelled = distance < N ? static_cast<int>(distance) : -1;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      const Real gradient = op.Map(own.of_row, {logits[i]});
      logits(i) =
          ieee::subtract(i == labelled ? op.MarkedResult(own.of_row) : gradient, own.even_target);
    }
    return logits;
  }

  Op op;
};

template <class Op>
struct CrossEntropyFinisher {
  using Real = Op::Real;

  WAVEKIT_DEVICE void operator()(long_index_t number, const Offsets<3>& addresses,
                                 CrossEntropyPartial<Real> total) const {
    const Offsets<4> offsets{0, 0, addresses[1], addresses[2]};
    const typename Op::Row row = op.Begin(offsets);
    // The count of classes is only ever a divisor, so it may be rounded.
    const Real classes = ieee::multiply(total.statistic.share, static_cast<Real>(kLongestAxis));
    total.statistic.mean_distance =
        ieee::divide(total.statistic.mean_distance, total.statistic.share);
    if (total.holders != 1) total.statistic.sum = NumericLimits<Real>::QuietNaN();
    op.Report(row, total.statistic, offsets);
    if (factors == nullptr) return;
    const Real even_target = ieee::divide(ieee::multiply(op.grad_scale, op.smoothing), classes);
    factors[number] = {op.Finish(row, total.statistic), position_in_shard(row.marked, offset),
                       row.marked == op.ignore_index ? 0 : even_target};
  }

  Op op;
  long_index_t offset;
  CrossEntropyOfWhole<Op>::Factors* factors;  // null if only the loss is wanted
};

// `dlogits` is one output or none.
template <class Policy, long_index_t StaticLength, Source Logits, Source Labels, Sink Losses,
          Sink... Gradients>
void run_cross_entropy(Context& ctx, sharded::Communicator& comm,
                       const CrossEntropyOptions& options, const Input<Logits>& logits,
                       long_index_t offset, const Input<Labels>& labels, const Output<Losses>& loss,
                       const Output<Gradients>&... dlogits) {
  const TensorInfo* const gradients[] = {&dlogits..., nullptr};
  check_offset(kCrossEntropy, offset);
  const auto [axis, label_layout, loss_layout] =
      check_cross_entropy(logits, labels, loss, gradients[0], options);
  require_reachable(ctx, kCrossEntropy, logits, labels, loss, dlogits...);
  const RowNumbers rows{logits.layout, axis};
  if (rows.Count() == 0) return comm.SkipAllGather();

  using Real = std::common_type_t<
      row_engine::real_of_t<typename Logits::value_type, typename Losses::stored_type>,
      row_engine::real_of_t<typename Gradients::stored_type>...>;
  using Op = CrossEntropy<Real, Labels, Losses>;
  using Whole = CrossEntropyOfWhole<Op>;
  Op op = make_cross_entropy<Real>(labels.source, loss.sink, kLongestAxis, options);
  // The merge alone spreads the smoothing over the classes.
  op.scaled_other_target = 0;
  op.scaled_label_target = narrowed<Real>(options.grad_scale * (1 - options.label_smoothing));
  const Exchange exchange{ctx, comm, rows.Count() * sizeof(typename Whole::Partial),
                          sizeof...(Gradients) * rows.Count() * sizeof(typename Whole::Factors)};
  const CrossEntropyOfShard<Op> of_shard{op, offset, length_on(logits.layout, axis),
                                         exchange.Message<typename Whole::Partial>()};
  gather_statistics<Policy, StaticLength>(ctx, of_shard, logits, axis, label_layout,
                                          rows.AsLayout());
  auto* factors = sizeof...(Gradients) > 0 ? exchange.Merged<typename Whole::Factors>() : nullptr;
  exchange.GatherAndMerge(Whole{op}, CrossEntropyFinisher<Op>{op, offset, factors},
                          rows.MapTo(label_layout, loss_layout));
  if constexpr (sizeof...(Gradients) > 0) {
    map_rows(ctx, Whole{op}, factors, axis, logits, dlogits.layout..., dlogits.sink...);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::sharding
