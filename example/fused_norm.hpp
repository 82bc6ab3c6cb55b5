// Residual add, RMS norm and fp8 quantisation with a scale for each row, in one read and one write.
#pragma once

#include "wavekit/rows.hpp"

namespace fused {

namespace wk = wavekit;

// sum = x + residual, and q * scale = sum / sqrt(mean(sum * sum) + epsilon) * weight.
struct AddNormQuantize {
  struct State {
    float squares;
    float largest;  // of |sum * weight|
  };
  struct RowConstants {
    float multiplier;
  };
  static constexpr float kLargestFp8 = 448;

  WAVEKIT_DEVICE State Empty() const { return {0, 1e-30F}; }  // so that zeros don't give 0 / 0
  WAVEKIT_DEVICE void Add(State& state, float x, float residual, float weight) const {
    const float sum = x + residual;
    Merge(state, {sum * sum, fabsf(sum * weight)});
  }
  WAVEKIT_DEVICE void Merge(State& state, State other) const {
    state = {state.squares + other.squares, fmaxf(state.largest, other.largest)};
  }
  WAVEKIT_DEVICE void Report(State row, float& scale) const {
    scale = row.largest / kLargestFp8 * wk::math::rsqrt(row.squares / length + epsilon);
  }
  WAVEKIT_DEVICE RowConstants Finish(State row) const { return {kLargestFp8 / row.largest}; }
  WAVEKIT_DEVICE void Map(RowConstants row, float x, float residual, float weight, float& sum,
                          float& q) const {
    sum = x + residual;
    q = sum * weight * row.multiplier;
  }

  float length;
  float epsilon;
};

void add_norm_quantize(wk::Context& ctx, const auto& x, const auto& residual, const auto& weight,
                       auto&& sum, auto&& q, auto&& scale) {
  const AddNormQuantize op{static_cast<float>(x.View().Length(-1)), 1e-5F};
  wk::transform_rows(ctx, op, wk::inputs(x, residual, wk::per_column(weight)),
                     wk::outputs(sum, q, wk::per_row(scale)));
}

}  // namespace fused
