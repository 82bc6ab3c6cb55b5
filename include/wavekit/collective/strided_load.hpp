// Loads a vector's worth of a row that has any step and any alignment.
#pragma once

#include <cstdint>

#include "wavekit/core/bit_cast.hpp"
#include "wavekit/tensor/address_range.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// N small elements that start `skipped` elements into a 32-bit word, by way of whole words.
template <int N, Source S>
WAVEKIT_DEVICE Vector<typename S::stored_type, N> fetch_by_words(const S& source,
                                                                 long_index_t address,
                                                                 int skipped) {
  using Stored = S::stored_type;
  constexpr int kPerWord = Vector<Stored, N>::kPerWord;
  constexpr int kWords = N / kPerWord;
  const auto word_at = [&](int i) -> std::uint64_t {
    return source.template Fetch<kPerWord>(address - skipped + i * kPerWord).words[0];
  };
  const int shift = skipped * 8 * static_cast<int>(sizeof(Stored)) & 31;
  Vector<Stored, N> stored{};
  std::uint64_t low = word_at(0);
  WAVEKIT_UNROLL
  for (int i = 0; i < kWords; ++i) {
    const std::uint64_t high = i + 1 < kWords || skipped > 0 ? word_at(i + 1) : 0;
    stored.words[i] = static_cast<std::uint32_t>((high << 32 | low) >> shift);
    low = high;
  }
  return stored;
}

// N elements that are `step` apart. Nothing outside `valid` is read.
template <int N, Source S>
WAVEKIT_DEVICE Vector<typename S::value_type, N> load_strided(const S& source, long_index_t address,
                                                              long_index_t step,
                                                              const AddressRange& valid) {
  using Stored = S::stored_type;
  using Values = Vector<typename S::value_type, N>;
  if (step == 0) return Values::Filled(load_one(source, address));
  if (step == 1 && misalignment<N>(source, address) == 0) return load<N>(source, address);
  if constexpr (S::kIsDirect && sizeof(Stored) < 4 && sizeof(Stored) * N >= 4) {
    constexpr int kPerWord = Vector<Stored, N>::kPerWord;
    const int skipped = misalignment<kPerWord>(source, address);
    const int added = skipped > 0 ? kPerWord - skipped : 0;
    if (step == 1 && valid.Holds(address - skipped, skipped + N + added)) {
      return source.Decode(fetch_by_words<N>(source, address, skipped), address);
    }
  }
  Values values{};
  WAVEKIT_UNROLL
  for (int i = 0; i < N; ++i) values.Set(i, load_one(source, address + i * step));
  return values;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
