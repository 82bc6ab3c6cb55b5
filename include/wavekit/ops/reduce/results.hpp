// Where a kernel puts what it has reduced: into scratch for a later stage, or through the last one.
#pragma once

#include "wavekit/ops/common/offset_map.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A Finisher is called as `finish(output, addresses, partial)`. It may use addresses[1] and
// addresses[2], which are the row's in the problem's two tensors besides x.
//
// One with options may offer a shorter way for when none of them is in use.
template <class Finisher>
WAVEKIT_DEVICE bool is_plain(const Finisher& finish) {
  if constexpr (requires { Finisher::kHasPlainWay; }) return finish.IsPlain();
  return true;
}

// For a finisher that is_plain, and an output whose number is its address.
template <class Finisher, class Partial>
WAVEKIT_DEVICE void finish_plainly(const Finisher& finish, long_index_t output,
                                   const Partial& partial) {
  const Offsets<3> addresses{0, output, output};
  if constexpr (requires { Finisher::kHasPlainWay; }) {
    finish.template Store<true>(addresses, partial);
  } else {
    finish(output, addresses, partial);
  }
}

template <class Partial, class Finisher>
struct Results {
  WAVEKIT_DEVICE void Put(long_index_t part, long_index_t output, const Partial& partial) const {
    if (partials != nullptr) {
      partials[part * output_count + output] = partial;
    } else {
      finish(output, rows(output), partial);
    }
  }

  Partial* partials;
  long_index_t output_count;
  Finisher finish;
  OffsetMap<3> rows;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
