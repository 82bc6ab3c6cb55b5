// `namespace ck`, for kernels written for AMD's Composable Kernel. docs/porting.md describes it.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/ck/accumulate.hpp"
#include "wavekit/ck/arithmetic.hpp"
#include "wavekit/ck/block_reduction.hpp"
#include "wavekit/ck/containers.hpp"
#include "wavekit/ck/indexing.hpp"
#include "wavekit/ck/sequences.hpp"
#include "wavekit/ck/slice_transfer.hpp"
#include "wavekit/ck/thread_reduction.hpp"
#include "wavekit/ck/traits.hpp"
#include "wavekit/ck/vocabulary.hpp"
#include "wavekit/collective.hpp"
#include "wavekit/platform/keywords.hpp"

#include "wavekit/core/pop_macros.hpp"
