// Extremes of vectors in their storage type, two 16-bit floats an instruction where a GPU can.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/core/bit_cast.hpp"
#include "wavekit/numeric/limits.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/numeric/vector_type.hpp"
#include "wavekit/platform/intrinsics.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

enum class Extreme : bool { kMin, kMax };
// Which of a NaN and a number comes out. Neither a NaN's bits nor a zero's sign are kept.
enum class NanRule : bool { kNumberWins, kNanWins };

template <Extreme Which, NanRule Rule, class T>
WAVEKIT_DEVICE T extreme(T a, T b) {
  constexpr bool kMax = Which == Extreme::kMax;
  if constexpr (std::is_same_v<T, float> && Rule == NanRule::kNanWins) {
    return kMax ? platform::max_or_nan(a, b) : platform::min_or_nan(a, b);
  } else if constexpr (std::is_same_v<T, float>) {
    return kMax ? platform::max_number(a, b) : platform::min_number(a, b);
  } else {
    const auto x = type_convert<compute_type_t<T>>(a);
    const auto y = type_convert<compute_type_t<T>>(b);
    const bool nan_picks_a = is_nan(Rule == NanRule::kNanWins ? x : y);
    return (kMax ? ieee::greater(x, y) : ieee::less(x, y)) || nan_picks_a ? a : b;
  }
}

template <class T, int N>
inline constexpr bool kHasPairedExtremes =
    platform::kHasPairedExtremes && N >= 2 &&
    (std::is_same_v<T, half_t> || std::is_same_v<T, bhalf_t>);

// Element by element.
template <Extreme Which, NanRule Rule, class T, int N>
WAVEKIT_DEVICE Vector<T, N> extreme(const Vector<T, N>& a, const Vector<T, N>& b) {
  if constexpr (kHasPairedExtremes<T, N>) {
    auto words = bit_cast<Vector<std::uint32_t, N / 2>>(a);
    const auto others = bit_cast<Vector<std::uint32_t, N / 2>>(b);
    WAVEKIT_UNROLL
    for (int i = 0; i < N / 2; ++i) {
      words(i) = platform::paired_extreme<std::is_same_v<T, bhalf_t>, Which == Extreme::kMax,
                                          Rule == NanRule::kNanWins>(words[i], others[i]);
    }
    return bit_cast<Vector<T, N>>(words);
  } else {
    Vector<T, N> result = a;
    WAVEKIT_UNROLL
    for (int i = 0; i < N; ++i) result(i) = extreme<Which, Rule>(a[i], b[i]);
    return result;
  }
}

// Over a vector's own elements, in the compute type.
template <Extreme Which, NanRule Rule, class T, int N>
WAVEKIT_DEVICE compute_type_t<T> extreme_within(const Vector<T, N>& values) {
  if constexpr (kHasPairedExtremes<T, N / 2>) {
    const auto halves = bit_cast<Array<Vector<T, N / 2>, 2>>(values);
    return extreme_within<Which, Rule>(extreme<Which, Rule>(halves[0], halves[1]));
  } else if constexpr (std::is_integral_v<T> && sizeof(T) < 4 && sizeof(T) * N >= 4) {
    // Each element takes a turn at the top of its word, where the bits below it decide nothing.
    using Word = std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>;
    constexpr int kBits = 8 * sizeof(T);
    constexpr int kPerWord = Vector<T, N>::kPerWord;
    auto best = static_cast<Word>(values.words[0]);
    WAVEKIT_UNROLL
    for (int i = 1; i < N; ++i) {
      const auto word = static_cast<Word>(values.words[i / kPerWord] << i % kPerWord * kBits);
      best = extreme<Which, Rule>(best, word);
    }
    return static_cast<T>(best >> (32 - kBits));
  } else {
    const auto widened = type_convert<compute_type_t<T>>(values);
    compute_type_t<T> result = widened[0];
    WAVEKIT_UNROLL
    for (int i = 1; i < N; ++i) result = extreme<Which, Rule>(result, widened[i]);
    return result;
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
