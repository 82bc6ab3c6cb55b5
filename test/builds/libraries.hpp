// What the libraries of libraries.cmake export. All pointers are to device memory.
#pragma once

#include <cstdint>

#include "wavekit/numeric/element.hpp"
#include "wavekit/ops/reduce/options.hpp"
#include "wavekit/ops/softmax/options.hpp"
#include "wavekit/runtime/context.hpp"

#pragma GCC visibility push(default)
namespace wavekit_test {

namespace wk = wavekit;

void softmax_library(wk::Context& ctx, const wk::half_t* x, float* y, int rows, int columns);
// The greatest of each row. The second makes a context of its own.
void topk_library(wk::Context& ctx, const std::int16_t* x, std::int16_t* values, int* indices,
                  int rows, int columns);
void topk_library(const std::int16_t* x, std::int16_t* values, int* indices, int rows, int columns);

// Each works on one row of n elements, and waits.
namespace fast_math {

void smallest(const float* x, int n, float* values, int* indices, int k);
void max(const float* x, int n, float* y, int* index, const wk::ReduceOptions& options);
void add(const float* x, int n, float* y, const wk::ReduceOptions& options);
void add(const double* x, int n, double* y, const wk::ReduceOptions& options);
void norm2(const float* x, int n, float* y, const float* dy, float* dx);
void softmax(const float* x, int n, float* y, const wk::SoftmaxOptions& options, bool log);
void cross_entropy(const float* x, int n, const int* label, float* loss, double smoothing);
void cast(const float* x, int n, double* wide, float* back, bool* nonzero, int* whole);

}  // namespace fast_math

// These share one context on the default stream.
namespace per_thread {

void start_sum(const int* x, int n, int* sum);
void wait();

}  // namespace per_thread

void transpose_without_exceptions(const int* x, int* y, int rows, int columns, int y_rows);
// Returns whether the other headers' macros are still defined.
bool sum_after_system_headers(const std::uint8_t* x, int n, int* sum);

}  // namespace wavekit_test
#pragma GCC visibility pop
