// Cross-entropy and its gradient as an operation of the row engine.
#pragma once

#include "wavekit/collective/softmax.hpp"
#include "wavekit/ops/common/integers.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
struct CrossEntropyStatistic {
  WAVEKIT_DEVICE SoftmaxState<T> Softmax() const { return {max, sum}; }

  T max;  // this and `sum` are a SoftmaxState, whose alignment would leave padding here
  T sum;
  T labelled_logit;
  // For label smoothing: the sum of key - max, over the row's length, and the share of the row that
  // it covers. A plain mean of the logits would lose all of that to an offset that they share.
  T mean_distance;
  T share;
};

template <class T, Source Labels, Sink Losses>
struct CrossEntropy {
  static constexpr int kInputs = 1;
  static constexpr int kRowTensors = 2;  // the labels and the losses
  static constexpr bool kHasMark = true;
  using Real = T;
  using Statistic = CrossEntropyStatistic<T>;

  struct Row {
    long_index_t marked;  // the label
  };

  struct Factors {
    T max;
    T normalizer;
    T labelled_gradient;
    unsigned_of_size_t<sizeof(T)> ignored;  // as wide as the rest: padding costs AMD private memory
  };

  WAVEKIT_DEVICE Row Begin(const Offsets<4>& offsets) const {
    return {as_label(load_one(labels, offsets[2]))};
  }

  // Keys are halved, so this maximum is the least finite one, and no gap to it overflows.
  WAVEKIT_DEVICE static Statistic Empty() { return {NumericLimits<T>::Lowest() / 2, 0, 0, 0, 0}; }

  template <class X, int N>
  WAVEKIT_DEVICE void Raise(Statistic& base, Vector<X, N> logits) const {
    base.max = Softmax().MaxKey(base.max, logits);
  }

  WAVEKIT_DEVICE Statistic Term(Statistic base, Array<T, 1> logit) const {
    // Adding -0 changes nothing, so the compiler leaves it out.
    return {base.max, Softmax().Weight(logit[0], base.max), -T{0},
            ieee::multiply(Softmax().Distance(logit[0], base.max), reciprocal_length),
            reciprocal_length};
  }

  WAVEKIT_DEVICE void Mark(Statistic& total, T logit) const { total.labelled_logit = logit; }

  WAVEKIT_DEVICE void Add(Statistic& total, Statistic part) const {
    Plus{}(total.sum, part.sum);
    Plus{}(total.labelled_logit, part.labelled_logit);
    Plus{}(total.mean_distance, part.mean_distance);
    Plus{}(total.share, part.share);
  }

  WAVEKIT_DEVICE void Merge(Statistic& total, Statistic part) const {
    SoftmaxState<T> softmax = total.Softmax();
    Softmax()(softmax, part.Softmax());
    // The distances of the side with the lower maximum grow by the gap between the two.
    const Statistic low = ieee::greater(part.max, total.max) ? total : part;
    const T growth = ieee::multiply(low.share, ieee::subtract(low.max, softmax.max));
    total = {softmax.max, softmax.sum, ieee::add(total.labelled_logit, part.labelled_logit),
             ieee::add(ieee::add(total.mean_distance, part.mean_distance), growth),
             ieee::add(total.share, part.share)};
  }

  WAVEKIT_DEVICE void Report(Row row, Statistic total, const Offsets<4>& offsets) const {
    // The target's mean Distance. A part that has no weight must not turn -inf into NaN.
    T distance = 0;
    if (label_weight > 0) {
      distance = ieee::multiply(label_weight, Softmax().Distance(total.labelled_logit, total.max));
    }
    if (ieee::greater(smoothing, 0))
      Plus{}(distance, ieee::multiply(smoothing, total.mean_distance));
    T loss = ieee::subtract(logarithm(total.sum), ieee::multiply(distance, Softmax().Slope()));
    if (!IsClass(row.marked)) loss = NumericLimits<T>::QuietNaN();
    store_one(losses, offsets[3], row.marked == ignore_index ? 0 : loss);
  }

  WAVEKIT_DEVICE Factors Finish(Row row, Statistic total) const {
    const T normalizer = IsClass(row.marked) ? ieee::multiply(grad_scale, reciprocal(total.sum))
                                             : NumericLimits<T>::QuietNaN();
    return {total.max, normalizer,
            Gradient(total.labelled_logit, total.max, normalizer, scaled_label_target),
            row.marked == ignore_index ? 1U : 0U};
  }

  WAVEKIT_DEVICE T Map(Factors factors, Array<T, 1> logit) const {
    const T gradient = Gradient(logit[0], factors.max, factors.normalizer, scaled_other_target);
    return factors.ignored != 0 ? 0 : gradient;
  }

  WAVEKIT_DEVICE T MarkedResult(Factors factors) const {
    return factors.ignored != 0 ? 0 : factors.labelled_gradient;
  }

  Labels labels;
  Losses losses;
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

  WAVEKIT_DEVICE bool IsClass(long_index_t label) const { return 0 <= label && label < length; }

  WAVEKIT_DEVICE static T Gradient(T logit, T max, T normalizer, T target) {
    return ieee::subtract(ieee::multiply(Softmax().Weight(logit, max), normalizer), target);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
