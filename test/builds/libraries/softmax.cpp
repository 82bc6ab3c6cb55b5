#include "wavekit/softmax.hpp"

#include "builds/libraries.hpp"

void wavekit_test::softmax_library(wk::Context& ctx, const wk::half_t* x, float* y, int rows,
                                   int columns) {
  wk::softmax(ctx, wk::make_tensor_view(x, {rows, columns}),
              wk::make_tensor_view(y, {rows, columns}));
}
