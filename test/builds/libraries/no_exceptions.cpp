#include "builds/libraries.hpp"
#include "wavekit/wavekit.hpp"

void wavekit_test::transpose_without_exceptions(const int* x, int* y, int rows, int columns,
                                                int y_rows) {
  const wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  const auto call = [&] {
    wk::transpose(ctx, wk::make_tensor_view(x, {rows, columns}),
                  wk::make_tensor_view(y, {y_rows, rows}));
  };
  ctx.ReserveScratch(ctx.DryRun(call).scratch_bytes);
  wk::Graph{ctx, call}.Launch();
  ctx.Synchronize();
}
