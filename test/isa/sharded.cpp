// The kernels that only sharded operations have, for the checks on AMD's machine code.
#include "wavekit/sharded.hpp"

#include <cstdint>

namespace wavekit::detail::sharding {

using Halves = DirectSink<bhalf_t>;
using Loss = CrossEntropyOfWhole<float>;

void instantiate(Context& ctx, const Input<DirectSource<bhalf_t>>& x, const Halves& y,
                 const Loss& loss, const CandidateLists<bhalf_t, std::int64_t>& lists,
                 const WinnerOutputs<Halves, IntegerArray>& winners) {
  map_rows(ctx, loss, nullptr, {}, x, x.layout, y);
  merge_lists(ctx, lists, lists, 1, 1, 1, winners);
}

}  // namespace wavekit::detail::sharding
