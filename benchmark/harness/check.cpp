#include "harness/check.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

[[noreturn]] void fail(const Place& place, double got, long double want) {
  std::ostringstream message;
  message << std::setprecision(10) << "wrong " << place.tensor << " in row " << place.row
          << ", column " << place.column << ": " << got << " instead of " << want;
  throw std::runtime_error(message.str());
}

struct Entry {
  double value;
  std::int64_t index;
};

// The benchmark's data has no NaN.
bool precedes(const Entry& a, const Entry& b, bool largest) {
  if (a.value == b.value) return a.index < b.index;
  return (a.value > b.value) == largest;
}

Entry find_extreme(const Trial& trial, const Operand& x, std::int64_t row) {
  const std::string fn = trial.Spec().Text("fn");
  const bool absolute = fn == "AMAX";
  const bool largest = fn != "MIN";
  Entry extreme{0, -1};
  std::int64_t first = 0;
  trial.Stream(x, row_of(x.lengths, trial.Spec().Axes(), row), [&](const auto& batch) {
    Entry best = extreme;  // A local stays in registers.
    for (std::int64_t i = 0; i < std::ssize(batch); ++i) {
      const double value = absolute ? std::abs(batch[i]) : batch[i];
      if (best.index < 0 || (largest ? value > best.value : value < best.value))
        best = {value, first + i};
    }
    extreme = best;
    first += std::ssize(batch);
  });
  return extreme;
}

struct RowSums {
  long double sum = 0;
  long double sum_of_magnitudes = 0;
};

// The data is `float` at most, so a double holds the sum of a short run with bits to spare.
RowSums add_up(const Trial& trial, const Operand& x, std::int64_t row) {
  constexpr std::size_t kRun = 256;
  const std::string fn = trial.Spec().Text("fn");
  const bool absolute = fn == "NORM1";
  const bool square = fn == "NORM2";
  RowSums sums;
  trial.Stream(x, row_of(x.lengths, trial.Spec().Axes(), row), [&](const auto& batch) {
    for (std::size_t first = 0; first < batch.size(); first += kRun) {
      double sum = 0;
      double magnitudes = 0;
      for (std::size_t i = first; i < std::min(first + kRun, batch.size()); ++i) {
        const double term = square ? batch[i] * batch[i] : batch[i];
        sum += term;
        magnitudes += std::abs(term);
      }
      sums.sum += absolute ? magnitudes : sum;
      sums.sum_of_magnitudes += magnitudes;
    }
  });
  return sums;
}

double read_one(const Trial& trial, const Operand& tensor, std::int64_t index) {
  return trial.Read(tensor, {.offset = index, .lengths = {}, .strides = {}}).front();
}

}  // namespace

std::vector<std::int64_t> sample_rows(std::int64_t rows, std::int64_t row_length) {
  constexpr std::int64_t kElementsToCheck = 1 << 18;
  constexpr std::int64_t kMostRows = 32;
  std::set<std::int64_t> sample = {0, rows - 1};
  std::mt19937_64 random(rows);
  const std::int64_t wanted = std::min({rows, kMostRows, kElementsToCheck / row_length});
  while (std::ssize(sample) < wanted) sample.insert(static_cast<std::int64_t>(random() % rows));
  return {sample.begin(), sample.end()};
}

std::vector<std::int64_t> sample_rows(const Operand& tensor, const std::vector<int>& axes) {
  const std::int64_t rows = volume(with_length(tensor.lengths, axes, 1));
  return sample_rows(rows, volume(tensor.lengths) / rows);
}

void expect_near(const Place& place, double got, long double want, const Element& type,
                 long double slack) {
  if (got == want || (std::isnan(got) && std::isnan(want))) return;
  // Past the end of its range a type either saturates or overflows.
  if (want > type.largest && got >= type.largest) return;
  if (want < type.lowest && got <= type.lowest) return;
  const long double rounding = std::max<long double>(type.roundoff * std::abs(want), type.spacing);
  if (std::isfinite(want) && std::abs(got - want) <= rounding + slack) return;
  fail(place, got, want);
}

void expect_equal(const Place& place, double got, double want) {
  if (got != want) fail(place, got, want);
}

double compute_roundoff(const Operand& tensor) { return std::min(tensor.Type().roundoff, 0x1p-24); }

