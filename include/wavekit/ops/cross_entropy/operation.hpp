// Cross-entropy and its gradient as an operation of the row engine.
#pragma once

#include "wavekit/collective/softmax.hpp"
#include "wavekit/ops/common/integers.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
struct CrossEntropyStatistic {
  SoftmaxState<T> softmax;

  T labelled_logit;
  T mean_logit;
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

  WAVEKIT_DEVICE static Statistic Empty() { return {SoftmaxState<T>::Empty(), 0, 0}; }

  template <class X, int N>
  WAVEKIT_DEVICE void Raise(Statistic& base, Vector<X, N> logits) const {
    base.softmax.max = Softmax().MaxKey(base.softmax.max, logits);
  }

  WAVEKIT_DEVICE Statistic Term(Statistic base, Array<T, 1> logit) const {
    const T max = base.softmax.max;
    // Adding -0 changes nothing, so the compiler leaves it out.
    return {{max, Softmax().Weight(logit[0], max)}, -T{0}, logit[0] * reciprocal_length};
  }

  WAVEKIT_DEVICE void Mark(Statistic& total, T logit) const { total.labelled_logit = logit; }

  WAVEKIT_DEVICE void Add(Statistic& total, Statistic part) const {
    Plus{}(total.softmax.sum, part.softmax.sum);
    AddLogits(total, part);
  }

  WAVEKIT_DEVICE void Merge(Statistic& total, Statistic part) const {
    Softmax()(total.softmax, part.softmax);
    AddLogits(total, part);
  }

  WAVEKIT_DEVICE void Report(Row row, Statistic total, const Offsets<4>& offsets) const {
    const T max = total.softmax.max;
    T loss = logarithm(total.softmax.sum);
    // A part of the target that has no weight must not turn a logit of -inf into NaN.
    if (smoothing < 1) loss += (1 - smoothing) * (max - total.labelled_logit);
    if (smoothing > 0) loss += smoothing * (max - total.mean_logit);
    if (!IsClass(row.marked)) loss = NumericLimits<T>::QuietNaN();
    store_one(losses, offsets[3], row.marked == ignore_index ? 0 : loss);
  }

  WAVEKIT_DEVICE Factors Finish(Row row, Statistic total) const {
    const T max = total.softmax.max;
    const T normalizer = IsClass(row.marked) ? grad_scale * reciprocal(total.softmax.sum)
                                             : NumericLimits<T>::QuietNaN();
    return {max, normalizer,
            Softmax().Weight(total.labelled_logit, max) * normalizer - scaled_label_target,
            row.marked == ignore_index ? 1U : 0U};
  }

  WAVEKIT_DEVICE T Map(Factors factors, Array<T, 1> logit) const {
    const T gradient =
        Softmax().Weight(logit[0], factors.max) * factors.normalizer - scaled_other_target;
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
  T grad_scale;
  T scaled_label_target;
  T scaled_other_target;

 private:
  WAVEKIT_DEVICE static SoftmaxOperator<T> Softmax() {
    constexpr SoftmaxOperator<T> kUnscaled{1};
    return kUnscaled;
  }

  WAVEKIT_DEVICE bool IsClass(long_index_t label) const { return 0 <= label && label < length; }

  WAVEKIT_DEVICE static void AddLogits(Statistic& total, Statistic part) {
    Plus{}(total.labelled_logit, part.labelled_logit);
    Plus{}(total.mean_logit, part.mean_logit);
  }
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
