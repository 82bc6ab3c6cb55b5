#pragma once

#include <utility>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Calls a function at the end of its scope, however that is left. Unlike a try block, it compiles
// under -fno-exceptions.
template <class Function>
class ScopeExit {
 public:
  explicit ScopeExit(Function function) : function_(std::move(function)) {}
  ScopeExit(const ScopeExit&) = delete;
  ScopeExit& operator=(const ScopeExit&) = delete;
  ~ScopeExit() { function_(); }

 private:
  Function function_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
