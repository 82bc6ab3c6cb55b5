// Checks that no two pieces share memory, in near-linear time.
//
// Pieces whose spans don't meet are disjoint. Slices of one buffer all span the same bytes, but
// their spans modulo one of its strides don't meet. So the pieces are split into groups by either
// test for as long as that works, and only those that stay together are compared in pairs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "wavekit/ops/copy/piece_problem.hpp"
#include "wavekit/problem/overlap.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Groups pieces whose spans meet modulo `period`, or meet outright if that is 0.
inline std::vector<PieceInfos> group_by_span(const PieceInfos& pieces, long_index_t period) {
  struct Span {
    long_index_t begin;
    long_index_t end;
    const TensorInfo* piece;
  };
  std::vector<Span> spans;
  spans.reserve(pieces.size());
  long_index_t wrapped_end = 0;
  for (const TensorInfo* piece : pieces) {
    auto [begin, size] = byte_range(*piece, period);
    if (period != 0) {
      begin = (begin % period + period) % period;
      wrapped_end = math::max(wrapped_end, begin + size - period);
    }
    spans.push_back({begin, begin + size, piece});
  }
  // Pieces that start together keep their order, for the message.
  std::ranges::sort(spans, {}, [](const Span& s) { return std::pair{s.begin, s.piece}; });
  std::vector<PieceInfos> groups;
  std::size_t wrapped_groups = 0;
  long_index_t end = INT64_MIN;
  for (const Span& span : spans) {
    if (span.begin >= end) groups.emplace_back();
    groups.back().push_back(span.piece);
    end = math::max(end, span.end);
    if (span.begin < wrapped_end) wrapped_groups = groups.size();
  }
  // A span that passes the period's end is in the last group, and goes on into the first ones.
  wrapped_groups = math::min(wrapped_groups, groups.size() - 1);
  for (std::size_t i = 0; i < wrapped_groups; ++i) {
    groups.back().insert(groups.back().end(), groups[i].begin(), groups[i].end());
  }
  groups.erase(groups.begin(), groups.begin() + static_cast<std::ptrdiff_t>(wrapped_groups));
  return groups;
}

// One group, if no test tells any of the pieces apart.
inline std::vector<PieceInfos> split_into_groups(const PieceInfos& pieces) {
  std::vector<PieceInfos> groups = group_by_span(pieces, 0);
  const TensorInfo& model = *pieces.front();
  for (int axis = 0; axis < model.memory.rank && groups.size() == 1; ++axis) {
    if (model.memory.lengths[axis] == 1) continue;
    groups = group_by_span(pieces, magnitude(model.memory.strides[axis]) * model.element_bytes);
  }
  return groups;
}

inline void require_disjoint_pieces(const char* operation, PieceInfos pieces) {
  constexpr std::size_t kFewPieces = 8;  // quicker to compare than to sort
  std::erase_if(pieces, [](const TensorInfo* piece) {
    return piece->memory.ElementCount() == 0 || piece->layout.ElementCount() == 0;
  });
  if (pieces.size() > kFewPieces) {
    std::vector<PieceInfos> groups = split_into_groups(pieces);
    if (groups.size() > 1) {
      for (PieceInfos& group : groups) require_disjoint_pieces(operation, std::move(group));
      return;
    }
  }
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) require_disjoint(operation, *pieces[i], *pieces[j]);
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
