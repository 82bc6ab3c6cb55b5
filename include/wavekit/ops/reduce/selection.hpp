// MIN, MAX and AMAX. The position is always kept, since it also decides whose bits a tie returns.
//
// A thread compares whole vectors and keeps the best one. It looks inside that one only at the end.
#pragma once

#include <type_traits>

#include "wavekit/ops/reduce/ranking.hpp"
#include "wavekit/ops/reduce/reducer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
struct alignas(8) Selected {
  long_index_t position;
  rank_t<T> rank;
  T value;
};

// T differs from In only for the magnitudes of signed integers, which need the unsigned type.
template <class In, class T = In>
class Selection {
  using Rank = rank_t<T>;

 public:
  using Input = In;
  using Partial = Selected<T>;

  template <int N>
  struct State {
    Rank rank;
    int offset;
    Vector<T, N> values;
  };

  constexpr Selection(const Order& order, T identity)
      : ranking_(order),
        identity_(identity),
        neutral_(FloatingElement<T> && order.skips_nan ? NumericLimits<T>::QuietNaN() : identity),
        absolute_(order.absolute) {}

  WAVEKIT_DEVICE Input Neutral() const { return static_cast<Input>(neutral_); }

  // Only what ranks above the padding is ever taken. If nothing does, the answer is the identity
  // at position 0, whether the row holds identities or skipped NaNs.
  template <int N>
  WAVEKIT_DEVICE State<N> Start() const {
    return {NeutralRank(), 0, {}};
  }

  template <int N>
  WAVEKIT_DEVICE void Fold(State<N>& state, const Vector<Input, N>& inputs, int offset) const {
    const Vector<T, N> values = Prepare(inputs);
    bool changed = false;
    reduce::Max{}(state.rank, ranking_.Best(values), changed);
    if (changed) {
      state.offset = offset;
      state.values = values;
    }
  }

  template <int N>
  WAVEKIT_DEVICE Partial Close(const State<N>& state, long_index_t first, int spacing) const {
    if (state.rank == NeutralRank()) return {0, state.rank, identity_};
    int element = 0;
    T value{};
    ranking_.Match(state.values, state.rank, [&](int i, bool matches) {
      element = matches ? i : element;
      value = matches ? state.values[i] : value;
    });
    if constexpr (FloatingElement<T>) value = absolute_ ? absolute(value) : value;
    return {first + (state.offset + element * spacing), state.rank, value};
  }

  WAVEKIT_DEVICE void operator()(Partial& partial, Partial other) const {
    bool changed = other.rank == partial.rank && other.position < partial.position;
    reduce::Max{}(partial.rank, other.rank, changed);
    if (changed) partial = other;
  }

 private:
  WAVEKIT_DEVICE Rank NeutralRank() const { return ranking_.Best(Vector<T, 1>{neutral_}); }

  template <int N>
  WAVEKIT_DEVICE static Vector<T, N> Prepare(const Vector<Input, N>& inputs) {
    if constexpr (std::is_same_v<T, Input>) {
      return inputs;
    } else {
      Vector<T, N> values{};
      WAVEKIT_UNROLL
      for (int i = 0; i < N; ++i) values.Set(i, absolute(inputs[i]));
      return values;
    }
  }

  Ranking<T> ranking_;
  T identity_;
  T neutral_;
  bool absolute_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
