// Kernels read tensors only through sources, so every kernel takes every kind of view.
//
// Fetch<N> moves N stored elements from an aligned address into registers, and Decode turns them
// into the values that the operation works on. A kernel that holds data keeps it as fetched.
#pragma once

#include "wavekit/platform/launch_config.hpp"
#include "wavekit/tensor/apply_transform.hpp"
#include "wavekit/tensor/memory.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// HIP evaluates concepts as host code, so this and Sink can't name the device functions.
template <class S>
concept Source = requires {
  typename S::stored_type;
  typename S::value_type;
};

// How many of a source's or sink's stored elements one lane moves at once.
template <class Access>
inline constexpr int kVectorWidth =
    kVectorBytes / static_cast<int>(sizeof(typename Access::stored_type));

// By how many elements an address of a source or sink is past the last one aligned for N.
template <int N, class Access>
WAVEKIT_HOST_DEVICE int misalignment(const Access& access, long_index_t address = 0) {
  return static_cast<int>((access.Origin() + static_cast<std::uint32_t>(address)) % N);
}

template <class Memory>
struct PlainSource : Memory {
  using stored_type = Memory::element_type;
  using value_type = stored_type;
  static constexpr bool kIsTransformed = false;

  template <int N>
  WAVEKIT_DEVICE Vector<stored_type, N> Fetch(long_index_t address) const {
    return this->template Read<N>(address);
  }

  template <int N, class Where>
  WAVEKIT_DEVICE Vector<value_type, N> Decode(const Vector<stored_type, N>& stored,
                                              const Where& /*address*/) const {
    return stored;
  }
};

template <Source Inner, class Functor, class Value>
struct TransformedSource : Inner {
  using value_type = Value;
  static constexpr bool kIsTransformed = true;

  template <int N, class Where>
  WAVEKIT_DEVICE Vector<Value, N> Decode(const Vector<typename Inner::stored_type, N>& stored,
                                         const Where& address) const {
    return apply_transform<Value>(functor, *this, Inner::Decode(stored, address), address);
  }

  Functor functor;
};

// Whether a vector as fetched can wait in the place of its values, so that a kernel can start all
// its loads before it decodes any.
template <Source S>
inline constexpr bool kDecodesInPlace =
    S::kIsTransformed && sizeof(typename S::stored_type) <= sizeof(typename S::value_type);

template <int N, Source S>
WAVEKIT_DEVICE Vector<typename S::value_type, N> load(const S& source, long_index_t address) {
  return source.Decode(source.template Fetch<N>(address), address);
}

template <Source S>
WAVEKIT_DEVICE S::value_type load_one(const S& source, long_index_t address) {
  return load<1>(source, address)[0];
}

// A source over scratch memory, for the later stages of an operation.
template <class T>
using DirectSource = PlainSource<DirectMemory<const T>>;

template <class T>
DirectSource<T> make_direct_source(const T* data) {
  return {DirectMemory<const T>{data}};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
