#include "wavekit/topk.hpp"

#include "builds/libraries.hpp"

void wavekit_test::topk_library(wk::Context& ctx, const std::int16_t* x, std::int16_t* values,
                                int* indices, int rows, int columns) {
  wk::topk(ctx, wk::make_tensor_view(x, {rows, columns}), wk::make_tensor_view(values, {rows, 1}),
           wk::make_tensor_view(indices, {rows, 1}));
}

void wavekit_test::topk_library(const std::int16_t* x, std::int16_t* values, int* indices, int rows,
                                int columns) {
  wk::Context ctx;
  topk_library(ctx, x, values, indices, rows, columns);
}
