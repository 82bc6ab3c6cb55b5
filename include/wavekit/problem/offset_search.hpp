// Whether a sum of strides, each times an index within its own bounds, can fall in a range. Two
// strided tensors share a byte just if one such sum does.
//
// In general that is a knapsack problem. Real layouts have few choices for each index once the
// larger strides are fixed, so a depth-first search settles them in a few steps.
#pragma once

#include <algorithm>

#include "wavekit/core/math.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

class OffsetSearch {
 public:
  // Adds `stride` times any index from `least` to `greatest`.
  void AddTerm(long_index_t stride, long_index_t least, long_index_t greatest) {
    origin_ += stride * (stride < 0 ? greatest : least);
    if (stride == 0 || least == greatest) return;
    const long_index_t step = stride < 0 ? -stride : stride;
    Term* const end = terms_.begin() + count_;
    Term* term = std::find_if(terms_.begin(), end, [&](const Term& t) { return t.step == step; });
    if (term == end) terms_[count_++] = {step};
    term->most += greatest - least;
  }

  // Both ends are included. It also answers true if the search takes too long.
  bool MayReach(long_index_t low, long_index_t high) {
    std::sort(terms_.begin(), terms_.begin() + count_,
              [](const Term& a, const Term& b) { return a.step < b.step; });
    long_index_t reach = 0;
    long_index_t divisor = 0;
    for (int i = 0; i < count_; ++i) {
      terms_[i].reach_below = reach;
      reach += terms_[i].step * terms_[i].most;
      terms_[i].divisor = divisor = math::gcd(divisor, terms_[i].step);
    }
    return Search(count_, low - origin_, high - origin_);
  }

 private:
  struct Term {
    long_index_t step;
    long_index_t most = 0;         // its index runs from 0 to this
    long_index_t reach_below = 0;  // the greatest sum of the smaller terms
    long_index_t divisor = 1;      // of this step and the smaller ones
  };

  // With the `count` smallest terms.
  bool Search(int count, long_index_t low, long_index_t high) {
    if (high < 0) return false;
    if (low <= 0) return true;
    if (count == 0) return false;
    const Term& term = terms_[count - 1];
    if (high / term.divisor * term.divisor < low) return false;
    const long_index_t first =
        math::integer_divide_ceil(math::max(low - term.reach_below, 0), term.step);
    const long_index_t last = math::min(high / term.step, term.most);
    for (long_index_t index = first; index <= last; ++index) {
      const long_index_t taken = index * term.step;
      if (--steps_left_ < 0 || Search(count - 1, low - taken, high - taken)) return true;
    }
    return false;
  }

  Array<Term, 2 * kMaxRank> terms_{};
  int count_ = 0;
  long_index_t origin_ = 0;
  int steps_left_ = 1 << 20;  // some milliseconds
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
