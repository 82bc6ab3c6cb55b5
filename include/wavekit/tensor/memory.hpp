// The two ways from a kernel's address to an element in memory.
//
// A kernel works out addresses from lengths and strides. For a plain view they are offsets. For a
// view that needs each element's index (a descriptor that isn't plain strides, or a transform that
// takes the index) they are row-major positions, from which the index is recovered here.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/tensor/row_major.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
class DirectMemory {
 public:
  using element_type = std::remove_const_t<T>;
  static constexpr bool kIsDirect = true;

  WAVEKIT_HOST_DEVICE explicit DirectMemory(T* data) : data_(data) {}

  WAVEKIT_HOST_DEVICE T* Data() const { return data_; }

  // Whether addresses are offsets from Data().
  WAVEKIT_HOST_DEVICE static constexpr bool IsFlat() { return true; }

  // N elements can be moved at once where Origin() + address is a multiple of N.
  WAVEKIT_HOST_DEVICE std::uint32_t Origin() const {
    return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(data_) / sizeof(T));
  }

  template <int N>
  WAVEKIT_DEVICE Vector<element_type, N> Read(long_index_t address) const {
    if constexpr (N == 1) {
      return Vector<element_type, 1>::Filled(element_at(data_ + address));
    } else {
      return vector_at<const Vector<element_type, N>>(data_ + address);
    }
  }

  template <int N>
  WAVEKIT_DEVICE void Write(long_index_t address, const Vector<element_type, N>& values) const {
    if constexpr (N == 1) {
      data_[address] = values[0];
    } else {
      vector_at<Vector<element_type, N>>(data_ + address) = values;
    }
  }

 private:
  T* data_;
};

// In offsets from Data().
struct SpacedVectors {
  long_index_t first = 0;
  long_index_t step = 0;
  bool exist = false;
};

// Whether a descriptor, or one of its maps, is plain strides apart from any padding.
template <class Map>
inline constexpr bool kIsPaddedStrides = Map::kIsStrided;
template <int Rank>
inline constexpr bool kIsPaddedStrides<StridedLayout<Rank>> = true;
template <class Map, class SpaceSize>
inline constexpr bool kIsPaddedStrides<TensorDescriptor<Map, SpaceSize>> = kIsPaddedStrides<Map>;
template <class Upper, class Shift, class Lower>
inline constexpr bool kIsPaddedStrides<WindowMap<Upper, Shift, Lower, true>> = true;
template <class Bottom, class Top>
inline constexpr bool kIsPaddedStrides<ChainedMap<Bottom, Top>> =
    kIsPaddedStrides<Bottom> && kIsPaddedStrides<Top>;
template <class... Maps, class Lowers, class Uppers, class Positions>
inline constexpr bool kIsPaddedStrides<ParallelMap<Tuple<Maps...>, Lowers, Uppers, Positions>> =
    (kIsPaddedStrides<Maps> && ...);

