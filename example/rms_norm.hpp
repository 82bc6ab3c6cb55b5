// The kernel of the tutorial in docs/kernels.md.
#pragma once

#include <cmath>

#include "wavekit/collective.hpp"

namespace tutorial {

namespace wk = wavekit;

// A block holds a row, of up to Columns elements, in its registers.
template <class T, int Columns>
struct RmsNorm {
  static constexpr int kMaxThreads = 256;
  // Caps the registers, so that a multiprocessor has about 64 KiB of rows in flight.
  static constexpr int kMinBlocks = wk::math::min(6, 65536 / (Columns * int{sizeof(T)}));
  using Row = wk::TileLayout<wk::Sequence<1, Columns>, wk::Sequence<1, 256>, 16 / sizeof(T)>;

  WAVEKIT_DEVICE void operator()(auto x, auto weight, auto y, float epsilon) const {
    const auto origin = wk::make_multi_index(wk::get_block_1d_id(), 0);
    const auto row = wk::load_tile<Row>(x, origin);  // zeros past the row's end
    const auto gain = wk::load_tile<Row>(weight, origin);

    float squares = 0;
    row.ForEach([&](auto i) { squares += row[i] * row[i]; });
    auto& scratch = *wk::shared_memory<wk::BlockScratch<float>>();
    squares = wk::block_reduce(squares, wk::reduce::Add{}, scratch);

    const float scale = 1 / sqrtf(squares / static_cast<float>(x.Length(1)) + epsilon);
    wk::Tile<float, Row> result;
    result.ForEach([&](auto i) { result(i) = row[i] * scale * gain[i]; });
    wk::store_tile(y, origin, result);
  }
};

// y = x / sqrt(mean(x * x) + epsilon) * weight, for each row of a packed matrix.
template <int MaxColumns, class T>
void rms_norm(wk::Context& ctx, const T* x, const T* weight, T* y, int rows, int columns,
              float epsilon) {
  if (columns > MaxColumns) throw wk::Error("rms_norm: a row is longer than MaxColumns");
  const auto lengths = wk::make_tuple(rows, columns);
  const auto matrix = wk::make_naive_tensor_descriptor_packed(lengths);
  const auto repeated = wk::make_naive_tensor_descriptor(lengths, wk::Sequence<0, 1>{});
  wk::launch(ctx, RmsNorm<T, MaxColumns>{},
             {.grid = rows, .block = 256, .shared_bytes = sizeof(wk::BlockScratch<float>)},
             wk::make_tensor_view(x, matrix), wk::make_tensor_view(weight, repeated),
             wk::make_tensor_view(y, matrix), epsilon);
}

}  // namespace tutorial
