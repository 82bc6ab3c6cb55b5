#include "builds/libraries.hpp"
#include "wavekit/wavekit.hpp"

namespace wavekit_test::fast_math {
namespace {

using enum wk::ReduceTensorOp;

template <class T>
auto row(T* data, int n) {
  return wk::make_tensor_view(data, {n});
}

template <class Calls>
void run(const Calls& calls) {
  wk::Context ctx;
  calls(ctx);
  ctx.Synchronize();
}

}  // namespace

void smallest(const float* x, int n, float* values, int* indices, int k) {
  run([&](auto& ctx) {
    wk::topk(ctx, row(x, n), row(values, k), row(indices, k), {.largest = false});
  });
}

void max(const float* x, int n, float* y, int* index, const wk::ReduceOptions& options) {
  run([&](auto& ctx) {
    wk::reduce_tensor<MAX>(ctx, row(x, n), row(y, 1), row(index, 1), options);
  });
}

void add(const float* x, int n, float* y, const wk::ReduceOptions& options) {
  run([&](auto& ctx) { wk::reduce_tensor<ADD>(ctx, row(x, n), row(y, 1), options); });
}

void add(const double* x, int n, double* y, const wk::ReduceOptions& options) {
  run([&](auto& ctx) { wk::reduce_tensor<ADD>(ctx, row(x, n), row(y, 1), options); });
}

void norm2(const float* x, int n, float* y, const float* dy, float* dx) {
  run([&](auto& ctx) {
    wk::reduce_tensor<NORM2>(ctx, row(x, n), row(y, 1));
    wk::reduce_tensor_backward<NORM2>(ctx, row(x, n), row(y, 1), row(dy, 1), row(dx, n));
  });
}

void softmax(const float* x, int n, float* y, const wk::SoftmaxOptions& options, bool log) {
  run([&](auto& ctx) {
    if (log) return wk::log_softmax(ctx, row(x, n), row(y, n), options);
    wk::softmax(ctx, row(x, n), row(y, n), options);
  });
}

void cross_entropy(const float* x, int n, const int* label, float* loss, double smoothing) {
  run([&](auto& ctx) {
    wk::cross_entropy(ctx, row(x, n), row(label, 1), row(loss, 1), {.label_smoothing = smoothing});
  });
}

void cast(const float* x, int n, double* wide, float* back, bool* nonzero, int* whole) {
  run([&](auto& ctx) {
    wk::cast(ctx, row(x, n), row(wide, n));
    wk::cast(ctx, row(wide, n), row(back, n));
    wk::cast(ctx, row(x, n), row(nonzero, n));
    wk::cast(ctx, row(x, n), row(whole, n));
  });
}

}  // namespace wavekit_test::fast_math
