#pragma once

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "wavekit/config.hpp"

namespace wavekit {

// Stands outside the back end's namespace, so that any unit can catch what another throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace wavekit

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Part>
void append_text(std::string& text, const Part& part) {
  if constexpr (std::is_floating_point_v<Part>) {
    // std::to_string would print a small number as 0.
    char digits[32];
    text.append(digits, std::to_chars(digits, digits + sizeof(digits), part).ptr);
  } else if constexpr (std::is_arithmetic_v<Part>) {
    text += std::to_string(part);
  } else {
    text += part;
  }
}

template <class... Parts>
std::string join_text(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

// Throws "operation: parts...". The parts are strings and numbers. Under -fno-exceptions it prints
// that and aborts.
template <class... Parts>
[[noreturn]] void fail(const char* operation, const Parts&... parts) {
  const std::string message = join_text(operation, ": ", parts...);
#if defined(__cpp_exceptions)
  throw Error(message);
#else
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
#endif
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
