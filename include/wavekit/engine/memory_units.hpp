// The sizes in which GPUs move memory. They guide plans, and no result depends on them.
#pragma once

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The unit in which caches and memory are written.
inline constexpr int kSectorBytes = 32;

inline constexpr int kLineBytes = 128;  // of a cache

// Shared memory serves one word of each bank at a time.
inline constexpr int kBankBytes = 4;
inline constexpr int kBankCount = 32;
inline constexpr int kBankLineBytes = kBankBytes * kBankCount;

}  // namespace wavekit::inline WAVEKIT_ABI::detail