long double log_sum_exp(const std::vector<double>& row) {
  const double largest = std::ranges::max(row);
  long double sum = 0;
  for (const double value : row) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

void check_softmax(const Trial& trial, const Operand& x, const Operand& y, bool log) {
  const std::vector<int> axes = trial.Spec().Axes();
  const double tolerance = 67 * compute_roundoff(x);  // The documented 4e-6, for float.
  for (const std::int64_t row : sample_rows(x, axes)) {
    const Slice slice = row_of(x.lengths, axes, row);
    const std::vector<double> input = trial.Read(x, slice);
    const std::vector<double> output = trial.Read(y, slice);
    const auto normalizer = static_cast<double>(log_sum_exp(input));
    for (std::int64_t i = 0; i < std::ssize(input); ++i) {
      const double want = log ? input[i] - normalizer : std::exp(input[i] - normalizer);
      expect_near({"y", row, i}, output[i], want, y.Type(), tolerance * (std::abs(want) + log));
    }
  }
}

void check_reduce(const Trial& trial, const Operand& x, const Operand& y) {
  const std::string fn = trial.Spec().Text("fn");
  const long double length = static_cast<long double>(volume(x.lengths)) / volume(y.lengths);
  for (const std::int64_t row : sample_rows(x, trial.Spec().Axes())) {
    const double got = read_one(trial, y, row);
    if (fn == "MIN" || fn == "MAX" || fn == "AMAX") {
      expect_equal({"y", row, 0}, got, find_extreme(trial, x, row).value);
      continue;
    }
    const RowSums sums = add_up(trial, x, row);
    const auto finish = [&](long double sum) {
      return fn == "NORM2" ? std::sqrt(sum) : fn == "AVG" ? sum / length : sum;
    };
    // Twice the bound for pairwise summation.
    const long double tolerance = 2 * (1 + std::log2(length)) * compute_roundoff(x);
    expect_near({"y", row, 0}, got, finish(sums.sum), y.Type(),
                tolerance * finish(sums.sum_of_magnitudes));
  }
}

void check_arg_reduce(const Trial& trial, const Operand& x, const Operand& y,
                      const Operand& indices) {
  for (const std::int64_t row : sample_rows(x, trial.Spec().Axes())) {
    const Entry want = find_extreme(trial, x, row);
    expect_equal({"y", row, 0}, read_one(trial, y, row), want.value);
    expect_equal({"index", row, 0}, read_one(trial, indices, row), want.index);
  }
}

std::vector<double> check_selection(const Trial& trial, const Operand& x, const Operand& indices,
                                    std::int64_t row, bool largest, bool sorted) {
  const std::vector<int> axes = trial.Spec().Axes();
  const std::vector<double> got = trial.Read(indices, row_of(indices.lengths, axes, row));
  if (got.empty()) return {};
  const auto better = [&](const Entry& a, const Entry& b) { return precedes(a, b, largest); };

  // Trimming to the best k bounds the memory, and the k-th so far screens what follows.
  std::vector<Entry> best;
  std::int64_t index = 0;
  bool screens = false;
  const auto trim = [&] {
    std::ranges::nth_element(best, best.begin() + (std::ssize(got) - 1), better);
    best.resize(got.size());
    screens = true;
  };
  trial.Stream(x, row_of(x.lengths, axes, row), [&](const auto& batch) {
    for (const double value : batch) {
      const Entry entry{value, index++};
      if (!screens || better(entry, best[got.size() - 1])) best.push_back(entry);
    }
    if (best.size() >= 2 * got.size()) trim();
  });
  trim();

  // An unsorted result is compared as a set: both sides in the order of their indices.
  std::vector<std::pair<double, std::int64_t>> slots;
  slots.reserve(got.size());
  for (const double got_index : got) slots.emplace_back(got_index, std::ssize(slots));
  if (sorted) {
    std::ranges::sort(best, better);
  } else {
    std::ranges::sort(best, {}, &Entry::index);
    std::ranges::sort(slots);
  }
  std::vector<double> values(got.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    const auto [got_index, column] = slots[i];
    expect_equal({"index", row, column}, got_index, best[i].index);
    values[column] = best[i].value;
  }
  return values;
}

void check_topk(const Trial& trial, const Operand& x, const Operand& values, const Operand& indices,
                bool largest, bool sorted) {
  const std::vector<int> axes = trial.Spec().Axes();
  for (const std::int64_t row : sample_rows(x, axes)) {
    const std::vector<double> want = check_selection(trial, x, indices, row, largest, sorted);
    const std::vector<double> got = trial.Read(values, row_of(values.lengths, axes, row));
    for (std::int64_t i = 0; i < std::ssize(got); ++i) {
      expect_equal({"value", row, i}, got[i], want[i]);
    }
  }
}

void check_copy(const Trial& trial, const Operand& packed, const Operand& other,
                const Slice& slice) {
  constexpr std::int64_t kRun = 4096;
  const std::int64_t size = volume(packed.lengths);
  const Slice whole{.offset = 0, .lengths = {size}, .strides = {1}};
  for (const std::int64_t run : sample_rows((size + kRun - 1) / kRun, kRun)) {
    const std::int64_t count = std::min(kRun, size - run * kRun);
    const std::vector<double> got = trial.Read(packed, whole, run * kRun, count);
    const std::vector<double> want = trial.Read(other, slice, run * kRun, count);
    for (std::int64_t i = 0; i < count; ++i) {
      const Place place{"element", 0, run * kRun + i};
      if (packed.type_id == other.type_id) {
        expect_equal(place, got[i], want[i]);
      } else {
        expect_near(place, got[i], want[i], packed.Type(), 0);
      }
    }
  }
}

}  // namespace bench
