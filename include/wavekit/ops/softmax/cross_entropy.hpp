// Cross-entropy and its gradient as a row operation. Its inputs are the logits and each row's
// label.
#pragma once

#include "wavekit/collective/softmax.hpp"
#include "wavekit/problem/integers.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
struct CrossEntropyState {
  WAVEKIT_DEVICE SoftmaxState<T> Softmax() const { return {max, sum}; }

  T max;  // this and `sum` are a SoftmaxState, whose alignment would leave padding here
  T sum;
  T labelled_logit;
  // For label smoothing: the sum of key - max, over the row's length, and the share of the row that
  // it covers. A plain mean of the logits would lose all of that to an offset that they share.
  T mean_distance;
  T share;
};

template <class T>
struct CrossEntropy {
  using Real = T;
  using State = CrossEntropyState<T>;
  static constexpr bool kIsCommutative = true;
  static constexpr bool kHasTarget = true;  // the label's logit

  struct RowConstants {
    T max;
    T normalizer;
    T labelled_gradient;
    unsigned_of_size_t<sizeof(T)> ignored;  // as wide as the rest: padding costs AMD private memory
  };

  // Keys are halved, so this maximum is the least finite one, and no gap to it overflows.
  WAVEKIT_DEVICE static State Empty() { return {NumericLimits<T>::Lowest() / 2, 0, 0, 0, 0}; }

  template <class X, int N>
  WAVEKIT_DEVICE void MaxPass(State& state, Vector<X, N> logits) const {
    state.max = Softmax().MaxKey(state.max, logits);
  }

  template <int N, class Label>
  WAVEKIT_DEVICE void AddVector(State& state, Vector<T, N> logits,
                                Vector<Label, N> /*label*/) const {
    Plus{}(state.sum,
           pairwise_sum<N>([&](int i) { return Softmax().Weight(logits[i], state.max); }));
    Plus{}(state.mean_distance, pairwise_sum<N>([&](int i) {
             return ieee::multiply(Softmax().Distance(logits[i], state.max), reciprocal_length);
           }));
    Plus{}(state.share, ieee::multiply(reciprocal_length, T{N}));
  }

  template <class Label>
  WAVEKIT_DEVICE long_index_t Target(Label label) const {
    return as_label(label);
  }
  WAVEKIT_DEVICE void AddTarget(State& state, T logit) const { state.labelled_logit = logit; }

  WAVEKIT_DEVICE void Merge(State& state, State other) const {
    SoftmaxState<T> softmax = state.Softmax();
    Softmax()(softmax, other.Softmax());
    const State low = ieee::greater(other.max, state.max) ? state : other;
    state = {
        softmax.max, softmax.sum, ieee::add(state.labelled_logit, other.labelled_logit),
        ieee::add(ieee::add(state.mean_distance, other.mean_distance), Growth(low, softmax.max)),
        ieee::add(state.share, other.share)};
  }

  template <class Reduce>
  WAVEKIT_DEVICE void MergeLanes(State& state, const Reduce& reduce) const {
    SoftmaxState<T> softmax = state.Softmax();
    Softmax().MergeLanes(softmax, reduce);
    const T mean_distance = ieee::add(state.mean_distance, Growth(state, softmax.max));
    state = {softmax.max, softmax.sum, reduce(state.labelled_logit, Plus{}),
             reduce(mean_distance, Plus{}), reduce(state.share, Plus{})};
  }

  template <class Label>
  WAVEKIT_DEVICE void Report(State row, Label given, T& loss) const {
    // The target's mean Distance. A part that has no weight must not turn -inf into NaN.
    T distance = 0;
    if (label_weight > 0)
      distance = ieee::multiply(label_weight, Softmax().Distance(row.labelled_logit, row.max));
    if (ieee::greater(smoothing, 0)) Plus{}(distance, ieee::multiply(smoothing, row.mean_distance));
    const long_index_t label = as_label(given);
    loss = ieee::subtract(logarithm(row.sum), ieee::multiply(distance, Softmax().Slope()));
    if (!IsClass(label)) loss = NumericLimits<T>::QuietNaN();
    if (label == ignore_index) loss = 0;
  }

  template <class Label>
  WAVEKIT_DEVICE RowConstants Finish(State row, Label given) const {
    const long_index_t label = as_label(given);
    const T normalizer = IsClass(label) ? ieee::multiply(grad_scale, reciprocal(row.sum))
                                        : NumericLimits<T>::QuietNaN();
    return {row.max, normalizer,
            Gradient(row.labelled_logit, row.max, normalizer, scaled_label_target),
            label == ignore_index ? 1U : 0U};
  }

  template <class Label>
  WAVEKIT_DEVICE void Map(RowConstants row, T logit, Label /*label*/, T& dlogit) const {
    const T gradient = Gradient(logit, row.max, row.normalizer, scaled_other_target);
    dlogit = row.ignored != 0 ? 0 : gradient;
  }

  WAVEKIT_DEVICE T MapTarget(RowConstants row) const {
    return row.ignored != 0 ? 0 : row.labelled_gradient;
  }

  long_index_t length;
  long_index_t ignore_index;
  T reciprocal_length;
  T smoothing;
  T label_weight;  // 1 - smoothing, rounded once
  T grad_scale;
  T scaled_label_target;
  T scaled_other_target;

 private:
  WAVEKIT_DEVICE static SoftmaxOperator<T, false> Softmax() {
    constexpr auto kUnscaled = SoftmaxOperator<T, false>::WithHalvedKeys();
    return kUnscaled;
  }

  // What a state's `mean_distance` gains when its maximum rises to this one.
  WAVEKIT_DEVICE static T Growth(const State& state, T max) {
    return ieee::multiply(state.share, ieee::subtract(state.max, max));
  }

  WAVEKIT_DEVICE bool IsClass(long_index_t label) const { return 0 <= label && label < length; }

  WAVEKIT_DEVICE static T Gradient(T logit, T max, T normalizer, T target) {
    return ieee::subtract(ieee::multiply(Softmax().Weight(logit, max), normalizer), target);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
