// A softmax over the rows of a matrix, written in the manner of Composable Kernel on
// <wavekit/ck.hpp>. docs/porting.md goes through it.
#include <cmath>
#include <cstdio>
#include <exception>
#include <vector>

#include "wavekit/ck.hpp"

namespace ck {

// A block's threads are a grid of ThreadsM by ThreadsK. Each thread has a slice of SliceM rows by
// SliceK columns, and the block's tile of such slices steps along the rows.
template <class In, class Out, index_t ThreadsM, index_t ThreadsK, index_t SliceM, index_t SliceK>
struct GridwiseRowSoftmax {
  static constexpr index_t kBlockSize = ThreadsM * ThreadsK;
  static constexpr index_t kTileM = ThreadsM * SliceM;
  static constexpr index_t kTileK = ThreadsK * SliceK;

  static constexpr auto I0 = Number<0>{};
  static constexpr auto I1 = Number<1>{};

  using Threads = Sequence<ThreadsM, ThreadsK>;
  using Slice = Sequence<SliceM, SliceK>;
  using RowMajor = Sequence<0, 1>;
  using SliceDesc =
      decltype(make_naive_tensor_descriptor_packed(make_tuple(Number<SliceM>{}, Number<SliceK>{})));
  using RowsDesc = decltype(make_naive_tensor_descriptor_packed(make_tuple(Number<SliceM>{})));
  using SliceBuffer = StaticBuffer<AddressSpaceEnum::Vgpr, float, SliceM * SliceK, true>;
  using RowsBuffer = StaticBuffer<AddressSpaceEnum::Vgpr, float, SliceM, true>;
  using PassThrough = tensor_operation::element_wise::PassThrough;

  template <class Op>
  using InThread = ThreadwiseReduction<float, SliceDesc, RowsDesc, Op, false>;
  template <class Op>
  using InBlock = PartitionedBlockwiseReduction<float, kBlockSize, Threads, RowMajor, Op, false>;

  // The matrix, padded to whole tiles.
  static auto MakeDescriptor(index_t rows, index_t columns) {
    return transform_tensor_descriptor(
        make_naive_tensor_descriptor(make_tuple(rows, columns), make_tuple(columns, I1)),
        make_tuple(
            make_right_pad_transform(rows, math::integer_least_multiple(rows, kTileM) - rows),
            make_right_pad_transform(columns,
                                     math::integer_least_multiple(columns, kTileK) - columns)),
        make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
  }

  template <class Desc>
  __device__ static void Run(const Desc& desc, const In* __restrict__ p_x, Out* __restrict__ p_y) {
    __shared__ float p_work[kBlockSize];
    auto work = make_dynamic_buffer<AddressSpaceEnum::Lds>(p_work, kBlockSize);
    // The padding reads as -inf, and so adds nothing to the sum.
    const auto x = make_dynamic_buffer<AddressSpaceEnum::Global>(
        p_x, desc.GetElementSpaceSize(), type_convert<In>(-NumericLimits<float>::Infinity()));
    auto y = make_dynamic_buffer<AddressSpaceEnum::Global>(p_y, desc.GetElementSpaceSize());

    const auto place = make_cluster_descriptor(Threads{}, RowMajor{})
                           .CalculateBottomIndex(make_multi_index(get_thread_local_1d_id()));
    const auto origin =
        make_multi_index(get_block_1d_id() * kTileM + place[I0] * SliceM, place[I1] * SliceK);
    ThreadwiseTensorSliceTransfer_v2<In, float, Desc, SliceDesc, Slice, RowMajor, 1, SliceK, 1,
                                     false>
        load(desc, origin);
    ThreadwiseTensorSliceTransfer_v1r3<float, Out, SliceDesc, Desc, PassThrough, Slice, RowMajor, 1,
                                       SliceK, InMemoryDataOperationEnum::Set, 1, false>
        store(desc, origin, PassThrough{});

    // Loads each of the thread's slices of its rows in turn, and calls `use()`.
    SliceBuffer slice;
    const auto corner = make_tuple(I0, I0);
    const auto next_tile = make_multi_index(0, kTileK);
    const auto sweep = [&](const auto& use) {
      load.SetSrcSliceOrigin(desc, origin);
      for (long_index_t k = 0; k < desc.GetLength(I1); k += kTileK) {
        load.Run(desc, x, SliceDesc{}, corner, slice);
        use();
        load.MoveSrcSliceWindow(desc, next_tile);
      }
    };

    RowsBuffer greatest;
    greatest.Set(reduce::Max::GetIdentityValue<float>());
    sweep([&] { InThread<reduce::Max>::Reduce(slice, greatest); });
    static_for<0, SliceM, 1>{}([&](auto m) { InBlock<reduce::Max>::Reduce(work, greatest(m)); });

    const auto exponentiate = [&] {
      static_for<0, SliceM * SliceK, 1>{}(
          [&](auto i) { slice(i) = math::exp(slice[i] - greatest[i / Number<SliceK>{}]); });
    };
    RowsBuffer sum;
    sweep([&] {
      exponentiate();
      InThread<reduce::Add>::Reduce(slice, sum);
    });
    static_for<0, SliceM, 1>{}([&](auto m) { InBlock<reduce::Add>::Reduce(work, sum(m)); });

    sweep([&] {
      exponentiate();
      static_for<0, SliceM * SliceK, 1>{}([&](auto i) { slice(i) /= sum[i / Number<SliceK>{}]; });
      store.Run(SliceDesc{}, corner, slice, desc, y);
      store.MoveDstSliceWindow(desc, next_tile);
    });
  }
};

}  // namespace ck

namespace {

namespace wk = wavekit;

// In place of a __global__ function.
template <class Gridwise>
struct Kernel {
  static constexpr int kMaxThreads = Gridwise::kBlockSize;

