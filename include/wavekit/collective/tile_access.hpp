// Loads and stores a tile through any view, in global or shared memory. Vectors are used where the
// view's descriptor and alignment allow, and single elements elsewhere.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/collective/index_run.hpp"
#include "wavekit/collective/tile.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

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
    return IndexRun<kLanes, Layout::kRank - 1, Desc, LongMultiIndex<Layout::kRank>>{
        view.GetDescriptor(), corner + Layout::IndexOf(first)};
  };
  bool by_vectors = true;
  Layout::ForEachVector([&](auto /*number*/, auto first) {
    const auto run = run_at(first);
    const std::uintptr_t address =
        reinterpret_cast<std::uintptr_t>(view.Data()) + run.OffsetOf(0) * sizeof(T);
    by_vectors &= !run.Has(0) || address % alignof(Vector<std::remove_const_t<T>, kLanes>) == 0;
    by_vectors &= run.IsAllOrNothing();
  });
  if (by_vectors) {
    Layout::ForEachVector([&](auto number, auto first) {
      if (run_at(first).Has(0)) vector(number, view.Data() + run_at(first).OffsetOf(0));
    });
    return;
  }
  Layout::ForEachVector([&](auto number, auto first) {
    WAVEKIT_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      if (run_at(first).Has(lane))
        element(number, lane, view.Data() + run_at(first).OffsetOf(lane));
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
