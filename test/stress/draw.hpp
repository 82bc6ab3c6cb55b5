// The random choices of one case: its shape, its tensors' layouts, its values and its options.
#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <sstream>

#include "ops/topk/reference.hpp"
#include "support/shapes.hpp"
#include "support/values.hpp"

namespace wavekit_test::stress {

// What a test fixes. The seed decides the rest.
struct Scenario {
  Extents lengths = {};
  int axis = -1;  // if the lengths are given
  std::optional<std::int64_t> k = {};
  std::optional<std::int64_t> pieces = {};
  // Element i of each row of the first input.
  std::function<double(std::int64_t i, std::int64_t length)> row = {};
  Extents strides = {};  // of the first input
  // Tensors are packed and aligned, with the default tuning, on the whole device.
  bool plain = false;
  std::optional<int> misaligned = {};  // the one tensor of a plain case that is off by an element
};

struct RowShape {
  Rows AsRows() const { return {lengths, axes}; }

  std::int64_t RowLength() const {
    std::int64_t length = 1;
    for (const int axis : axes) length *= lengths[axis];
    return length;
  }

  Extents With(std::int64_t length) const {
    Extents changed = lengths;
    for (const int axis : axes) changed[axis] = length;
    return changed;
  }

  Extents lengths;
  std::vector<int> axes;
};

enum class AxisCount { kOne, kAny };

// Values are made only for a case that runs, so that planning thousands of them is quick.
using Numbers = std::function<std::vector<double>()>;

class Draw : public Random {
 public:
  Draw(std::uint64_t seed, Scenario scenario)
      : Random(Scrambled(seed)), scenario_(std::move(scenario)) {}

  const Scenario& Fixed() const { return scenario_; }
  bool OneIn(int count) { return Between(1, count) == 1; }

  // As likely to be between 10 and 100 as between 100 and 1000.
  std::int64_t OfAnyMagnitude(double least, double most) {
    return std::llround(least * std::pow(most / least, Uniform(0, 1)));
  }

  template <class T>
  T Noted(const char* name, T value) {
    notes_ << ", " << name << ' ' << value;
    return value;
  }

  bool Flag(const char* name, int one_in) { return Noted(name, OneIn(one_in)); }

  // Mostly the usual value.
  double Option(const char* name, double usual, const std::vector<double>& others) {
    return Noted(name, OneIn(3) ? others[Between(0, std::ssize(others) - 1)] : usual);
  }

  bool Tuned() { return Noted("tuned", OneIn(2) && !scenario_.plain); }
  std::string Notes() const { return notes_.str(); }

  std::vector<int> Permutation(std::size_t rank) {
    std::vector<int> perm(rank);
    std::iota(perm.begin(), perm.end(), 0);
    for (std::size_t i = 1; i < rank; ++i) std::swap(perm[i], perm[Between(0, i)]);
    return perm;
  }

  RowShape AnyShape(AxisCount count) {
    RowShape shape{scenario_.lengths.empty() ? AnyLengths(count) : scenario_.lengths, {}};
    const int rank = static_cast<int>(shape.lengths.size());
    if (!scenario_.lengths.empty()) {
      shape.axes = {(scenario_.axis + rank) % rank};
    } else if (count == AxisCount::kAny && (rank == 0 || OneIn(3))) {
      shape.axes = Permutation(rank);
      shape.axes.resize(OneIn(20) ? 0 : Between(std::min(rank, 2), rank));
    } else {
      shape.axes = {OneIn(4) ? rank - 1 : static_cast<int>(Between(0, rank - 1))};
    }
    return shape;
  }

  // As a caller may write them: some counted from the end.
  std::vector<int> Spelled(std::vector<int> axes, std::size_t rank) {
    for (int& axis : axes) axis = Noted("axis", OneIn(3) ? axis - static_cast<int>(rank) : axis);
    return axes;
  }

  // Rows of every pattern, infinities and NaN among them. A bound scales the finite values to it.
  Numbers AnyRows(const RowShape& shape, double bound = kInf) {
    return [shape, bound, seed = Bits() >> 1, row = scenario_.row] {
      const Rows rows = shape.AsRows();
      std::vector<double> numbers = patterned_rows(rows, seed);
      for (double& number : numbers) {
        if (std::isfinite(bound) && std::isfinite(number)) {
          number = std::fmod(number, 131) * bound / 131;
        }
      }
      for (std::int64_t i = 0, length = std::ssize(rows.steps); row && i < length; ++i) {
        for (const std::int64_t start : rows.starts)
          numbers[start + rows.steps[i]] = row(i, length);
      }
      return numbers;
    };
  }

  Numbers UniformIn(const Extents& lengths, double low, double high) {
    return [=, seed = Bits()] { return random_values<double>(product(lengths), seed, low, high); };
  }

 private:
  // Neighbouring seeds would otherwise start alike.
  static std::uint64_t Scrambled(std::uint64_t seed) {
    for (int round = 0; round < 2; ++round) seed = Random{seed}.Bits();
    return seed;
  }

  // Most tensors are small. The few large ones reach the plans that fill a whole device.
  Extents AnyLengths(AxisCount count) {
    std::int64_t rank = OneIn(8) ? Between(4, 8) : Between(1, 3);
    if (OneIn(50)) rank = Between(9, 32);
    if (OneIn(100) && count == AxisCount::kAny) rank = 0;
    auto room = static_cast<double>(OneIn(8) ? OfAnyMagnitude(1, 512) : OfAnyMagnitude(512, 32768));
    if (OneIn(50)) room = static_cast<double>(OfAnyMagnitude(0x1p15, OneIn(20) ? 0x1p22 : 0x1p18));
    const bool round = OneIn(2);
    Extents lengths(rank);
    std::int64_t left = rank;
    for (const int axis : Permutation(rank)) {
      const double share = --left == 0 ? 1 : Uniform(0, 2) / static_cast<double>(left + 1);
      std::int64_t length = std::llround(std::pow(std::max(room, 1.0), share));
      if (round && length >= 8) length -= length % (length >= 16 ? 16 : 8);
      if (OneIn(8))
        length = (std::int64_t{1} << std::ilogb(length)) + Between(length > 1 ? -1 : 0, 1);
      lengths[axis] = length;
      room /= static_cast<double>(length);
    }
    if (rank > 0 && OneIn(50)) lengths[Between(0, rank - 1)] = 0;
    return lengths;
  }

  Scenario scenario_;
  std::ostringstream notes_;
};

}  // namespace wavekit_test::stress
