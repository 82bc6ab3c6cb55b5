// The conversion instructions of the device being compiled for. Host code has none.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/platform/encoding.hpp"

#if defined(WAVEKIT_DEVICE_PASS) && defined(WAVEKIT_BACKEND_CUDA)
#include "wavekit/platform/cuda/convert.hpp"
#elif defined(WAVEKIT_DEVICE_PASS) && defined(WAVEKIT_BACKEND_HIP)
#include "wavekit/platform/hip/convert.hpp"
#endif
