// Makes test data on the device, as a pure function of the seed and the element's index.
#pragma once

#include <cstdint>
#include <string>

#include "harness/case.hpp"
#include "wavekit/runtime/context.hpp"

namespace bench {

// Ordered and periodic kinds of data vary along `axis`.
void fill(wavekit::Context& ctx, void* data, int type_id, const Shape& lengths, int axis,
          const std::string& kind, std::uint64_t seed);

}  // namespace bench
