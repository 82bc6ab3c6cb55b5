// Moves values of any trivially copyable type between lanes. The whole wave calls these together.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/platform/device.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

template <class T, class MoveWord>
WAVEKIT_DEVICE T move_by_words(T value, MoveWord move_word) {
  static_assert(std::is_trivially_copyable_v<T>, "Lanes exchange trivially copyable values only.");
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  WAVEKIT_UNROLL
  for (std::uint32_t& word : words) word = move_word(word);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// The value of the lane `distance` before this one. What the first lanes get differs by back end.
// Unlike wave_shuffle, it needs no register for the lane on NVIDIA GPUs.
template <class T>
WAVEKIT_DEVICE T wave_shuffle_up(const T& value, int distance) {
  return move_by_words(
      value, [distance](std::uint32_t word) { return platform::shuffle_up(word, distance); });
}

}  // namespace detail

// The value of another lane of the wave, whose id is taken modulo the wave's size.
template <class T>
WAVEKIT_DEVICE T wave_shuffle(const T& value, int lane) {
  return detail::move_by_words(
      value, [lane](std::uint32_t word) { return platform::shuffle(word, lane); });
}

// The value of the lane whose id differs from this one's in the bits of `mask`.
template <class T>
WAVEKIT_DEVICE T wave_shuffle_xor(const T& value, int mask) {
  return detail::move_by_words(
      value, [mask](std::uint32_t word) { return platform::shuffle_xor(word, mask); });
}

// The wave's id, in a way that tells the compiler that its lanes agree: what follows from it then
// goes in scalar registers, and branches on it need no check for divergence.
WAVEKIT_DEVICE int get_uniform_wave_id() { return wave_shuffle(get_warp_local_1d_id(), 0); }

// How many of the lanes in a mask come before this one.
WAVEKIT_DEVICE int count_lanes_before(LaneMask mask) {
  return platform::popcount(mask & ((LaneMask{1} << get_lane_id()) - 1));
}

}  // namespace wavekit::inline WAVEKIT_ABI
