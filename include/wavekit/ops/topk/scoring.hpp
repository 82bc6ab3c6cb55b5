// What a top-k writes for its winners: their own values, or their softmax probabilities.
#pragma once

#include "wavekit/collective/softmax.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

struct OwnValues {
  static constexpr bool kNormalizes = false;
  struct State {};
};

template <class Real>
struct Probabilities {
  static constexpr bool kNormalizes = true;
  using State = SoftmaxState<Real>;

  WAVEKIT_DEVICE Real Score(Real value, const State& state) const {
    return log ? softmax.LogProbability(value, state) : softmax.Probability(value, state);
  }

  SoftmaxOperator<Real, false> softmax;
  bool over_winners;  // normalise over the k winners, and not over the whole row
  bool log;
};

// A thread's state over a stream of any length. Merging short runs keeps the rounding error small.
template <class Scoring>
class RunningState {
 public:
  using State = Scoring::State;

  WAVEKIT_DEVICE explicit RunningState(const Scoring& scoring) : scoring_(scoring) {
    if constexpr (Scoring::kNormalizes) recent_ = earlier_ = earliest_ = State::Empty();
  }

  // Takes the vectors that SoftmaxOperator::Include does.
  template <class... Vectors>
  WAVEKIT_DEVICE void Include([[maybe_unused]] const Vectors&... vectors) {
    if constexpr (Scoring::kNormalizes) scoring_.softmax.Include(recent_, vectors...);
  }

  WAVEKIT_DEVICE void Merge([[maybe_unused]] const State& other) {
    if constexpr (Scoring::kNormalizes) scoring_.softmax(recent_, other);
  }

  // Call it after every few Includes or Merges.
  WAVEKIT_DEVICE void Step() {
    if constexpr (Scoring::kNormalizes) {
      if (++steps_ % kStepsPerRun != 0) return;
      scoring_.softmax(earlier_, recent_);
      recent_ = State::Empty();
      if (steps_ % kStepsPerLongRun != 0) return;
      scoring_.softmax(earliest_, earlier_);
      earlier_ = State::Empty();
    }
  }

  WAVEKIT_DEVICE State Total() const {
    State total = earlier_;
    if constexpr (Scoring::kNormalizes) {
      scoring_.softmax(total, recent_);
      if (steps_ >= kStepsPerLongRun) scoring_.softmax(total, earliest_);
    }
    return total;
  }

 private:
  static constexpr unsigned kStepsPerRun = 16;
  static constexpr unsigned kStepsPerLongRun = 1024;

  const Scoring& scoring_;
  State recent_{};
  State earlier_{};
  State earliest_{};
  unsigned steps_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
