// A sum of a few terms in one thread, as a balanced tree.
#pragma once

#include "wavekit/functor/reduction_mapping.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

using Plus = reduce_binary_operator<ReduceTensorOp::ADD>::opType;

// The sum of `term(i)` for i from First to First + Count - 1, added pairwise.
template <int Count, int First = 0, class Term, class Add = Plus>
WAVEKIT_DEVICE auto pairwise_sum(const Term& term, const Add& add = {}) {
  if constexpr (Count == 1) {
    return term(First);
  } else {
    auto sum = pairwise_sum<Count / 2, First>(term, add);
    add(sum, pairwise_sum<Count - Count / 2, First + Count / 2>(term, add));
    return sum;
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
