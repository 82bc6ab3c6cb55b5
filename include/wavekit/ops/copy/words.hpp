// Elements that are only moved go as unsigned words, so that types of one size share kernels.
#pragma once

#include <type_traits>

#include "wavekit/ops/copy/problem.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
using word_t = unsigned_of_size_t<math::min(alignof(T), sizeof(std::uint64_t))>;

template <class T>
inline constexpr int kWordsIn = sizeof(T) / sizeof(word_t<T>);

template <class X, class Y, class T = X::stored_type>
inline constexpr bool kMovesAsWords =
    std::is_same_v<X, DirectSource<T>> && std::is_same_v<Y, DirectSink<T>> &&
    !std::is_same_v<T, word_t<T>>;

template <class T>
DirectSource<word_t<T>> as_words(const PlainSource<DirectMemory<const T>>& source) {
  return make_direct_source(reinterpret_cast<const word_t<T>*>(source.Data()));
}

template <class T>
DirectSink<word_t<T>> as_words(const PlainSink<DirectMemory<T>>& sink) {
  return make_direct_sink(reinterpret_cast<word_t<T>*>(sink.Data()));
}

template <class T>
constexpr CopyProblem in_words(const CopyProblem& problem) {
  if (kWordsIn<T> == 1) return problem;
  const auto scaled = [](const Offsets<2>& offsets) {
    return Offsets<2>{{offsets[0] * kWordsIn<T>, offsets[1] * kWordsIn<T>}};
  };
  CopyProblem words{{}, scaled(problem.origins)};
  for (int axis = 0; axis < problem.dimensions.Rank(); ++axis) {
    words.Append({problem.dimensions[axis].length, scaled(problem.dimensions[axis].strides)});
  }
  words.Append({kWordsIn<T>, {{1, 1}}});
  words.dimensions.Merge();
  return words;
}

template <class... Accesses>
constexpr void require_element_types() {
  static_assert((Element<typename Accesses::stored_type> && ...),
                "Elements of other types than the library's are copied between plain strided "
                "views only, with no transform and no gradient.");
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