  WAVEKIT_DEVICE void operator()(auto desc, auto x, auto y) const { Gridwise::Run(desc, x, y); }
};

template <class Gridwise, class In, class Out>
void softmax(wk::Context& ctx, const In* x, Out* y, int rows, int columns) {
  const auto desc = Gridwise::MakeDescriptor(rows, columns);
  wk::launch(ctx, Kernel<Gridwise>{},
             {.grid = ck::math::integer_divide_ceil(rows, Gridwise::kTileM),
              .block = Gridwise::kBlockSize},
             desc, x, y);
}

template <class In, int ThreadsM, int ThreadsK, int SliceM, int SliceK>
bool check(wk::Context& ctx, int rows, int columns) {
  wk::DeviceTensor<In, 2> x(ctx, {rows, columns});
  wk::DeviceTensor<float, 2> y(ctx, {rows, columns});
  std::vector<In> xs(x.Size());
  for (int i = 0; i < rows * columns; ++i) xs[i] = wk::type_convert<In>(100 + 5 * std::sin(i));
  x.CopyFrom(xs);

  using Gridwise = ck::GridwiseRowSoftmax<In, float, ThreadsM, ThreadsK, SliceM, SliceK>;
  softmax<Gridwise>(ctx, x.Data(), y.Data(), rows, columns);

  const std::vector<float> ys = y.ToVector();
  bool right = true;
  for (int first = 0; first < rows * columns; first += columns) {
    double sum = 0;
    for (int i = first; i < first + columns; ++i) sum += std::exp(wk::type_convert<double>(xs[i]));
    for (int i = first; i < first + columns; ++i) {
      const double expected = std::exp(wk::type_convert<double>(xs[i])) / sum;
      right = right && std::abs(ys[i] - expected) <= 4e-6 * expected;
    }
  }
  std::printf("softmax of %d x %d %s: %s\n", rows, columns, wk::element_name<In>(),
              right ? "correct" : "WRONG");
  return right;
}

}  // namespace

int main() try {
  wk::Context ctx;
  bool right = check<wk::half_t, 1, 256, 1, 8>(ctx, 5, 4096);
  right &= check<float, 8, 16, 2, 4>(ctx, 37, 333);
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
