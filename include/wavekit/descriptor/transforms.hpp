// Transforms: each makes new (upper) dimensions out of old (lower) ones.
#pragma once

#include <type_traits>

#include "wavekit/config.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/basic_maps.hpp"
#include "wavekit/descriptor/lengths.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Every argument is an integer or a constant, and every list a Tuple, Sequence or Array of them.

namespace detail {

template <bool IsPadded, class... Parameters>
WAVEKIT_HOST_DEVICE constexpr auto make_window(Parameters... parameters) {
  return WindowMap<decltype(detail::to_length(parameters))..., IsPadded>(
      detail::to_length(parameters)...);
}

template <class Lengths, class RowKey>
WAVEKIT_HOST_DEVICE constexpr auto make_xor(const Lengths& lengths, const RowKey& row_key) {
  static_assert(Lengths::Size() == 2, "An xor transform takes two lengths.");
  return XorMap<decltype(detail::to_lengths(lengths)), RowKey>(detail::to_lengths(lengths),
                                                               row_key);
}

}  // namespace detail

template <Integer Length>
WAVEKIT_HOST_DEVICE constexpr auto make_pass_through_transform(Length length) {
  return detail::make_window<false>(length, Number<0>{}, length);
}

// Adds invalid indices before and after a dimension.
template <Integer Length, Integer Left, Integer Right>
WAVEKIT_HOST_DEVICE constexpr auto make_pad_transform(Length length, Left left, Right right) {
  constexpr bool kAddsNothing = std::is_same_v<Left, Number<0>> && std::is_same_v<Right, Number<0>>;
  return detail::make_window<!kAddsNothing>(
      detail::widen(length) + detail::widen(left) + detail::widen(right), -detail::to_length(left),
      length);
}

template <Integer Length, Integer Left>
WAVEKIT_HOST_DEVICE constexpr auto make_left_pad_transform(Length length, Left left) {
  return make_pad_transform(length, left, Number<0>{});
}

template <Integer Length, Integer Right>
WAVEKIT_HOST_DEVICE constexpr auto make_right_pad_transform(Length length, Right right) {
  return make_pad_transform(length, Number<0>{}, right);
}

// Keeps the indices in [begin, end).
template <Integer Length, Integer Begin, Integer End>
WAVEKIT_HOST_DEVICE constexpr auto make_slice_transform(Length length, Begin begin, End end) {
  if constexpr (KnownAtCompileTime<Tuple<Length, Begin, End>>) {
    static_assert(0 <= Begin::value && Begin::value <= End::value && End::value <= Length::value,
                  "A slice must lie within its dimension.");
  }
  return detail::make_window<false>(detail::to_length(end) - detail::to_length(begin), begin,
                                    length);
}

// Several dimensions, whose dot product with the coefficients is the old index.
template <Container Lengths, Container Coefficients>
WAVEKIT_HOST_DEVICE constexpr auto make_embed_transform(const Lengths& lengths,
                                                        const Coefficients& coefficients) {
  return detail::AffineMap<decltype(detail::to_lengths(lengths)),
                           decltype(detail::to_lengths(coefficients))>(
      detail::to_lengths(lengths), detail::to_lengths(coefficients), Number<0>{});
}

// Splits a dimension, row-major.
template <Container Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_unmerge_transform(const Lengths& lengths) {
  return make_embed_transform(lengths, detail::packed_strides(lengths));
}

// Joins dimensions, row-major.
template <Container Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_merge_transform(const Lengths& lengths) {
  const auto total = detail::product(lengths);
  const auto divisors = generate_tuple(
      [&](auto i) { return detail::to_divisor(detail::to_length(lengths[i + Number<1>{}])); },
      Number<(Lengths::Size() > 0 ? Lengths::Size() - 1 : 0)>{});
  return detail::MergeMap<std::remove_const_t<decltype(total)>,
                          std::remove_const_t<decltype(divisors)>, Lengths::Size()>(total,
                                                                                    divisors);
}

// Removes a dimension by fixing its index.
template <Integer Index>
WAVEKIT_HOST_DEVICE constexpr auto make_freeze_transform(Index index) {
  return detail::AffineMap<Tuple<>, Tuple<>, decltype(detail::to_length(index))>(
      {}, {}, detail::to_length(index));
}

// A new dimension that doesn't affect the offset.
template <Integer Length>
WAVEKIT_HOST_DEVICE constexpr auto make_insert_transform(Length length) {
  const auto kept = detail::to_length(length);
  return detail::InsertMap<std::remove_const_t<decltype(kept)>>(kept);
}

// Counts `length` vectors, each of `width` old indices.
template <Integer Width, Integer Length>
WAVEKIT_HOST_DEVICE constexpr auto make_vectorize_transform(Width width, Length length) {
  return make_embed_transform(Tuple<Length>(length), Tuple<Width>(width));
}

// A dimension of `length` that repeats every `modulus` indices.
template <Integer Modulus, Integer Length>
WAVEKIT_HOST_DEVICE constexpr auto make_modulo_transform(Modulus modulus, Length length) {
  const auto divisor = detail::to_divisor(detail::to_length(modulus));
  return detail::ModuloMap<decltype(detail::to_length(length)),
                           std::remove_const_t<decltype(divisor)>>(detail::to_length(length),
                                                                   divisor);
}

// Swizzles two dimensions: (row, column) is the old (row, column ^ row).
template <Container Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_xor_transform(const Lengths& lengths) {
  return detail::make_xor(lengths, make_pass_through_transform(lengths[Number<0>{}]));
}

// (row, column) is the old (row, column ^ (row % columns)).
template <Container Lengths>
WAVEKIT_HOST_DEVICE constexpr auto make_xor_with_modulo_transform(const Lengths& lengths) {
  return detail::make_xor(lengths,
                          make_modulo_transform(lengths[Number<1>{}], lengths[Number<0>{}]));
}

}  // namespace wavekit::inline WAVEKIT_ABI
