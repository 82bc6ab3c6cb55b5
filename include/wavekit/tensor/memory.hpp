// The two ways from a kernel's address to an element in memory.
//
// A kernel works out addresses from lengths and strides. For a plain view they are offsets. For a
// view that needs each element's index (a descriptor that isn't plain strides, or a transform that
// takes the index) they are row-major positions, from which the index is recovered here.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/core/fast_divisor.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
class DirectMemory {
 public:
  using element_type = std::remove_const_t<T>;
  static constexpr bool kIsDirect = true;

  WAVEKIT_HOST_DEVICE explicit DirectMemory(T* data) : data_(data) {}

  WAVEKIT_HOST_DEVICE T* Data() const { return data_; }

  // N elements can be moved at once where Origin() + address is a multiple of N.
  WAVEKIT_HOST_DEVICE std::uint32_t Origin() const {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(data_) / sizeof(T));
  }

  template <int N>
  WAVEKIT_DEVICE Vector<element_type, N> Read(long_index_t address) const {
    if constexpr (N == 1) {
      return Vector<element_type, 1>::Filled(data_[address]);
    } else {
      return *reinterpret_cast<const Vector<element_type, N>*>(data_ + address);
    }
  }

  template <int N>
  WAVEKIT_DEVICE void Write(long_index_t address, const Vector<element_type, N>& values) const {
    if constexpr (N == 1) {
      data_[address] = values[0];
    } else {
      *reinterpret_cast<Vector<element_type, N>*>(data_ + address) = values;
    }
  }

 private:
  T* data_;
};

// Between row-major positions and indices.
template <int Rank>
class RowMajor {
 public:
  using Index = Array<long_index_t, Rank>;

  explicit RowMajor(const Layout& layout) {
    for (int axis = 0; axis < Rank; ++axis) {
      lengths_[axis] = FastDivisor{layout.lengths[axis] > 0 ? layout.lengths[axis] : 1};
    }
  }

  WAVEKIT_DEVICE Index IndexAt(long_index_t position) const {
    Index index{};
    WAVEKIT_UNROLL
    for (int axis = Rank - 1; axis > 0; --axis) {
      const long_index_t outer = lengths_[axis].Divide(position);
      index[axis] = position - outer * lengths_[axis].Divisor();
      position = outer;
    }
    if constexpr (Rank > 0) index[0] = position;
    return index;
  }

  // Whether `count` positions from this index on differ only on the last axis.
  WAVEKIT_DEVICE bool InOneRow([[maybe_unused]] const Index& index, int count) const {
    if constexpr (Rank > 0) {
      return index[Rank - 1] + count <= lengths_[Rank - 1].Divisor();
    } else {
      return count == 1;
    }
  }

  WAVEKIT_DEVICE void Advance(Index& index) const {
    bool carry = true;
    WAVEKIT_UNROLL
    for (int axis = Rank - 1; axis >= 0; --axis) {
      index[axis] += carry ? 1 : 0;
      carry = index[axis] == lengths_[axis].Divisor();
      if (carry) index[axis] = 0;
    }
  }

 private:
  Array<FastDivisor, Rank> lengths_{};
};

// Desc is a StridedLayout, or a descriptor that isn't plain strides. Padding reads as zero.
template <class T, class Desc>
class IndexedMemory {
  static constexpr int kRank = rank_of<Desc>();

 public:
  using element_type = std::remove_const_t<T>;
  static constexpr bool kIsDirect = false;

  IndexedMemory(T* data, const Desc& desc, const Layout& shape)
      : memory_(data), desc_(desc), order_(shape) {
    if constexpr (kIsStridedLayout<Desc>) packed_ = desc.IsPacked();
  }

  WAVEKIT_HOST_DEVICE const RowMajor<kRank>& Order() const { return order_; }
  WAVEKIT_HOST_DEVICE std::uint32_t Origin() const { return packed_ ? memory_.Origin() : 0; }

  template <int N>
  WAVEKIT_DEVICE Vector<element_type, N> Read(long_index_t address) const {
    if (kIsStridedLayout<Desc> && packed_) return memory_.template Read<N>(address);
    return Gather<N>(address);
  }

  template <int N>
  WAVEKIT_DEVICE void Write(long_index_t address, const Vector<element_type, N>& values) const {
    if (kIsStridedLayout<Desc> && packed_) {
      memory_.Write(address, values);
    } else {
      Scatter(address, values);
    }
  }

 private:
  static constexpr long_index_t kPadding = INT64_MIN;

  template <int N>
  WAVEKIT_DEVICE Array<long_index_t, N> OffsetsFrom(long_index_t address) const {
    Array<long_index_t, N> offsets{};
    auto index = order_.IndexAt(address);
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      offsets[i] = desc_.CalculateOffset(index);
      if constexpr (!kIsStridedLayout<Desc>) {
        if (!desc_.IsValidIndex(index)) offsets[i] = kPadding;
      }
      order_.Advance(index);
    }
    return offsets;
  }

  template <int N>
  WAVEKIT_DEVICE bool IsOneVector(const Array<long_index_t, N>& offsets) const {
    bool whole = offsets[0] != kPadding && (memory_.Origin() + offsets[0]) % N == 0;
    WAVEKIT_UNROLL
    for (int i = 1; i < N; ++i) whole = whole && offsets[i] == offsets[0] + i;
    return whole;
  }

  template <int N>
  WAVEKIT_DEVICE_NOINLINE Vector<element_type, N> Gather(long_index_t address) const {
    const auto offsets = OffsetsFrom<N>(address);
    if (N > 1 && IsOneVector(offsets)) return memory_.template Read<N>(offsets[0]);
    auto values = Vector<element_type, N>::Filled(element_type{});
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (offsets[i] != kPadding) values(i) = memory_.Data()[offsets[i]];
    }
    return values;
  }

  template <int N>
  WAVEKIT_DEVICE_NOINLINE void Scatter(long_index_t address, Vector<element_type, N> values) const {
    const auto offsets = OffsetsFrom<N>(address);
    if (N > 1 && IsOneVector(offsets)) {
      memory_.Write(offsets[0], values);
      return;
    }
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (offsets[i] != kPadding) memory_.Data()[offsets[i]] = values[i];
    }
  }

  DirectMemory<T> memory_;
  Desc desc_;
  RowMajor<kRank> order_;
  bool packed_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
