// Cross-entropy and its gradient as an operation of the row engine.
#pragma once

#include "wavekit/collective/softmax.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class T>
struct CrossEntropyStatistic {
  SoftmaxState<T> softmax;
  // Picked up on the way, so that no label is ever used as an address.
  T labelled_logit;
  T mean_logit;
};

template <class T, Source Labels, Sink Losses>
struct CrossEntropy {
  static constexpr int kInputs = 1;
  static constexpr int kRowTensors = 2;  // the labels and the losses
  using Real = T;
  using Statistic = CrossEntropyStatistic<T>;

  struct Row {
    long_index_t label;
    long_index_t loss_address;
  };

  struct Factors {
    long_index_t label;
    T max;
    T normalizer;
  };

  WAVEKIT_DEVICE Row Begin(const Offsets<4>& offsets) const {
    const auto label = load_one(labels, offsets[2]);
    // The largest unsigned labels mustn't wrap round to a negative ignore_index.
    const bool wraps = std::is_unsigned_v<decltype(label)> && static_cast<long_index_t>(label) < 0;
    return {wraps ? length : static_cast<long_index_t>(label), offsets[3]};
  }

  WAVEKIT_DEVICE static Statistic Empty() { return {SoftmaxState<T>::Empty(), 0, 0}; }

  template <class X, int N>
  WAVEKIT_DEVICE void Raise(Statistic& base, Vector<X, N> logits) const {
    base.softmax.max = Softmax().MaxKey(base.softmax.max, logits);
  }

  WAVEKIT_DEVICE Statistic Term(Row row, Statistic base, long_index_t position,
                                Array<T, 1> logit) const {
    const T max = base.softmax.max;
    return {{max, Softmax().Weight(logit[0], max)},
            position == row.label ? logit[0] : 0,
            logit[0] * reciprocal_length};
  }

  WAVEKIT_DEVICE void Add(Statistic& total, Statistic part) const {
    Plus{}(total.softmax.sum, part.softmax.sum);
    AddLogits(total, part);
  }

  WAVEKIT_DEVICE void Merge(Statistic& total, Statistic part) const {
    Softmax()(total.softmax, part.softmax);
    AddLogits(total, part);
  }

  WAVEKIT_DEVICE void Report(Row row, Statistic total) const {
    const T max = total.softmax.max;
    T loss = logarithm(total.softmax.sum);
    // A part of the target that has no weight must not turn a logit of -inf into NaN.
    if (smoothing < 1) loss += (1 - smoothing) * (max - total.labelled_logit);
    if (smoothing > 0) loss += smoothing * (max - total.mean_logit);
    if (!IsClass(row.label)) loss = NumericLimits<T>::QuietNaN();
    store_one(losses, row.loss_address, row.label == ignore_index ? 0 : loss);
  }

  WAVEKIT_DEVICE Factors Finish(Row row, Statistic total) const {
    return {row.label, total.softmax.max,
            IsClass(row.label) ? grad_scale / total.softmax.sum : NumericLimits<T>::QuietNaN()};
  }

  WAVEKIT_DEVICE T Map(Factors factors, long_index_t position, Array<T, 1> logit) const {
    const T gradient = Softmax().Weight(logit[0], factors.max) * factors.normalizer -
                       (position == factors.label ? scaled_label_target : scaled_other_target);
    return factors.label == ignore_index ? 0 : gradient;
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
