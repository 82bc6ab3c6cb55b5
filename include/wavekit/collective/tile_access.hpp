// Loads and stores a tile through any view, in global or shared memory. Vectors are used where the
// view's descriptor and alignment allow, and single elements elsewhere.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/collective/tile.hpp"
#include "wavekit/tensor/plain_strides.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// N neighbours along the last axis of a view.
template <int N, class T, class Desc>
class ViewRun {
  static constexpr int kRank = rank_of<Desc>();
  using Index = LongMultiIndex<kRank>;

 public:
  WAVEKIT_DEVICE ViewRun(const TensorView<T, Desc>& view, const Index& first)
      : view_(view), first_(first) {}

  WAVEKIT_DEVICE bool Has(int lane) const {
    const Index index = IndexOf(lane);
    if constexpr (kIsStridedLayout<Desc>) {
      bool inside = true;
      WAVEKIT_UNROLL
      for (int axis = 0; axis < kRank; ++axis) {
        inside &= static_cast<std::uint64_t>(index[axis]) <
                  static_cast<std::uint64_t>(view_.Length(axis));
      }
      return inside;
    } else {
      return view_.GetDescriptor().IsValidIndex(index);
    }
  }

  WAVEKIT_DEVICE T* At(int lane) const { return view_.Data() + OffsetOf(lane); }

  // Whether it is one aligned vector, or else wholly absent.
  WAVEKIT_DEVICE bool IsAllOrNothing() const {
    const bool present = Has(0);
    const std::uintptr_t address =
        reinterpret_cast<std::uintptr_t>(view_.Data()) + OffsetOf(0) * sizeof(T);
    bool simple = !present || address % alignof(Vector<std::remove_const_t<T>, N>) == 0;
    // With plain strides, the two ends tell all, unless the whole row lies between them.
    constexpr int kStep = kHasPlainStrides<Desc> && N > 1 ? N - 1 : 1;
    if (kStep > 1) simple &= first_[kRank - 1] >= 0 || first_[kRank - 1] <= -N;
    WAVEKIT_UNROLL
    for (int lane = kStep; lane < N; lane += kStep) {
      simple &= Has(lane) == present && (!present || OffsetOf(lane) - OffsetOf(0) == lane);
    }
    return simple;
  }

 private:
  WAVEKIT_DEVICE Index IndexOf(int lane) const {
    Index index = first_;
    index[kRank - 1] += lane;
    return index;
  }

  WAVEKIT_DEVICE long_index_t OffsetOf(int lane) const {
    return view_.GetDescriptor().CalculateOffset(IndexOf(lane));
  }

  const TensorView<T, Desc>& view_;
  Index first_;
};

// Calls `vector(number, pointer)` for each of the thread's vectors that the view has, or else
// `element(number, lane, pointer)` for each such element. One choice for all of them lets the
// accesses be in flight together.
template <class Layout, class T, class Desc, class Origin, class OnVector, class OnElement>
WAVEKIT_DEVICE void visit_tile(const TensorView<T, Desc>& view, const Origin& origin,
                               const OnVector& vector, const OnElement& element) {
  static_assert(TensorView<T, Desc>::kRank == Layout::kRank && Origin::Size() == Layout::kRank,
                "A tile, its view and its origin have the same rank, known at compile time.");
  constexpr int kLanes = Layout::kVectorSize;
  const LongMultiIndex<Layout::kRank> corner = to_multi_index(origin);
  const auto run_at = [&](auto first) {
    return ViewRun<kLanes, T, Desc>{view, corner + Layout::IndexOf(first)};
  };
  bool by_vectors = true;
  Layout::ForEachVector(
      [&](auto /*number*/, auto first) { by_vectors &= run_at(first).IsAllOrNothing(); });
  if (by_vectors) {
    Layout::ForEachVector([&](auto number, auto first) {
      if (run_at(first).Has(0)) vector(number, run_at(first).At(0));
    });
    return;
  }
  Layout::ForEachVector([&](auto number, auto first) {
    WAVEKIT_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (run_at(first).Has(lane)) element(number, lane, run_at(first).At(lane));
    }
  });
}

}  // namespace detail

// This thread's part of the tile whose first element is at `origin`. What is outside the view, or
// in its padding, reads as `fill`.
template <class Layout, class T, class Desc, Container Origin>
WAVEKIT_DEVICE Tile<std::remove_const_t<T>, Layout> load_tile(const TensorView<T, Desc>& view,
                                                              const Origin& origin,
                                                              std::remove_const_t<T> fill = {}) {
  Layout::RequireThreads("load_tile", true);
  using Stored = Vector<std::remove_const_t<T>, Layout::kVectorSize>;
  StaticBuffer<AddressSpaceEnum::Vgpr, Stored, Layout::kPerThread / Layout::kVectorSize> vectors;
  vectors.Set(Stored::Filled(fill));
  detail::visit_tile<Layout>(
      view, origin,
      [&](int number, const T* from) { vectors(number) = detail::vector_at<const Stored>(from); },
      [&](int number, int lane, const T* from) {
        vectors(number).Set(lane, detail::element_at(from));
      });
  Tile<std::remove_const_t<T>, Layout> tile;
  Layout::ForEachVector(
      [&](auto number, auto /*first*/) { tile.SetVector(number, vectors[number]); });
  return tile;
}

// Converts to the view's type as type_convert does. What is outside the view, or in its padding,
// isn't written.
template <class T, class Desc, Container Origin, class Value, class Layout>
WAVEKIT_DEVICE void store_tile(const TensorView<T, Desc>& view, const Origin& origin,
                               const Tile<Value, Layout>& tile) {
  static_assert(!std::is_const_v<T>, "store_tile needs a writable view.");
  Layout::RequireThreads("store_tile", true);
  const auto converted = [&](int number) { return type_convert<T>(tile.GetVector(number)); };
  detail::visit_tile<Layout>(
      view, origin,
      [&](int number, T* to) {
        detail::vector_at<Vector<T, Layout::kVectorSize>>(to) = converted(number);
      },
      [&](int number, int lane, T* to) { *to = converted(number)[lane]; });
}

}  // namespace wavekit::inline WAVEKIT_ABI
