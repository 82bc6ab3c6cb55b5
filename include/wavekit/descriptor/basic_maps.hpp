// The maps behind the transforms, each from an upper index to a lower one.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/core/array.hpp"
#include "wavekit/core/multi_index.hpp"
#include "wavekit/core/number.hpp"
#include "wavekit/core/sequence.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/descriptor/lengths.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Every map has:
//   kLowerRank, UpperLengths()
//   Lower(upper, valid)   the lower index; clears `valid` where that is padding
//   IsOneToOne()          no two valid upper indices share a lower one; false if in doubt
//   Fits(lower_lengths)   every valid upper index has a lower one within those lengths
//   kIsStrided            it is affine, and has no padding
//   kIsSmall              it is all constants, and 32-bit indices are enough
// Its parameters are a Tuple base, so that a map made of constants is empty.
template <class... Ts>
struct MapParameters : private Tuple<Ts...> {
  using Tuple<Ts...>::Tuple;
  using Tuple<Ts...>::IsKnownAtCompileTime;

  template <index_t I>
  WAVEKIT_HOST_DEVICE constexpr decltype(auto) Parameter() const {
    return this->At(Number<I>{});
  }

  WAVEKIT_HOST_DEVICE constexpr const Tuple<Ts...>& Parameters() const { return *this; }
};

template <index_t Rank>
using LowerLengths = Array<long_index_t, Rank>;

// lower = upper + shift, of which [0, lower length) is valid.
template <class UpperLength, class Shift, class LowerLength, bool IsPadded>
struct WindowMap : MapParameters<UpperLength, Shift, LowerLength> {
  using MapParameters<UpperLength, Shift, LowerLength>::MapParameters;
  static constexpr index_t kLowerRank = 1;
  static constexpr bool kIsStrided = !IsPadded;
  static constexpr bool kIsSmall = kAllNumbers<Tuple<UpperLength, Shift, LowerLength>>;

