// Views that run a functor on each element as an operation loads or stores it.
#pragma once

#include <type_traits>

#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A view, a transformed view, or something that owns a tensor and gives out a view.
template <class T>
concept Tensor =
    requires(T& tensor) { typename std::remove_cvref_t<decltype(tensor.View())>::element_type; };

namespace detail {

template <class T>
using view_t = std::remove_cvref_t<decltype(std::declval<T&>().View())>;

enum class Direction : bool { kInput, kOutput };

}  // namespace detail

template <detail::Direction Way, class Inner, class Functor>
struct TransformedView {
  static_assert(
      std::is_class_v<Functor> && std::is_trivially_copyable_v<Functor>,
      "A transform is a trivially copyable struct with a const WAVEKIT_DEVICE operator().");

  using element_type = Inner::element_type;
  using descriptor_type = Inner::descriptor_type;
  static constexpr int kRank = Inner::kRank;

  constexpr const TransformedView& View() const { return *this; }
  constexpr element_type* Data() const { return inner.Data(); }
  constexpr const descriptor_type& GetDescriptor() const { return inner.GetDescriptor(); }
  constexpr int Rank() const { return inner.Rank(); }
  constexpr long_index_t Length(int axis) const { return inner.Length(axis); }

  Inner inner;
  Functor functor;
};

// The operation reads y, from `functor(y, x)` or `functor(y, x, index)`, in place of each element
// x.
template <Tensor T, class Functor>
auto transform_input(T&& tensor, const Functor& functor) {
  return TransformedView<detail::Direction::kInput, detail::view_t<T>, Functor>{tensor.View(),
                                                                                functor};
}

// The operation stores y, from `functor(y, x)` or `functor(y, x, index)`, in place of each result
// x.
template <Tensor T, class Functor>
auto transform_output(T&& tensor, const Functor& functor) {
  return TransformedView<detail::Direction::kOutput, detail::view_t<T>, Functor>{tensor.View(),
                                                                                 functor};
}

// For a readable error when an argument is no tensor.
template <int Call = 0>
detail::NeedsTensors<Call> transform_input(detail::Anything, detail::Anything);
template <int Call = 0>
detail::NeedsTensors<Call> transform_output(detail::Anything, detail::Anything);

}  // namespace wavekit::inline WAVEKIT_ABI
