// What each row or element adds to the metrics.
#pragma once

#include <cstdint>

#include "wavekit/functor/element_wise.hpp"
#include "wavekit/ops/metrics/metrics.hpp"
#include "wavekit/problem/integers.hpp"
#include "wavekit/tensor/index_map.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// A row's likeliest class and its log-probability give that of any other class.
template <Source Logits, Source Labels, class Real>
struct ClassificationTerm {
  WAVEKIT_DEVICE void operator()(Metrics& sum, long_index_t row) const {
    const Offsets<3> at = rows(row);
    const long_index_t label = as_label(load_one(labels, at[1]));
    if (label == ignore_index) return;
    const auto logit = [&](long_index_t i) {
      return type_convert<double>(load_one(logits, at[0] + i * step));
    };
    const long_index_t best = best_classes[at[2]];
    sum.samples += 1;
    sum.correct += label == best ? 1 : 0;
    sum.cross_entropy += label >= 0 && label < classes
                             ? ieee::subtract(ieee::subtract(logit(best), logit(label)),
                                              type_convert<double>(best_log_probabilities[at[2]]))
                             : NumericLimits<double>::QuietNaN();
  }

  Logits logits;
  Labels labels;
  const std::int64_t* best_classes;
  const Real* best_log_probabilities;
  long_index_t classes;
  long_index_t step;
  long_index_t ignore_index;
  IndexMap<3> rows;  // in the logits, the labels and the two arrays
};

template <Source Predictions, Source Targets>
struct RegressionTerm {
  WAVEKIT_DEVICE void operator()(Metrics& sum, long_index_t element) const {
    const Offsets<2> at = elements(element);
    const double error = ieee::subtract(type_convert<double>(load_one(predictions, at[0])),
                                        type_convert<double>(load_one(targets, at[1])));
    sum.squared_error = ieee::add(sum.squared_error, ieee::multiply(error, error));
    sum.absolute_error = ieee::add(sum.absolute_error, absolute(error));
  }

  Predictions predictions;
  Targets targets;
  IndexMap<2> elements;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
