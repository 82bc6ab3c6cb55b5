#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <type_traits>
#include <vector>

#include "wavekit/platform/emulator/machine.hpp"

namespace wavekit::inline WAVEKIT_ABI {

inline constexpr int kWaveSize = emulator::kLanes;
using LaneMask = std::conditional_t<kWaveSize == 64, std::uint64_t, std::uint32_t>;

namespace emulator {

inline Thread& self() { return Machine::Get().Self(); }

// Posts a word and returns every lane's. The site tells one wave operation from another.
inline const std::uint32_t* exchange(std::uint32_t word, const char* file = __builtin_FILE(),
                                     int line = __builtin_LINE()) {
  Machine& machine = Machine::Get();
  const Thread& thread = machine.Self();
  std::uint32_t* words = thread.wave->words[thread.wave->barrier.completed & 1];
  words[thread.id & (kLanes - 1)] = word;
  machine.Meet(thread.wave->barrier, {file, line});
  return words;
}

}  // namespace emulator

inline int get_thread_local_1d_id() { return emulator::self().id; }
inline int get_block_1d_id() { return emulator::self().block->id; }
inline int get_block_size() { return static_cast<int>(emulator::Machine::Get().Launch().block); }
inline int get_grid_size() { return static_cast<int>(emulator::Machine::Get().Launch().grid); }

inline void block_sync_lds(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  emulator::Machine::Get().Meet(emulator::self().block->barrier, {file, line});
}

inline void wave_sync(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  emulator::exchange(0, file, line);
}

inline LaneMask wave_ballot(bool predicate, const char* file = __builtin_FILE(),
                            int line = __builtin_LINE()) {
  const std::uint32_t* words = emulator::exchange(predicate ? 1 : 0, file, line);
  LaneMask mask = 0;
  for (int lane = 0; lane < kWaveSize; ++lane) mask |= LaneMask{words[lane]} << lane;
  return mask;
}

inline constexpr bool kHasClusters = kWaveSize == 32;

inline int get_cluster_size() {
  return static_cast<int>(emulator::Machine::Get().Launch().cluster);
}

inline int get_cluster_rank() { return get_block_1d_id() % get_cluster_size(); }

inline void cluster_arrive(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  emulator::Machine& machine = emulator::Machine::Get();
  ++machine.Self().cluster_arrivals;
  machine.Arrive(machine.ClusterBarrier(), {file, line});
}

inline void cluster_arrive_shared(const char* file = __builtin_FILE(),
                                  int line = __builtin_LINE()) {
  cluster_arrive(file, line);
}

inline void cluster_wait() {
  emulator::Machine& machine = emulator::Machine::Get();
  machine.WaitFor(machine.ClusterBarrier(), machine.Self().cluster_arrivals);
}

template <class T>
T* cluster_shared(T* local, int rank) {
  const auto offset =
      reinterpret_cast<const unsigned char*>(local) - emulator::self().block->Shared();
  return reinterpret_cast<T*>(emulator::Machine::Get().BlockOfRank(rank).Shared() + offset);
}

inline void wait_for_previous_kernel() {}
inline void allow_next_kernel() {}

namespace platform {

inline unsigned char* shared_base() { return emulator::self().block->Shared(); }

// A host thread runs one cluster at a time.
template <class T>
T& static_shared() {
  thread_local std::vector<T> of_block(kMaxClusterSize);
  return of_block[get_cluster_rank()];
}

template <class Word>
Word compare_and_swap(Word* address, Word expected, Word desired) {
  __atomic_compare_exchange_n(address, &expected, desired, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return expected;
}

// Atomic for the host too, since several of its threads may launch kernels on the same memory.
template <class T, class Combine>
T fetch_update(T* address, const Combine& combine) {
  T old;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  for (T next = combine(old);
       !__atomic_compare_exchange(address, &old, &next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);)
    next = combine(old);
  return old;
}

template <class T>
T fetch_add(T* address, T value) {
  return fetch_update(address, [value](T old) { return old + value; });
}

inline unsigned fetch_or(unsigned* address, unsigned bits) {
  return __atomic_fetch_or(address, bits, __ATOMIC_RELAXED);
}

template <class T>
T fetch_max(T* address, T value) {
  return fetch_update(address, [value](T old) { return std::max(old, value); });
}

template <class T>
T fetch_min(T* address, T value) {
  return fetch_update(address, [value](T old) { return std::min(old, value); });
}

inline std::uint32_t shuffle(std::uint32_t word, int lane) {
  return emulator::exchange(word)[lane & (kWaveSize - 1)];
}

inline std::uint32_t shuffle_up(std::uint32_t word, int distance) {
  return shuffle(word, get_thread_local_1d_id() - distance);
}

inline std::uint32_t shuffle_xor(std::uint32_t word, int mask) {
  return shuffle(word, get_thread_local_1d_id() ^ mask);
}

// As on the GPUs imitated, so that both the instructions' callers and the portable code run.
inline constexpr bool kHasWaveReduce = kWaveSize == 32;

inline std::uint32_t reduce_add(std::uint32_t word) {
  const std::uint32_t* words = emulator::exchange(word);
  return std::accumulate(words, words + kWaveSize, std::uint32_t{0});
}

inline std::uint32_t reduce_max(std::uint32_t word) {
  const std::uint32_t* words = emulator::exchange(word);
  return *std::max_element(words, words + kWaveSize);
}

inline std::uint32_t reduce_min(std::uint32_t word) { return ~reduce_max(~word); }

}  // namespace platform
}  // namespace wavekit::inline WAVEKIT_ABI