// Desc is a StridedLayout, or a descriptor that isn't plain strides. Padding reads as zero.
// Its loops stay rolled up and inline. A call would need the descriptor's address, for which AMD's
// compiler copies all of a kernel's arguments to every thread's stack.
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

  WAVEKIT_HOST_DEVICE T* Data() const { return memory_.Data(); }
  WAVEKIT_HOST_DEVICE bool IsFlat() const { return kIsStridedLayout<Desc> && packed_; }
  WAVEKIT_HOST_DEVICE const RowMajor<kRank>& Order() const { return order_; }
  WAVEKIT_HOST_DEVICE std::uint32_t Origin() const { return packed_ ? memory_.Origin() : 0; }

  // Where `count` evenly spaced vectors are, if they are aligned and evenly spaced in memory too.
  template <int N, bool InRow>
  WAVEKIT_DEVICE SpacedVectors Find(long_index_t address, long_index_t step,
                                    [[maybe_unused]] int count) const {
    if (IsFlat()) return {address, step, true};
    if constexpr (kIsStridedLayout<Desc> && kRank > 0) {
      const auto line = order_.template LineAt<N, InRow>(address, step, count);
      const long_index_t offset = desc_.CalculateOffset(line.first);
      const long_index_t stride = desc_.CalculateOffset(line.step);
      const bool aligned = (((memory_.Origin() + offset) | stride) & (N - 1)) == 0;
      return {offset, stride, line.exists && aligned && (N == 1 || desc_.strides[kRank - 1] == 1)};
    } else {
      return {};
    }
  }

  template <int N>
  WAVEKIT_DEVICE Vector<element_type, N> Read(long_index_t address) const {
    if (IsFlat()) return memory_.template Read<N>(address);
    return Gather<N>(address);
  }

  template <int N>
  WAVEKIT_DEVICE void Write(long_index_t address, const Vector<element_type, N>& values) const {
    if (IsFlat()) {
      memory_.Write(address, values);
    } else {
      Scatter(address, values);
    }
  }

 private:
  using Index = RowMajor<kRank>::Index;
  static constexpr long_index_t kNowhere = INT64_MIN;

  WAVEKIT_DEVICE bool IsValid([[maybe_unused]] const Index& index) const {
    if constexpr (kIsStridedLayout<Desc>) {
      return true;
    } else {
      bool valid = true;
      desc_.GetMap().Lower(index, valid);
      return valid;
    }
  }

  WAVEKIT_DEVICE long_index_t OffsetAt(const Index& index) const {
    return IsValid(index) ? desc_.CalculateOffset(index) : kNowhere;
  }

  // The offset of N elements that lie next to each other in order, or kNowhere.
  template <int N>
  WAVEKIT_DEVICE long_index_t OffsetOfRun(Index index) const {
    const long_index_t first = OffsetAt(index);
    if (N == 1 || first == kNowhere) return first;
    if constexpr (kRank >= 2 && kIsPaddedStrides<Desc>) {
      return CornersAreInPlace<N>(index, first) ? first : kNowhere;
    } else {
      WAVEKIT_NO_UNROLL
      for (int i = 1; i < N; ++i) {
        order_.Advance(index);
        if (OffsetAt(index) != first + i) return kNowhere;
      }
      return first;
    }
  }

  // Offsets are linear and valid indices form a convex set, so a rectangle's corners speak for it.
  template <int N>
  WAVEKIT_DEVICE bool CornersAreInPlace(Index index, long_index_t first) const {
    const long_index_t row = index[kRank - 2];
    const long_index_t column = index[kRank - 1];
    if (order_.InOneRow(index, N)) {
      index[kRank - 1] += N - 1;
      return OffsetAt(index) == first + N - 1;
    }
    const FastDivisor& columns = order_.Length(kRank - 1);
    const long_index_t more_rows = columns.Divide(column + N - 1);
    if (row + more_rows >= order_.Length(kRank - 2).Divisor()) return false;
    bool in_place = true;
    WAVEKIT_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const long_index_t down = corner < 2 ? 0 : more_rows;
      index[kRank - 2] = row + down;
      index[kRank - 1] = corner % 2 == 0 ? 0 : columns.Divisor() - 1;
      const long_index_t distance = down * columns.Divisor() + index[kRank - 1] - column;
      in_place &= desc_.CalculateOffset(index) == first + distance;
      in_place &= IsValid(index);
    }
    return in_place;
  }

  template <int N>
  WAVEKIT_DEVICE Vector<element_type, N> Gather(long_index_t address) const {
    Index index = order_.IndexAt(address);
    const long_index_t run = OffsetOfRun<N>(index);
    Vector<element_type, N> values{};
    if (run != kNowhere) {
      if ((memory_.Origin() + run) % N == 0) return memory_.template Read<N>(run);
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) values.Set(i, element_at(memory_.Data() + run + i));
    } else if (N > 1) {
      WAVEKIT_NO_UNROLL
      for (int i = 0; i < N; ++i, order_.Advance(index)) {
        const long_index_t offset = OffsetAt(index);
        values = Shifted(values,
                         offset != kNowhere ? element_at(memory_.Data() + offset) : element_type{});
      }
    }
    return values;
  }

  template <int N>
  WAVEKIT_DEVICE void Scatter(long_index_t address, Vector<element_type, N> values) const {
    Index index = order_.IndexAt(address);
    const long_index_t run = OffsetOfRun<N>(index);
    if (run != kNowhere && (memory_.Origin() + run) % N == 0) {
      memory_.Write(run, values);
    } else if (run != kNowhere) {
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) memory_.Data()[run + i] = values[i];
    } else if (N > 1) {
      WAVEKIT_NO_UNROLL
      for (int i = 0; i < N; ++i, order_.Advance(index)) {
        const long_index_t offset = OffsetAt(index);
        if (offset != kNowhere) memory_.Data()[offset] = values[0];
        values = Shifted(values, element_type{});
      }
    }
  }

  // Drops the first element and adds a last, so that no register is indexed at run time.
  template <int N>
  WAVEKIT_DEVICE static Vector<element_type, N> Shifted(Vector<element_type, N> values,
                                                        element_type last) {
    Vector<element_type, N> shifted{};
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) shifted.Set(i, i + 1 < N ? values[(i + 1) % N] : last);
    return shifted;
  }

  DirectMemory<T> memory_;
  Desc desc_;
  RowMajor<kRank> order_;
  bool packed_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
