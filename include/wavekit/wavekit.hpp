// All of WaveKit. Each operation also has a header of its own, which compiles faster.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include "wavekit/any_tensor.hpp"
#include "wavekit/cast.hpp"
#include "wavekit/collective.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/cross_entropy.hpp"
#include "wavekit/metrics.hpp"
#include "wavekit/reduce.hpp"
#include "wavekit/rows.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/event.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/runtime/launch.hpp"
#include "wavekit/runtime/profile.hpp"
#include "wavekit/runtime/shape.hpp"
#include "wavekit/sharded.hpp"
#include "wavekit/softmax.hpp"
#include "wavekit/softmax_topk.hpp"
#include "wavekit/split.hpp"
#include "wavekit/topk.hpp"
#include "wavekit/transpose.hpp"
#include "wavekit/vocabulary.hpp"

#include "wavekit/core/pop_macros.hpp"
