// One call to check, and the functions that make it. types.cpp compiles them for a few types.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "support/shapes.hpp"
#include "wavekit/cross_entropy.hpp"
#include "wavekit/softmax.hpp"

namespace wavekit_test {

namespace wk = wavekit;
namespace engine = wk::detail::resident;

struct Spot {
  Extents strides = {};  // packed if empty
  int misalignment = 0;
};

struct Trial {
  Extents lengths;
  std::vector<int> axes = {-1};
  Spot input = {};
  std::optional<Spot> output = {};    // by default, like the input
  std::optional<Spot> gradient = {};  // dy, likewise
  bool log = false;
  bool in_place = false;
  double scale = 1;
  double alpha = 1;  // for cross-entropy, grad_scale
  double beta = 0;   // for gradients, anything but 0 accumulates
  double smoothing = 0;
  bool loss_only = false;
  std::vector<double> values = {};  // of the first input: random if empty
  Extents labels = {};              // likewise
  std::optional<engine::Tuning> tuning = {};

  Placement At(const std::optional<Spot>& spot = {}) const {
    return {lengths, spot.value_or(input).strides, spot.value_or(input).misalignment};
  }
};

inline std::ostream& operator<<(std::ostream& out, const Trial& trial) {
  out << "input " << trial.At() << "; output " << trial.At(trial.output) << "; axes";
  for (const int axis : trial.axes) out << ' ' << axis;
  return out << "; log " << trial.log << ", in place " << trial.in_place << ", scale "
             << trial.scale << ", beta " << trial.beta << ", tuned " << trial.tuning.has_value();
}

// Small blocks, with which small tensors need clusters, rounds and parts.
struct CrampedPolicy : wk::SoftmaxPolicy {
  static constexpr int kSmallElements = 0;
  static constexpr int kBlockSize = 64;
  static constexpr int kSoloBlockSize = 64;
  static constexpr int kLargestBlockSize = 64;
  static constexpr int kLargestClusterSize = 3;
  static constexpr int kRounds = 3;
  static constexpr int kShortRowBytes = 32;
  static constexpr int kStagedRowBytes = 24;
  static constexpr int kStagedLaneBytes = 16;
  static constexpr int kStagedColumnBytes = 160;
  static constexpr int kTinyColumnBytes = 64;
};

inline constexpr engine::Tuning kCramped = engine::Tuning::Of<CrampedPolicy>();

// The usual limits, with which small tensors get the kernels of large ones.
struct NeverSmallPolicy : wk::SoftmaxPolicy {
  static constexpr int kSmallElements = 0;
};

inline constexpr engine::Tuning kNeverSmall = engine::Tuning::Of<NeverSmallPolicy>();

inline constexpr std::optional<engine::Tuning> kEachTuning[] = {std::nullopt, kNeverSmall,
                                                                kCramped};

template <class T>
using View = wk::TensorView<T, wk::Layout>;

// The public calls. With a tuning, the same code by way of its inner entry points.
template <class X, class Y = X>
struct Forward {
  static void Call(wk::Context& ctx, View<X> x, View<Y> y, const wk::SoftmaxOptions& options = {},
                   bool log = false, const std::optional<engine::Tuning>& tuning = {});
  static testing::AssertionResult Check(wk::Context& ctx, const Trial& trial);
};

template <class T>
struct Backward {
  static void Call(wk::Context& ctx, View<T> y, View<T> dy, View<T> dx,
                   const wk::SoftmaxBackwardOptions& options = {}, bool log = false,
                   const std::optional<engine::Tuning>& tuning = {});
  static testing::AssertionResult Check(wk::Context& ctx, const Trial& trial);
};

template <class T>
struct CrossEntropy {
  using Loss = wk::compute_type_t<T>;
  static void Call(wk::Context& ctx, View<T> logits, View<std::int64_t> labels, View<Loss> loss,
                   const std::optional<View<T>>& dlogits,
                   const wk::CrossEntropyOptions& options = {},
                   const std::optional<engine::Tuning>& tuning = {});
  static testing::AssertionResult Check(wk::Context& ctx, const Trial& trial);
};

using Checker = testing::AssertionResult (*)(wk::Context&, const Trial&);

// Layouts that between them reach every kernel, and with kCramped every way of sharing out a row.
inline std::vector<Trial> assorted_layouts() {
  return {
      {{37, 8}},
      {{19, 48}},
      {{5, 528}},
      {{5, 5000}},
      {{7, 3001}},
      {{1, 20011}},
      {{70, 77}},
      {{11, 197}, {1}, {{}, 3}},
      {{300, 3}},
      {{9, 64}, {1}, {{}, 1}},
      {{41, 1}},
      {{9, 21}, {1}, {{24, 1}, 2}},
      {{5, 301}, {1}, {{}, 1}, Spot{{}, 2}},
      {{2, 4500}, {1}, {{}, 0}, Spot{{}, 1}},
      {{3, 21, 48}, {1}},
      {{2, 3, 208}, {1}},
      {{2, 7, 1301}, {1}, {{}, 1}},
      {{13, 10, 7}, {1}},
      {{150, 72}, {0}},
      {{1100, 16}, {0}, {{20, 1}}},
      {{301, 67}, {0}},
      {{9001, 3}, {0}},
      {{2, 900, 29}, {1}, {{-26200, 29, 1}, 3}},
      {{70, 24}, {1}, {{}, 1}},
      {{40, 32}, {1}, {{}, 3}},
      {{70, 600}, {0}, {{}, 1}},
      {{300, 2}},
      {{99, 7}},
      {{5, 3, 64}, {0, 2}},
      {{130, 2, 96}, {0, 2}},
      {{35, 2, 96}, {0, 2}},
      {{170, 301}, {0}},
      {{1100, 67}, {0}, {{}, 1}, Spot{{}, 5}},
      {{700, 101}, {0}, {{103, 1}, 1}},
      {{2, 1501, 5}, {1}, {{}, 3}},
      {{3, 2, 41, 37}, {0, 2}},
      {{3, 2, 7, 70}, {0, 2}},
      {{3, 50, 9}, {0, 2}},
      {{7, 70, 2}, {0, 2}},
      {{200, 41, 3}, {0, 2}},
      {{5, 2, 1201}, {0, 2}},
      {{70, 16, 2}, {1}},
      {{2, 1500}, {1}, {{3000, 2}}},
      {{5, 2601}, {0}},
      {{90, 6, 5}, {0, 2}},
      {{6, 2, 11, 12}, {0, 2}},
      {{3, 5, 7}, {0, 1, 2}},
      {{3, 5, 7}, {}},
      {{2, 4, 2, 2}, {1}, {{32, 4, 2, 1}}},
      {{4, 6}, {1}, {{-1, 4}}},
      {{6, 40}, {1}, {{40, -1}}, Spot{}},
      {{33, 45}, {1}, {}, Spot{{1, 33}}},
      {{}, {}},
  };
}

}  // namespace wavekit_test
