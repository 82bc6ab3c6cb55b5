// The kernels that keep a row on chip, and what planning needs to know of a call's types.
#pragma once

#include "wavekit/collective/staging.hpp"
#include "wavekit/engine/row_calls.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

enum class Regime {
  kShortRows,      // a few lanes a row, with a few vectors each
  kRows,           // lanes, a block or a cluster hold a row as vectors
  kSegments,       // the same for rows of several dimensions, whose innermost is aligned vectors
  kColumns,        // each vector has one element from each of several rows
  kRaggedColumns,  // the same for narrow elements at any alignment
  kScalars,        // any strides
  kStaged,         // short rows at any alignment go through shared memory
};

WAVEKIT_HOST_DEVICE constexpr bool is_contiguous(Regime regime) {
  return regime == Regime::kShortRows || regime == Regime::kRows;
}

// What one thread holds in registers: `items` vectors, each of `along` elements of one row, or of
// one element from each of `across` rows.
struct RegisterTile {
  int along;
  int across;
  int items;
  int bytes;
  int max_threads;  // in a block, for that to fit
};

struct Traits {
  static constexpr int kRegistersPerThread = 32;  // for elements
  static constexpr int kMostElementsPerThread = 64;
  static constexpr int kMostRowsPerThread = 4;
  static constexpr int kShortRowItems = 2;
  // These two keep a block's states within any device's shared memory.
  static constexpr int kStateBytesPerThread = 80;
  static constexpr int kStateBytesPerBlock = 40 * 1024;

  constexpr int ElementBytes() const { return kVectorBytes / width; }
  constexpr bool HasLargeState() const { return state_bytes > 8; }

  // Wider elements are quick enough one by one.
  constexpr bool HasRaggedColumns() const {
    return is_plain && ElementBytes() < 4 && real_bytes == 4;
  }

  // The most threads that can each have the states of this many rows.
  constexpr int MaxThreads(int rows) const {
    const int by_registers = real_bytes > 4 || is_heavy ? kMaxBlockSize / 2 : kMaxBlockSize;
    return math::min(by_registers,
                     1 << math::log2_floor(kStateBytesPerBlock / (rows * state_bytes)));
  }

  constexpr RegisterTile TileOf(Regime regime) const {
    const int elements =
        math::clamp(4 * kRegistersPerThread / math::next_power_of_two(register_bytes), 1,
                    kMostElementsPerThread);
    RegisterTile tile{1, 1, 0, 0, 0};
    const bool is_across = regime == Regime::kColumns || regime == Regime::kRaggedColumns;
    if (regime == Regime::kScalars) {
      tile.items =
          math::min(elements, 1 << math::log2_floor(math::max(kRegistersPerThread / inputs, 1)));
    } else if (is_across) {
      const int states = math::max(kStateBytesPerThread / state_bytes, 1);
      tile.across = math::min(width, 1 << math::log2_floor(states), kMostRowsPerThread);
      tile.items = math::max(elements / tile.across, 1);
    } else {
      tile.along = width;
      tile.items = math::max(elements / width, 1);
      if (regime == Regime::kShortRows)
        tile.items = math::min(tile.items, kShortRowItems * (is_direct ? 1 : 2));
    }
    int threads = is_across && HasLargeState() ? kMaxBlockSize / 2 : kMaxBlockSize;
    // These would otherwise spill registers.
    if (real_bytes == 4 && !is_direct && regime != Regime::kShortRows) {
      // Half the threads that hold twice as much have as many loads in flight.
      threads = kMaxBlockSize / 2;
      if (regime != Regime::kScalars && elements < kMostElementsPerThread && !HasLargeState())
        tile.items *= 2;
    } else if (real_bytes == 4 && (regime == Regime::kRows ? has_target : !is_direct)) {
      threads = kMaxBlockSize * 3 / 4;
    }
    tile.max_threads = math::min(threads, MaxThreads(tile.across));
    tile.bytes = tile.along * tile.across * tile.items * register_bytes;
    return tile;
  }

  // These count the tensors that have an element at each position of each row.
  int width = kVectorBytes;  // elements in a vector of every tensor
  int widest = 1;            // and the most in a vector of any
  int inputs = 0;
  int register_bytes = 0;      // of an element of all inputs together
  int staged_input_bytes = 0;  // the same in shared memory
  int staged_bytes = 0;        // that, with its results
  int first_bytes = 0;         // of the first input alone, in shared memory
  bool is_direct = true;       // no tensor needs indices
  bool is_plain = true;        // nor has a transform, and there are no other tensors

  int real_bytes = 4;
  int state_bytes = 8;
  bool has_target = false;
  bool has_columns = false;  // a per-column input, or the position
  bool is_heavy = false;     // with those, or several outputs, a thread needs more registers

  // What only a call knows.
  bool in_place = true;
  bool any_wave_size = false;  // the plan must suit waves narrower than the device's too
};

template <class Op, class Tensors>
constexpr Traits traits_of() {
  Traits traits;
  traits.inputs = Tensors::Inputs::Size();
  traits.real_bytes = sizeof(typename Tensors::Real);
  traits.state_bytes = sizeof(typename Op::State);
  traits.has_target = kHasTarget<Op>;
  traits.has_columns = Tensors::Columns::Size() > 0;
  traits.is_heavy = traits.has_columns || Tensors::Outputs::Size() > 1;
  traits.is_plain = Tensors::InputsAndOutputs::Size() == Tensors::kCount;
  for_each_tensor<typename Tensors::InputsAndOutputs>([&]<index_t I>(Number<I>) {
    using Access = Tensors::template Access<I>;
    traits.width = math::min(traits.width, kVectorWidth<Access>);
    traits.widest = math::max(traits.widest, kVectorWidth<Access>);
    traits.is_direct &= Access::kIsDirect;
    traits.is_plain &= Access::kIsDirect && !Access::kIsTransformed;
    if constexpr (Source<Access>) {
      if (I == Tensors::kFirstInput) traits.first_bytes = sizeof(staging_t<Access>);
      traits.register_bytes += sizeof(typename Access::value_type);
      traits.staged_input_bytes += sizeof(staging_t<Access>);
    } else {
      traits.staged_bytes += sizeof(typename Tensors::template Value<I>);
    }
  });
  traits.staged_bytes += traits.staged_input_bytes;
  return traits;
}

template <class Op, class Tensors>
inline constexpr Traits kTraitsOf = traits_of<Op, Tensors>();

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
