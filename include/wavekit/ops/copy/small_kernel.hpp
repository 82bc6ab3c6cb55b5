// The shortest way through a small copy: threads move single elements, in the sink's order. Loads
// aren't coalesced, but the caches serve them sooner than a trip through shared memory would.
#pragma once

#include "wavekit/engine/grid.hpp"
#include "wavekit/engine/memory_units.hpp"
#include "wavekit/ops/copy/policy.hpp"
#include "wavekit/ops/copy/problem.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

inline constexpr int kMaxSmallCopyRank = 6;

template <class Int>
struct SmallCopyLayout {
  constexpr explicit SmallCopyLayout(const CopyProblem& problem)
      : origins(problem.origins), offsets(problem.dimensions) {}

  Offsets<2> origins;
  IndexMap<2, kMaxSmallCopyRank, Int> offsets;
};

// A thread has up to MostItems loads in flight.
template <class Int, int MostItems>
struct SmallCopyKernel {
  static constexpr int kMaxThreads = 256;

  // The layout is Dynamic or Static.
  template <Source S, Sink Y, class LayoutArgument>
  WAVEKIT_DEVICE void operator()(long_index_t first_block, const S& source, const Y& sink,
                                 Int count, int items, const LayoutArgument& layout) const {
    if (MostItems == 1) items = 1;
    const Int first = static_cast<Int>(first_block + get_block_1d_id()) * (kMaxThreads * items) +
                      get_thread_local_1d_id();
    const auto for_each_element = [&](const auto& visit) {
      WAVEKIT_UNROLL
      for (int item = 0; item < MostItems; ++item) {
        if (item < items && first + item * kMaxThreads < count) visit(item);
      }
    };
    Array<Offsets<2, Int>, MostItems> offsets{};
    for_each_element(
        [&](int item) { offsets[item] = layout->offsets(first + item * kMaxThreads); });
    const auto address = [&](int item, int side) {
      return layout->origins[side] + offsets[item][side];
    };
    wait_for_previous_kernel();
    allow_next_kernel();

    Array<Vector<typename S::stored_type, 1>, MostItems> stored{};
    for_each_element(
        [&](int item) { stored[item] = source.template Fetch<1>(address(item, kSource)); });
    for_each_element([&](int item) {
      store(sink, address(item, kSink), source.Decode(stored[item], address(item, kSource)));
    });
  }
};

inline constexpr int kSmallCopyItems = 4;

// More than one once there are threads enough to fill the device.
constexpr int small_copy_items(long_index_t count, const DeviceProperties& device) {
  return static_cast<int>(math::clamp(count / (512 * device.multiprocessors), 1, kSmallCopyItems));
}

template <class Int, int MostItems, Source S, Sink Y, class LayoutArgument>
void launch_small_copy(Context& ctx, const S& source, const Y& sink, long_index_t count,
                       const LayoutArgument& layout) {
  using Kernel = SmallCopyKernel<Int, MostItems>;
  const int items = math::min(small_copy_items(count, ctx.Device()), MostItems);
  launch_blocks(ctx, Kernel{},
                {.grid = math::integer_divide_ceil(count, Kernel::kMaxThreads * items),
                 .block = Kernel::kMaxThreads,
                 .early_start = true},
                source, sink, static_cast<Int>(count), items, layout);
}

// The most elements that the kernel takes sooner than tiles would. A load takes a cycle for each
// cache line that its wave touches.
constexpr long_index_t most_for_small_copy(const CopyProblem& problem, int source_bytes,
                                           const DeviceProperties& device,
                                           const CopyTuning& tuning) {
  if (problem.dimensions.Rank() > kMaxSmallCopyRank) return 0;
  long_index_t lines = 1;
  long_index_t lanes = kMinWaveSize;
  for (int axis = problem.dimensions.Rank() - 1; axis >= 0 && lanes > 1; --axis) {
    const auto& [length, strides] = problem.dimensions[axis];
    const long_index_t steps = math::min(length, lanes);
    const long_index_t step_bytes =
        math::min(magnitude(strides[kSource]) * source_bytes, kLineBytes);
    lines *= math::max(math::integer_divide_ceil(steps * step_bytes, kLineBytes), 1);
    lanes = math::integer_divide_ceil(lanes, steps);
  }
  constexpr int kOtherCycles = 6;
  return long_index_t{tuning.small_elements} * device.multiprocessors * 2 * (kOtherCycles + 1) /
         (kOtherCycles + lines);
}

// Whether positions and offsets fit an int.
constexpr bool is_near(const CopyProblem& problem) {
  constexpr AddressRange kNear{INT32_MIN / 2, INT32_MAX / 2};
  const auto fits = [&](const AddressRange& range) {
    return kNear.Holds(range.begin, range.end - range.begin);
  };
  return fits(problem.dimensions.Range(kSink)) && fits(problem.dimensions.Range(kSource)) &&
         kNear.Holds(problem.dimensions.Count());
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
