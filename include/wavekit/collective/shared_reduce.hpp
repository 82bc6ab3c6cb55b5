// Many reductions at once through shared memory, each across any number of a block's threads.
#pragma once

#include "wavekit/platform/device.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The whole block calls it together, with the same `members`. Member 0 of each group gets the
// group's result, and a thread whose `member` is out of range takes no part. Each member has a
// `slot` of its own, `spacing` slots before the next member's.
template <class T, class Op>
WAVEKIT_DEVICE T shared_reduce(T value, const Op& op, int member, int members, T* slot,
                               int spacing) {
  WAVEKIT_NO_UNROLL
  while (members > 1) {
    const int kept = (members + 1) / 2;
    if (member >= kept && member < members) *slot = value;
    block_sync_lds();
    if (member + kept < members) op(value, slot[kept * spacing]);
    members = kept;
  }
  return value;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
