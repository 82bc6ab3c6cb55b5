// Compares a seeded sample of a result with a reference on the host. A mismatch throws.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/trial.hpp"

namespace bench {

// The first and last of `rows` rows, and as many others as take a few milliseconds to check.
std::vector<std::int64_t> sample_rows(std::int64_t rows, std::int64_t row_length);
std::vector<std::int64_t> sample_rows(const Operand& tensor, const std::vector<int>& axes);

// Where a value sits, for the message.
struct Place {
  const char* tensor;
  std::int64_t row;
  std::int64_t column;
};

// `got` must be `want`, rounded to `type`, give or take `slack`. NaN matches only NaN.
void expect_near(const Place& place, double got, long double want, const Element& type,
                 long double slack);
void expect_equal(const Place& place, double got, double want);

// The roundoff of the type that arithmetic on `tensor` is done in.
double compute_roundoff(const Operand& tensor);

// The log of the sum of exp(x): NaN for a row that is all -inf.
long double log_sum_exp(const std::vector<double>& row);

void check_softmax(const Trial& trial, const Operand& x, const Operand& y, bool log);

// These take the operator from the case. `y` and `indices` keep the reduced axes, as 1.
void check_reduce(const Trial& trial, const Operand& x, const Operand& y);
void check_arg_reduce(const Trial& trial, const Operand& x, const Operand& y,
                      const Operand& indices);

// Checks that a row of `indices` names the best of that row of `x`, and returns their values.
std::vector<double> check_selection(const Trial& trial, const Operand& x, const Operand& indices,
                                    std::int64_t row, bool largest, bool sorted);
void check_topk(const Trial& trial, const Operand& x, const Operand& values, const Operand& indices,
                bool largest, bool sorted);

// `packed` must hold the elements of `slice` of `other`, in order; rounded, if the types differ.
void check_copy(const Trial& trial, const Operand& packed, const Operand& other,
                const Slice& slice);

}  // namespace bench