  WAVEKIT_HOST_DEVICE constexpr auto UpperLengths() const {
    return Tuple<UpperLength>(this->template Parameter<0>());
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const { return true; }

  WAVEKIT_HOST_DEVICE constexpr bool Fits(const LowerLengths<1>& lower) const {
    const long_index_t length = this->template Parameter<0>();
    const long_index_t shift = this->template Parameter<1>();
    if (length <= 0) return length == 0;
    if (IsPadded && this->template Parameter<2>() <= lower[0]) return true;
    return (IsPadded || shift >= 0) && length <= lower[0] - shift;
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, 1> Lower(const Array<I, 1>& upper,
                                                  [[maybe_unused]] bool& valid) const {
    const I lower = upper[0] + static_cast<I>(this->template Parameter<1>());
    if constexpr (IsPadded) valid = valid && lower >= 0 && lower < this->template Parameter<2>();
    return {{lower}};
  }
};

// lower = origin + the dot product of upper and the coefficients.
template <class Lengths, class Coefficients, class Origin = Number<0>>
struct AffineMap : MapParameters<Lengths, Coefficients, Origin> {
  static_assert(Lengths::Size() == Coefficients::Size(),
                "There must be as many strides or coefficients as lengths.");
  using MapParameters<Lengths, Coefficients, Origin>::MapParameters;
  static constexpr index_t kLowerRank = 1;
  static constexpr bool kIsStrided = true;
  static constexpr bool kIsSmall =
      kAllNumbers<Lengths> && kAllNumbers<Coefficients> && kAllNumbers<Tuple<Origin>>;

  WAVEKIT_HOST_DEVICE constexpr Lengths UpperLengths() const {
    return this->template Parameter<0>();
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const {
    return strides_nest(Lengths::Size(), to_multi_index(UpperLengths()),
                        to_multi_index(this->template Parameter<1>()));
  }

  WAVEKIT_HOST_DEVICE constexpr bool Fits(const LowerLengths<1>& lower) const {
    const auto lengths = to_multi_index(UpperLengths());
    const auto coefficients = to_multi_index(this->template Parameter<1>());
    __int128_t least = static_cast<long_index_t>(this->template Parameter<2>());
    __int128_t greatest = least;
    bool fits = least >= 0 && greatest < lower[0];
    for (index_t i = 0; i < Lengths::Size(); ++i) {
      if (lengths[i] <= 0) return lengths[i] == 0;
      if (!fits) continue;  // the sums could overflow
      (coefficients[i] < 0 ? least : greatest) += __int128_t{lengths[i] - 1} * coefficients[i];
      fits = least >= 0 && greatest < lower[0];
    }
    return fits;
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, 1> Lower(const Array<I, Lengths::Size()>& upper,
                                                  bool&) const {
    return {{Sum(upper, Indices<Lengths::Size()>{})}};
  }

 private:
  template <class I, index_t... Is>
  WAVEKIT_HOST_DEVICE constexpr I Sum([[maybe_unused]] const Array<I, Lengths::Size()>& upper,
                                      Sequence<Is...>) const {
    return (static_cast<I>(this->template Parameter<2>()) + ... +
            (upper[Is] * static_cast<I>(this->template Parameter<1>()[Number<Is>{}])));
  }
};

// The row-major digits of upper. There is a divisor for each lower dimension but the first.
template <class UpperLength, class Divisors, index_t LowerRank>
struct MergeMap : MapParameters<UpperLength, Divisors> {
  using MapParameters<UpperLength, Divisors>::MapParameters;
  static constexpr index_t kLowerRank = LowerRank;
  static constexpr bool kIsStrided = LowerRank <= 1;
  static constexpr bool kIsSmall = kAllNumbers<Tuple<UpperLength>> && kAllNumbers<Divisors>;

  WAVEKIT_HOST_DEVICE constexpr auto UpperLengths() const {
    return Tuple<UpperLength>(this->template Parameter<0>());
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const { return true; }

  // The last index has the greatest of every digit.
  WAVEKIT_HOST_DEVICE constexpr bool Fits(const LowerLengths<LowerRank>& lower) const {
    const long_index_t length = this->template Parameter<0>();
    if (length <= 0) return length == 0;
    bool fits = true;
    const auto last = Lower(Array<long_index_t, 1>{{length - 1}}, fits);
    for (index_t i = 0; i < LowerRank; ++i) fits = fits && last[i] < lower[i];
    return fits;
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, LowerRank> Lower(const Array<I, 1>& upper, bool&) const {
    Array<I, LowerRank> lower{{upper[0]}};
    Split(lower, Indices<Divisors::Size()>{});
    return lower;
  }

 private:
  template <class I, index_t... Is>
  WAVEKIT_HOST_DEVICE constexpr void Split([[maybe_unused]] Array<I, LowerRank>& lower,
                                           Sequence<Is...>) const {
    ((lower[LowerRank - 1 - Is] = detail::divide_in_place(
          lower[0], this->template Parameter<1>()[Number<LowerRank - 2 - Is>{}])),
     ...);
  }
};

// An upper dimension with nothing below it.
template <class UpperLength>
struct InsertMap : MapParameters<UpperLength> {
  using MapParameters<UpperLength>::MapParameters;
  static constexpr index_t kLowerRank = 0;
  static constexpr bool kIsStrided = true;
  static constexpr bool kIsSmall = kAllNumbers<Tuple<UpperLength>>;

  WAVEKIT_HOST_DEVICE constexpr auto UpperLengths() const {
    return Tuple<UpperLength>(this->template Parameter<0>());
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const {
    return this->template Parameter<0>() <= 1;
  }

  WAVEKIT_HOST_DEVICE constexpr bool Fits(const LowerLengths<0>& /*lower*/) const {
    return this->template Parameter<0>() >= 0;
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, 0> Lower(const Array<I, 1>&, bool&) const {
    return {};
  }
};

// lower = upper % modulus
template <class UpperLength, class Modulus>
struct ModuloMap : MapParameters<UpperLength, Modulus> {
  using MapParameters<UpperLength, Modulus>::MapParameters;
  static constexpr index_t kLowerRank = 1;
  static constexpr bool kIsStrided = false;
  static constexpr bool kIsSmall = kAllNumbers<Tuple<UpperLength, Modulus>>;

  WAVEKIT_HOST_DEVICE constexpr auto UpperLengths() const {
    return Tuple<UpperLength>(this->template Parameter<0>());
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const {
    long_index_t last = this->template Parameter<0>() - 1;
    detail::divide_in_place(last, this->template Parameter<1>());
    return last == 0;
  }

  // Either the dimension or one period of it is short enough.
  WAVEKIT_HOST_DEVICE constexpr bool Fits(const LowerLengths<1>& lower) const {
    long_index_t periods = lower[0];
    detail::divide_in_place(periods, this->template Parameter<1>());
    const long_index_t length = this->template Parameter<0>();
    return length >= 0 && (length <= lower[0] || periods > 0);
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, 1> Lower(Array<I, 1> upper, bool&) const {
    return {{detail::divide_in_place(upper[0], this->template Parameter<1>())}};
  }
};

// lower = (row, column ^ key), where RowKey maps the row to the key. A column that lands outside
// its row is invalid.
template <class Lengths, class RowKey>
struct XorMap : MapParameters<Lengths, RowKey> {
  using MapParameters<Lengths, RowKey>::MapParameters;
  static constexpr index_t kLowerRank = 2;
  static constexpr bool kIsStrided = false;
  static constexpr bool kIsSmall = kAllNumbers<Lengths>;

  WAVEKIT_HOST_DEVICE constexpr Lengths UpperLengths() const {
    return this->template Parameter<0>();
  }

  WAVEKIT_HOST_DEVICE constexpr bool IsOneToOne() const { return true; }

  WAVEKIT_HOST_DEVICE constexpr bool Fits(const LowerLengths<2>& lower) const {
    const auto lengths = to_multi_index(UpperLengths());
    return lengths[0] >= 0 && lengths[0] <= lower[0] && lengths[1] >= 0 && lengths[1] <= lower[1];
  }

  template <class I>
  WAVEKIT_HOST_DEVICE constexpr Array<I, 2> Lower(const Array<I, 2>& upper, bool& valid) const {
    const I column =
        upper[1] ^ this->template Parameter<1>().Lower(Array<I, 1>{{upper[0]}}, valid)[0];
    valid = valid && column < UpperLengths()[Number<1>{}];
    return {{upper[0], column}};
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
