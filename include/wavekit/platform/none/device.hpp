// The device interface that every back end defines. A unit with no back end sees only these
// declarations, which let the kernel templates parse.
#pragma once

#include <cstdint>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr int kWaveSize = 64;
using LaneMask = std::uint64_t;  // one bit a lane

int get_thread_local_1d_id();
int get_block_1d_id();
int get_block_size();
int get_grid_size();

// Every thread of the block calls this together. It orders shared and global memory within it.
void block_sync_lds();

// Every lane of the wave calls these together. Only wave_sync orders memory.
void wave_sync();
LaneMask wave_ballot(bool predicate);

// Where kHasClusters is false, each block is a cluster of one.
inline constexpr bool kHasClusters = false;
int get_cluster_size();
int get_cluster_rank();
// The two halves of a barrier across the cluster, which orders memory.
void cluster_arrive();
void cluster_wait();
// A cheaper first half, which orders only a block's accesses to its own shared memory.
void cluster_arrive_shared();
// The same shared variable in another block, which must have started and not yet ended.
template <class T>
T* cluster_shared(T* local, int rank);

// A kernel launched with `.early_start` calls the first before it touches global memory.
// Its predecessor calls the second to let it start.
void wait_for_previous_kernel();
void allow_next_kernel();

namespace platform {

unsigned char* shared_base();
// The block's own T, apart from its `.shared_bytes`. There is one for each type.
template <class T>
T& static_shared();

// Atomics in shared or global memory, which return the old value. tensor/atomic.hpp is built on
// them.
template <class T>
T fetch_add(T* address, T value);  // float, double, or unsigned of 32 or 64 bits
unsigned fetch_or(unsigned* address, unsigned bits);
template <class T>
T fetch_max(T* address, T value);  // integers of 32 or 64 bits
template <class T>
T fetch_min(T* address, T value);
template <class Word>
Word compare_and_swap(Word* address, Word expected, Word desired);  // unsigned of 16 to 64 bits

std::uint32_t shuffle(std::uint32_t word, int lane);
std::uint32_t shuffle_up(std::uint32_t word, int distance);
std::uint32_t shuffle_xor(std::uint32_t word, int mask);

// Single instructions. Use them only where kHasWaveReduce is true.
inline constexpr bool kHasWaveReduce = false;
std::uint32_t reduce_add(std::uint32_t word);
std::uint32_t reduce_max(std::uint32_t word);
std::uint32_t reduce_min(std::uint32_t word);

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
