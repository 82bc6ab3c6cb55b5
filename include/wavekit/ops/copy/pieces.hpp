// Moves a whole into its pieces, or the pieces into their whole.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "wavekit/engine/accumulating_sink.hpp"
#include "wavekit/ops/copy/narrow_kernel.hpp"
#include "wavekit/ops/copy/piece_list.hpp"
#include "wavekit/ops/copy/piece_overlap.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The pieces are all reached through the first one's source or sink.
template <int WholeSide, Source X, Sink Y>
void launch_pieces(Context& ctx, const PieceProblem& problem, const X& x, const Y& y,
                   const CopyTuning& tuning) {
  if constexpr (kMovesAsWords<X, Y>) {
    launch_pieces<WholeSide>(ctx, problem, as_words(x), as_words(y), tuning);
  } else {
    using Kernel = std::conditional_t<WholeSide == kSink, NarrowConcatKernel, NarrowSplitKernel>;
    const NarrowPlan plan =
        plan_narrow_pieces(problem, ends_of(x, y), WholeSide, ctx.Device(), tuning);
    if (plan.threads > 0) {
      launch(ctx, Kernel{},
             {.grid = plan.tile_count,
              .block = plan.threads,
              .shared_bytes = plan.shared_bytes,
              .early_start = true},
             plan, x, y);
      return;
    }
    for (std::size_t first = 0; first < problem.pieces.size(); first += kPiecesPerLaunch) {
      const PieceRows<WholeSide> rows(problem, first, {{y.Origin(), x.Origin()}}, kMapWidth<Y, X>);
      launch_map(ctx, rows, Unchanged{}, y, x);
    }
  }
}

// `source_of(i)` and `sink_of(i)` are the two ends of piece i's copy.
template <int WholeSide, class SourceOf, class SinkOf>
void move_pieces(Context& ctx, const Layout& whole, const PieceInfos& pieces, Axis axis,
                 SourceOf source_of, SinkOf sink_of, const CopyTuning& tuning) {
  if (whole.ElementCount() == 0) return;
  using X = decltype(source_of(0));
  using Y = decltype(sink_of(0));
  using PieceEnd = std::conditional_t<WholeSide == kSink, X, Y>;
  const auto has_elements = [&](const TensorInfo* p) { return p->layout.lengths[axis.index] > 0; };
  if constexpr (PieceEnd::kIsDirect && !PieceEnd::kIsTransformed) {
    PieceInfos present = pieces;
    std::erase_if(present, [&](const TensorInfo* piece) { return !has_elements(piece); });
    const int words = kMovesAsWords<X, Y> ? kWordsIn<typename X::stored_type> : 1;
    const PieceProblem problem = make_piece_problem(whole, present, axis, words);
    if (problem.pieces.size() > 1) {
      const std::size_t first =
          std::find_if(pieces.begin(), pieces.end(), has_elements) - pieces.begin();
      launch_pieces<WholeSide>(ctx, problem, source_of(first), sink_of(first), tuning);
      return;
    }
  }
  long_index_t begin = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (!has_elements(pieces[i])) continue;
    copy_elements(ctx, make_piece_copy(whole, pieces[i]->layout, axis, begin, WholeSide),
                  source_of(i), sink_of(i), tuning);
    begin += pieces[i]->layout.lengths[axis.index];
  }
}

struct PieceCall {
  const char* operation;
  const char* whole_name;
  const char* piece_name;
  long_index_t axis;
  CopyTuning tuning;
};

// A gradient passes its options, and a forward call nothing.
template <Sink Y, class... Options>
auto sink_for_call(const Y& sink, const Options&... options) {
  if constexpr (sizeof...(Options) > 0) {
    return make_accumulating_sink(sink, options.accumulate...);
  } else {
    return sink;
  }
}

template <class Whole, class Pieces, class... Options>
void split_whole(Context& ctx, const PieceCall& call, const Whole& whole, Pieces& pieces,
                 const Options&... options) {
  const auto list = make_piece_list(
      call.operation, call.piece_name, pieces,
      [&](const char* name, auto& piece) { return make_output(call.operation, name, piece); });
  using Stored = decltype(list.operands[0].sink)::stored_type;
  const auto input = make_input<copy_value_t<Whole, TensorView<Stored, Layout>>>(
      call.operation, call.whole_name, whole);
  const PieceInfos infos = list.Infos();
  const Axis axis = check_piece_shapes(call.operation, input, infos, call.axis);
  for (const TensorInfo* piece : infos) require_disjoint(call.operation, *piece, input);
  require_disjoint_pieces(call.operation, infos);
  require_reachable(ctx, call.operation, input);
  for (const TensorInfo* piece : infos) require_reachable(ctx, call.operation, *piece);
  move_pieces<kSource>(
      ctx, input.layout, infos, axis, [&](std::size_t /*i*/) { return input.source; },
      [&](std::size_t i) { return sink_for_call(list.operands[i].sink, options...); }, call.tuning);
}

template <class Pieces, class Whole, class... Options>
void concat_pieces(Context& ctx, const PieceCall& call, Pieces& pieces, Whole& whole,
                   const Options&... options) {
  const auto list = make_piece_list(
      call.operation, call.piece_name, pieces, [&]<class T>(const char* name, const T& piece) {
        return make_input<copy_value_t<T, Whole>>(call.operation, name, piece);
      });
  const auto output = make_output(call.operation, call.whole_name, whole);
  const PieceInfos infos = list.Infos();
  const Axis axis = check_piece_shapes(call.operation, output, infos, call.axis);
  for (const TensorInfo* piece : infos) require_disjoint(call.operation, output, *piece);
  for (const TensorInfo* piece : infos) require_reachable(ctx, call.operation, *piece);
  require_reachable(ctx, call.operation, output);
  move_pieces<kSink>(
      ctx, output.layout, infos, axis, [&](std::size_t i) { return list.operands[i].source; },
      [&](std::size_t /*i*/) { return sink_for_call(output.sink, options...); }, call.tuning);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
