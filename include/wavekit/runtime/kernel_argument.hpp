// A kernel argument that may be known at compile time. A kernel takes its type as a template
// parameter and reads it through `*` or `->`, so one source serves static and run-time shapes.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Travels in the kernel's parameters.
template <class T>
struct Dynamic {
  static constexpr bool kIsStatic = false;

  WAVEKIT_HOST_DEVICE constexpr const T& operator*() const { return value; }
  WAVEKIT_HOST_DEVICE constexpr const T* operator->() const { return &value; }

  T value;
};

template <class T>
Dynamic(T) -> Dynamic<T>;

// Stands for the constant `Provider::value`. It takes no bytes, and the compiler folds its fields
// into the kernel's instructions.
template <class Provider>
struct Static {
  using Value = std::remove_cv_t<decltype(Provider::value)>;
  static constexpr bool kIsStatic = true;

  WAVEKIT_HOST_DEVICE const Value& operator*() const {
    // Device code can't refer to a host's constant, so each side has its own copy.
    static constexpr Value kValue = Provider::value;
    return kValue;
  }

  WAVEKIT_HOST_DEVICE const Value* operator->() const { return &**this; }

  // For a constant that is a functor, such as an IndexMap.
  template <class Argument>
  WAVEKIT_HOST_DEVICE auto operator()(Argument argument) const {
    return (**this)(argument);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI
