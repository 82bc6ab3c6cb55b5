// Where a buffer lives, and whether a write replaces the old value or combines with it.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Lds is a block's shared memory; Sgpr and Vgpr are a wave's and a thread's registers.
enum class AddressSpaceEnum { Generic, Global, Lds, Sgpr, Vgpr };

enum class InMemoryDataOperationEnum { Set, AtomicAdd, AtomicMax, Add };

}  // namespace wavekit::inline WAVEKIT_ABI
