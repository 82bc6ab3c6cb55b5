#pragma once

#include <cstdint>

#include "wavekit/platform/ieee.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// Sums over samples. Those of any batches or devices merge with +.
struct Metrics {
  WAVEKIT_HOST_DEVICE constexpr Metrics& operator+=(const Metrics& other) {
    samples += other.samples;
    correct += other.correct;
    cross_entropy = ieee::add(cross_entropy, other.cross_entropy);
    squared_error = ieee::add(squared_error, other.squared_error);
    absolute_error = ieee::add(absolute_error, other.absolute_error);
    return *this;
  }

  friend constexpr Metrics operator+(Metrics a, const Metrics& b) { return a += b; }
  constexpr bool operator==(const Metrics&) const = default;

  // Multiplies the three losses, and leaves the counts.
  constexpr Metrics Scaled(double factor) const {
    return {samples, correct, factor * cross_entropy, factor * squared_error,
            factor * absolute_error};
  }

  // NaN if there are no samples.
  double Accuracy() const { return static_cast<double>(correct) / static_cast<double>(samples); }
  // In samples a second.
  double Throughput(double seconds) const { return static_cast<double>(samples) / seconds; }

  std::int64_t samples = 0;
  std::int64_t correct = 0;
  double cross_entropy = 0;
  double squared_error = 0;
  double absolute_error = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI
