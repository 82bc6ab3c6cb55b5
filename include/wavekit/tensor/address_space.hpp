// Where a buffer lives.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Lds is a block's shared memory; Sgpr and Vgpr are a wave's and a thread's registers.
enum class AddressSpaceEnum { Generic, Global, Lds, Sgpr, Vgpr };

}  // namespace wavekit::inline WAVEKIT_ABI
