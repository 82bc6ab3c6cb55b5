// The back end's collective library. RCCL has NCCL's names.
#pragma once

#include "wavekit/config.hpp"

#if defined(WAVEKIT_BACKEND_HIP)
#include <rccl/rccl.h>
#elif defined(WAVEKIT_BACKEND_CUDA)
#include <nccl.h>
#else
#error "NCCL needs the CUDA back end, and RCCL the HIP one. On the emulator, use sharded/mpi.hpp."
#endif
