// Row operations that use each part of the protocol, on whole numbers, so that results are exact.
#pragma once

#include "ops/softmax/trial.hpp"
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/rows.hpp"

namespace wavekit_test {

using Doubles = std::vector<double>;

inline Doubles whole_numbers(std::int64_t count, std::uint64_t seed, int limit) {
  Random random{seed};
  Doubles numbers(count);
  for (double& number : numbers) number = static_cast<double>(random.Between(-limit, limit));
  return numbers;
}

// The shape of a per-row tensor, or with `per_column` of a per-column one, without the other axes.
inline Extents part_of(const Trial& trial, bool per_column = false) {
  Extents lengths;
  const auto rank = std::ssize(trial.lengths);
  for (int axis = 0; axis < rank; ++axis) {
    const bool along =
        std::ranges::any_of(trial.axes, [&](int given) { return (given + rank) % rank == axis; });
    if (along == per_column) lengths.push_back(trial.lengths[axis]);
  }
  return lengths;
}

// Every kind of input, and all outputs but column sums.
struct Everything {
  struct State {
    float sum;  // of x * weight + other
    float greatest;
    std::int64_t where;  // the first such x
  };

  struct RowConstants {
    float shift;
  };

  WAVEKIT_DEVICE static State Empty() { return {0, -1000, -1}; }

  WAVEKIT_DEVICE static void Add(State& state, float x, float weight, int /*bias*/,
                                 std::int64_t position, float other) {
    Merge(state, {x * weight + other, x, position});
  }

  WAVEKIT_DEVICE static void Merge(State& state, State other) {
    const bool wins = other.greatest > state.greatest ||
                      (other.greatest == state.greatest && other.where < state.where);
    state = {state.sum + other.sum, wins ? other.greatest : state.greatest,
             wins ? other.where : state.where};
  }

  WAVEKIT_DEVICE static void Report(State row, int bias, float& sum, std::int64_t& where) {
    sum = row.sum + static_cast<float>(bias);
    where = row.where;
  }

  WAVEKIT_DEVICE static RowConstants Finish(State row, int bias) {
    return {row.greatest - static_cast<float>(bias)};
  }

  WAVEKIT_DEVICE static void Map(RowConstants row, float x, float weight, int bias,
                                 std::int64_t position, float other, float& y, std::int16_t& z) {
    y = x * weight - row.shift;
    z = static_cast<std::int16_t>(position % 1000 + bias + static_cast<int>(other));
  }
};

// `call(x, weight, bias, other, y, sums, z, wheres)` runs Everything on those tensors.
template <class Call>
void check_everything(wk::Context& ctx, const Trial& trial, const Call& call) {
  SCOPED_TRACE(::testing::Message() << trial);
  const Rows rows{trial.lengths, trial.axes};
  const Doubles xs = whole_numbers(product(trial.lengths), 1, 20);
  const Doubles others = whole_numbers(product(trial.lengths), 2, 3);
  const Doubles weights = whole_numbers(std::ssize(rows.steps), 3, 3);
  const Doubles biases = whole_numbers(std::ssize(rows.starts), 4, 9);
  const GuardedTensor<wk::half_t> x{ctx, trial.At(), values_of<wk::half_t>(xs)};
  const GuardedTensor<float> other{ctx, trial.At(), values_of<float>(others)};
  const Placement columns{part_of(trial, true), trial.gradient.value_or(Spot{}).strides, 3};
  const GuardedTensor<wk::bhalf_t> weight{ctx, columns, values_of<wk::bhalf_t>(weights)};
  const GuardedTensor<int> bias{ctx, {part_of(trial)}, values_of<int>(biases)};
  const GuardedTensor<wk::half_t> separate{ctx, trial.At(trial.output)};
  const auto& y = trial.in_place ? x : separate;
  const GuardedTensor<std::int16_t> z{ctx, trial.At(trial.output)};
  const GuardedTensor<float> sums{ctx, {part_of(trial)}};
  const GuardedTensor<std::int64_t> wheres{ctx, {part_of(trial)}};
  call(x, weight, bias, other, y, sums, z, wheres);

  Doubles want_y(xs.size()), want_z(xs.size()), want_sums, want_wheres;
  for (std::size_t row = 0; row < rows.starts.size(); ++row) {
    const auto at = [&](std::int64_t i) { return rows.starts[row] + rows.steps[i]; };
    double sum = biases[row];
    std::int64_t where = rows.steps.empty() ? -1 : 0;
    for (std::int64_t i = 0; i < std::ssize(rows.steps); ++i) {
      sum += xs[at(i)] * weights[i] + others[at(i)];
      if (xs[at(i)] > xs[at(where)]) where = i;
    }
    for (std::int64_t i = 0; i < std::ssize(rows.steps); ++i) {
      want_y[at(i)] = xs[at(i)] * weights[i] - (xs[at(where)] - biases[row]);
      want_z[at(i)] = static_cast<double>(i % 1000) + biases[row] + others[at(i)];
    }
    want_sums.push_back(sum);
    want_wheres.push_back(static_cast<double>(where));
  }
  EXPECT_TRUE(same_bits(y.Get(), values_of<wk::half_t>(want_y)));
  EXPECT_TRUE(same_bits(z.Get(), values_of<std::int16_t>(want_z)));
  EXPECT_TRUE(same_bits(sums.Get(), values_of<float>(want_sums)));
  EXPECT_TRUE(same_bits(wheres.Get(), values_of<std::int64_t>(want_wheres)));
}

}  // namespace wavekit_test
