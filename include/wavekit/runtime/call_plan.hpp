// What some calls would do on the device, as a dry run finds it.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "wavekit/config.hpp"

namespace wavekit::inline WAVEKIT_ABI {

struct PlannedLaunch {
  std::string_view kernel;  // its type's name, without namespaces or template arguments
  unsigned grid;
  unsigned block;
  unsigned shared_bytes;
  unsigned cluster;
  const void* entry = nullptr;  // differs between the instances of a kernel
};

struct CallPlan {
  std::vector<PlannedLaunch> launches;
  std::size_t scratch_bytes = 0;  // the most that any one call needs
};

namespace detail {

// Every compiler ends the signature with "T = a::b<c>::Name<d>]".
inline std::string_view last_name_in(std::string_view signature) {
  std::size_t begin = signature.find("T = ") + 4;
  std::size_t end = begin;
  int depth = 0;
  for (std::size_t i = begin; i + 1 < signature.size(); ++i) {
    const char c = signature[i];
    depth += (c == '<' ? 1 : 0) - (c == '>' ? 1 : 0);
    if (depth > 0 || c == '>') continue;
    if (c == ':') begin = i + 1;
    end = i + 1;
  }
  return signature.substr(begin, end - begin);
}

template <class T>
const char* signature_with() {
  return __PRETTY_FUNCTION__;
}

}  // namespace detail
}  // namespace wavekit::inline WAVEKIT_ABI
