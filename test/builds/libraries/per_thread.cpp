#include "builds/libraries.hpp"
#include "wavekit/reduce.hpp"

namespace wavekit_test::per_thread {
namespace {

wk::Context& context() {
  static wk::Context ctx;
  return ctx;
}

}  // namespace

void start_sum(const int* x, int n, int* sum) {
  wk::reduce_tensor<wk::ReduceTensorOp::ADD>(context(), wk::make_tensor_view(x, {n}),
                                             wk::make_tensor_view(sum), {.beta = 1});
}

void wait() { context().Synchronize(); }

}  // namespace wavekit_test::per_thread
