// If WAVEKIT_LAUNCH_LOG names a file, notes in it where in the program each launched kernel is.
// CUDA builds link with --wrap, which sends the launches through here.
#include <cstdio>
#include <cstdlib>

struct Config;

// NOLINTBEGIN(readability-identifier-naming): the linker chooses these names
extern "C" {

extern const char __executable_start;
int __real_cudaLaunchKernelExC(const Config* config, const char* kernel, void** arguments);

int __wrap_cudaLaunchKernelExC(const Config* config, const char* kernel, void** arguments) {
  static const char* const kPath = std::getenv("WAVEKIT_LAUNCH_LOG");
  static std::FILE* const kLog = kPath != nullptr ? std::fopen(kPath, "w") : nullptr;
  if (kLog != nullptr) std::fprintf(kLog, "%tx\n", kernel - &__executable_start);
  return __real_cudaLaunchKernelExC(config, kernel, arguments);
}
}
// NOLINTEND(readability-identifier-naming)
