// What the overlap tests can learn of a descriptor that isn't plain strides.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/core/loops.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/tensor/layout.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The lengths and strides underneath all the transforms.
template <class Lengths, class Strides>
Layout bottom_layout(const AffineMap<Lengths, Strides>& map) {
  const auto lengths = to_multi_index(map.UpperLengths());
  const auto strides = to_multi_index(map.template Parameter<1>());
  Layout layout{Lengths::Size()};
  for (int axis = 0; axis < layout.rank; ++axis) {
    layout.lengths[axis] = lengths[axis];
    layout.strides[axis] = strides[axis];
  }
  return layout;
}

template <class Bottom, class Top>
Layout bottom_layout(const ChainedMap<Bottom, Top>& map) {
  return bottom_layout(map.template Parameter<0>());
}

template <class Part>
void add_to_digest(std::uint64_t& digest, const Part& part) {
  if constexpr (Integer<Part>) {
    digest = (digest ^ (digest >> 32) ^ static_cast<std::uint64_t>(part)) * 0x9E3779B97F4A7C15;
  } else if constexpr (std::is_same_v<Part, FastDivisor>) {
    add_to_digest(digest, part.Divisor());
  } else if constexpr (Container<Part>) {
    static_for<0, Part::Size()>{}([&](auto i) { add_to_digest(digest, part[i]); });
  } else {
    add_to_digest(digest, part.Parameters());
  }
}

// Tells descriptors apart by their type and their parameters.
template <class Desc>
std::uint64_t digest_of(const Desc& desc) {
  static char one_for_each_type;
  std::uint64_t digest = 0;
  add_to_digest(digest, reinterpret_cast<std::uintptr_t>(&one_for_each_type));
  add_to_digest(digest, desc);
  return digest;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
