// The tile collectives, as a user's kernel calls them, and the metrics' kernel.
#include "wavekit/collective.hpp"

#include "wavekit/ops/metrics/fold.hpp"
#include "wavekit/ops/metrics/terms.hpp"

namespace wk = wavekit;

struct SelectFromSoftmax {
  static constexpr int kMaxThreads = 128;
  using Matrix = wk::TensorView<wk::half_t, wk::StridedLayout<2>>;

  struct Scratch {
    wk::BlockScratch<wk::SoftmaxState<float>> softmax;
    wk::BlockTopkScratch<float, kMaxThreads> of_block;
    wk::WaveTopkScratch<wk::half_t, 256> of_wave[kMaxThreads / wk::kMinWaveSize];
  };

  WAVEKIT_DEVICE void operator()(const Matrix& x, int k, int* positions) const {
    using BlockRow = wk::TileLayout<wk::Sequence<1, 1024>, wk::Sequence<1, kMaxThreads>, 8>;
    using WaveRow = wk::TileLayout<wk::Sequence<1, 256>, wk::Sequence<1, wk::kWaveSize>, 4>;
    const auto origin = wk::make_multi_index(wk::get_block_1d_id(), 0);
    const int thread = wk::get_thread_local_1d_id();
    Scratch& scratch = *wk::shared_memory<Scratch>();
    auto row = wk::tile_cast<float>(wk::load_tile<BlockRow>(x, origin));
    wk::block_softmax(row, scratch.softmax);
    wk::store_tile(x, origin, row);
    positions[thread] = wk::block_topk(row, {k}, scratch.of_block)[thread].position;
    positions[thread] += wk::wave_topk(wk::load_tile<WaveRow>(x, origin), {k},
                                       scratch.of_wave[wk::get_warp_local_1d_id()])
                             .position;
  }
};

struct NormalizeColumns {
  static constexpr int kMaxThreads = 192;

  WAVEKIT_DEVICE void operator()(const SelectFromSoftmax::Matrix& x, wk::half_t* greatest) const {
    using Columns = wk::TileLayout<wk::Sequence<48, 32>, wk::Sequence<24, 8>, 4>;
    using State = wk::WelfordState<float>;
    const auto origin = wk::make_multi_index(0, 32 * wk::get_block_1d_id());
    auto tile = wk::tile_cast<float>(wk::load_tile<Columns>(x, origin));
    wk::Tile<State, Columns> states;
    tile.ForEach([&](auto i) { states(i) = State::Of(tile[i]); });
    states = wk::tile_reduce<0>(states, wk::reduce::Welford{}, wk::shared_memory<State>());
    tile.ForEach([&](auto i) {
      tile(i) = (tile[i] - states[i].mean) * wk::math::rsqrt(states[i].Variance());
    });
    wk::store_tile(x, origin, tile);
    wk::atomic_max(greatest, wk::thread_reduce(tile, wk::reduce::Max{}));
  }
};

using Floats = wk::detail::DirectSource<float>;

void instantiate(wk::Context& ctx, const SelectFromSoftmax::Matrix& x, int* positions,
                 const wk::detail::RegressionTerm<Floats, Floats>& term, wk::Metrics* totals) {
  wk::launch(ctx, SelectFromSoftmax{}, {}, x, 1, positions);
  wk::launch(ctx, NormalizeColumns{}, {}, x, x.Data());
  wk::detail::fold_metrics(ctx, term, 1 << 20, 0, totals);
}
