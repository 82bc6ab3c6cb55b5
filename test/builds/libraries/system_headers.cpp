// Headers that define macros with everyday names come first.
#include <arpa/nameser.h>
#include <complex.h>  // NOLINT(modernize-deprecated-headers)
#include <sys/param.h>
#include <termios.h>

#include <cstdint>

#if __has_include(<X11/Xlib.h>)
#include <X11/Xlib.h>
#endif
#if __has_include(<term.h>)
#include <term.h>
#endif
#if defined(WAVEKIT_EMULATE) && __has_include(<hip/hip_bfloat16.h>)
#define __HIP_PLATFORM_AMD__  // NOLINT(*-identifier-naming)
#include <hip/hip_bfloat16.h>
#endif

// As <windows.h> and Qt have them.
// NOLINTBEGIN(readability-identifier-naming)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define slots
// NOLINTEND(readability-identifier-naming)

#include "wavekit/print.hpp"
#include "wavekit/sharded.hpp"
#include "wavekit/wavekit.hpp"

namespace wavekit_test {

bool sum_after_system_headers(const std::uint8_t* x, int n, int* sum) {
  wavekit::Context ctx;
  wavekit::reduce_tensor(ctx, wavekit::make_tensor_view(x, {n}), wavekit::make_tensor_view(sum),
                         wavekit::reduce::Add{});
  ctx.Synchronize();
  return min(ADD, 5) == ns_uop_add && max(n, 0) == n;
}

}  // namespace wavekit_test
