// What a kernel of your own is written in. docs/kernels.md is a tutorial and the reference.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/collective/cluster_reduce.hpp"
#include "wavekit/collective/group_reduce.hpp"
#include "wavekit/collective/reduce.hpp"
#include "wavekit/collective/row_tile.hpp"
#include "wavekit/collective/scan.hpp"
#include "wavekit/collective/shuffle.hpp"
#include "wavekit/collective/thread_map.hpp"
#include "wavekit/collective/tile.hpp"
#include "wavekit/collective/tile_access.hpp"
#include "wavekit/collective/tile_reduce.hpp"
#include "wavekit/collective/tile_softmax.hpp"
#include "wavekit/collective/tile_topk.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/kernel_argument.hpp"
#include "wavekit/runtime/launch.hpp"
#include "wavekit/tensor/atomic.hpp"
#include "wavekit/tensor/index_map.hpp"
#include "wavekit/vocabulary.hpp"

#include "wavekit/core/pop_macros.hpp"
