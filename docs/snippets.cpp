// The manual's C++ that isn't from example/. It is compiled but not run: see check.py.
#include <cassert>
#include <cstdint>
#include <vector>
#include <wavekit/collective.hpp>
#include <wavekit/cross_entropy.hpp>
#include <wavekit/reduce.hpp>
#include <wavekit/sharded/mpi.hpp>
#include <wavekit/softmax.hpp>
#include <wavekit/wavekit.hpp>

namespace wk = wavekit;

using Floats = wk::TensorView<float, wk::StridedLayout<2>>;
using Indices = wk::TensorView<std::int32_t, wk::StridedLayout<2>>;

namespace row_operations_page {

struct Normalize {
  using State = float;  // the sum of the magnitudes so far

  WAVEKIT_DEVICE static State Empty() { return 0; }
  WAVEKIT_DEVICE static void Add(State& sum, float x) { sum += fabsf(x); }
  WAVEKIT_DEVICE static void Merge(State& sum, State other) { sum += other; }
  WAVEKIT_DEVICE static void Report(State sum, float& norm) { norm = sum; }
  WAVEKIT_DEVICE static void Map(State sum, float x, float& y) { y = x / sum; }
};

void normalize(wk::Context& ctx, Floats x, Floats y, Floats norms) {
  wk::transform_rows(ctx, Normalize{}, wk::inputs(x), wk::outputs(y, wk::per_row(norms)));
}

}  // namespace row_operations_page

namespace operations_page {

void static_softmax(wk::Context& ctx, float* in, float* out, int tokens) {
  const auto shape = wk::make_tuple(tokens, wk::Number<128>{});
  wk::softmax(ctx, wk::make_tensor_view(in, shape), wk::make_tensor_view(out, shape),
              wk::Sequence<1>{});
}

void sample(wk::Context& ctx, float* p, float* v, std::int32_t* i, int rows, int vocabulary,
            float temperature) {
  auto logits = wk::make_tensor_view(p, {rows, vocabulary});
  auto values = wk::make_tensor_view(v, {rows, 50});
  auto indices = wk::make_tensor_view(i, {rows, 50});
  wk::topk(ctx, logits, values, indices);
  wk::softmax(ctx, values, values, {.scale = 1 / temperature});
  ctx.Synchronize();
}

struct SmallTiles : wk::CopyPolicy {
  static constexpr int kTileBytes = 8192;
};

void tune(wk::Context& ctx, Floats x, Floats y) { wk::transpose<SmallTiles>(ctx, x, y); }

}  // namespace operations_page

namespace tensors_page {

auto own(wk::Context& ctx, int rows, int columns, const std::vector<float>& host) {
  wk::DeviceTensor<float, 2> x{ctx, {rows, columns}};  // undefined contents
  x.CopyFrom(host);                                    // any contiguous range of x.Size() elements
  std::vector<float> back = x.ToVector();              // or x.CopyTo(range)
  return back;
}

void capture(Floats x, Floats y) {
  wk::OwnedStream stream;
  wk::Context ctx{stream.Get()};
  wk::Graph graph{ctx, [&] { wk::softmax(ctx, x, y); }};
  graph.Launch();
}

}  // namespace tensors_page

namespace softmax_page {

void call(wk::Context& ctx, Floats x, Floats y, Floats dy, Floats dx, Floats logits, Indices labels,
          Floats loss, float temperature, int rows) {
  wk::softmax(ctx, x, y, {.axes = {1}, .scale = 1 / temperature});
  wk::softmax_backward(ctx, y, dy, dx, {.axes = {1}, .scale = 1 / temperature});
  wk::cross_entropy(ctx, logits, labels, loss, logits, {.grad_scale = 1.0 / rows});
}

}  // namespace softmax_page

namespace reduce_page {

using enum wk::ReduceTensorOp;
using MyOperator = wk::reduce::Add;

void call(wk::Context& ctx, Floats x, Floats y, Floats norms, Floats dnorms, Floats dx,
          Floats logits, Floats best, Indices indices) {
  wk::reduce_tensor<NORM2>(ctx, x, norms, {.axes = {1}});
  wk::reduce_tensor<MAX>(ctx, logits, best, indices, {.axes = {-1}});
  wk::reduce_tensor(ctx, x, y, MyOperator{}, {.axes = {0, 2}});
  wk::reduce_tensor_backward<NORM2>(ctx, x, norms, dnorms, dx, {.axes = {1}});
}

}  // namespace reduce_page

namespace topk_page {

void call(wk::Context& ctx, Floats x, Floats values, Indices indices, Indices ids, Indices out_ids,
          Floats dvalues, Floats dx, float temperature) {
  wk::topk(ctx, x, values, indices, {.axis = -1, .largest = true, .sorted = true});
  wk::topk(ctx, x, ids, values, out_ids);
  wk::softmax_topk(ctx, x, values, indices, {.scale = 1 / temperature, .renormalize = true});

  wk::topk_backward(ctx, dvalues, indices, dx);
  wk::softmax_topk_backward(ctx, x, indices, dvalues, dx,
                            {.scale = 1 / temperature, .renormalize = true});
}

}  // namespace topk_page

namespace copy_page {

void call(wk::Context& ctx, Floats x, Floats y, Floats qkv, Floats q, Floats k, Floats v,
          const std::vector<Floats>& pieces, wk::DeviceTensor<wk::f8_t, 2>& narrow) {
  wk::transpose(ctx, x, y, {0, 3, 1, 2});  // axis i of y is axis perm[i] of x
  wk::split(ctx, qkv, {q, k, v}, -1);
  wk::concat(ctx, pieces, y, 1);  // any range of tensors
  wk::cast(ctx, x, narrow, {.saturate = false});
}

}  // namespace copy_page

namespace sharding_page {

void call(wk::Context& ctx, Floats logits, int offset, Floats values, Indices words, Indices labels,
          Floats loss) {
  wk::sharded::MpiCommunicator comm{MPI_COMM_WORLD};
  wk::sharded::topk(ctx, comm, logits, offset, values, words);
  wk::sharded::cross_entropy(ctx, comm, logits, offset, labels, loss);
}

}  // namespace sharding_page

namespace kernels_page {

WAVEKIT_DEVICE float first_probability(wk::float4_t values, float scale) {
  const wk::SoftmaxOperator<float> softmax{scale};
  auto state = wk::SoftmaxState<float>::Empty();
  softmax.Include(state, values);  // a wk::Vector
  state = wk::wave_reduce(state, softmax);
  const float p = softmax.Probability(values[0], state);
  return p;
}

using Rows = wk::TileLayout<wk::Sequence<4, 512>, wk::Sequence<4, 64>, 4>;

WAVEKIT_DEVICE void normalize(wk::Tile<float, Rows>& rows, int length, float epsilon,
                              wk::WelfordState<float>* scratch) {
  wk::Tile<wk::WelfordState<float>, Rows> states;
  rows.ForEach([&](auto i) {
    if (Rows::IndexOf(i)[1] < length) states(i).Include(rows[i]);
  });
  states = wk::tile_reduce<1>(states, wk::reduce::Welford{}, scratch);
  rows.ForEach([&](auto i) {
    rows(i) = (rows[i] - states[i].mean) * wk::math::rsqrt(states[i].Variance() + epsilon);
  });
}

}  // namespace kernels_page

namespace frameworks_page {

void dispatch(wk::Context& ctx, const void* p, void* q, const std::vector<int>& lengths,
              const std::vector<int>& strides, const wk::AnyTensorView& maxima,
              const wk::AnyTensorView& indices, const wk::AnyTensorView& narrow,
              const wk::AnyTensorView& v, const wk::AnyTensorView& i) {
  using Types = wk::TypeList<float, wk::bhalf_t>;
  const wk::ConstAnyTensorView x{p, wk::DataType::kBhalf, lengths, strides};  // ranges or braces
  const wk::AnyTensorView y{q, wk::DataType::kBhalf, lengths};                // packed

  wk::softmax<Types>(ctx, x, y, {.scale = 0.5});
  wk::reduce_tensor<wk::ReduceTensorOp::MAX, Types>(ctx, x, maxima, indices, {.axes = {1}});
  wk::cast<Types, wk::TypeList<wk::f8_t>>(ctx, x, narrow);

  wk::with_types([&](auto& logits, auto& values,
                     auto& indices) { wk::softmax_topk(ctx, logits, values, indices); },
                 wk::one_of<Types>(x), wk::one_of<wk::TypeList<float>>(v),
                 wk::one_of<wk::IndexTypes>(i));
}

void shapes() {
  const wk::Shape shape{2, 3, 5};  // or Shape::InnermostFirst({5, 3, 2}), or Shape::Of(view)
  assert(shape[wk::InnerAxis{0}] == 5);
  assert(shape.ToOuter(wk::InnerAxis{0}).index == 2);  // for an operation's .axis
  assert(shape.SubShape(wk::InnerAxis{0}, wk::InnerAxis{2}) == wk::Shape({3, 5}));
}

void reserve(wk::Context& ctx, Floats x, Floats values, Indices indices) {
  const wk::CallPlan plan = ctx.DryRun([&] { wk::topk(ctx, x, values, indices); });
  ctx.ReserveScratch(plan.scratch_bytes);  // now the call allocates nothing
}

double measure(wk::Context& ctx, Floats x, Floats y) {
  const double milliseconds =
      wk::profile(ctx, {.warmup_iters = 3, .measure_iters = 20}, [&] { wk::softmax(ctx, x, y); });
  return milliseconds;
}

struct Batch {
  Floats logits;
  Indices labels;
};

wk::Metrics evaluate(wk::Context& ctx, const std::vector<Batch>& epoch) {
  wk::MetricsAccumulator accumulator{ctx};
  for (const Batch& batch : epoch) accumulator.AddClassification(batch.logits, batch.labels);
  const wk::Metrics metrics = accumulator.Read();  // the only call that waits
  return metrics;
}

}  // namespace frameworks_page

namespace descriptors_page {

using namespace wavekit;

constexpr auto matrix = make_naive_tensor_descriptor_packed(Sequence<3, 4>{});
constexpr auto by_columns = make_naive_tensor_descriptor(Sequence<3, 4>{}, Sequence<1, 3>{});
constexpr auto repeated = make_naive_tensor_descriptor(Sequence<3, 4>{}, Sequence<0, 1>{});
constexpr auto aligned = make_naive_tensor_descriptor_aligned(Sequence<3, 4>{}, Number<8>{});
static_assert(matrix.CalculateOffset(make_multi_index(1, 2)) == 6);
static_assert(repeated.CalculateOffset(make_multi_index(1, 2)) == 2);
static_assert(aligned.CalculateOffset(make_multi_index(1, 2)) == 10);

constexpr auto merged =
    transform_tensor_descriptor(by_columns, make_tuple(make_merge_transform(Sequence<3, 4>{})),
                                make_tuple(Sequence<0, 1>{}),  // it takes both old dimensions
                                make_tuple(Sequence<0>{}));    // and makes one
constexpr auto unmerged =
    transform_tensor_descriptor(merged, make_tuple(make_unmerge_transform(Sequence<2, 6>{})),
                                make_tuple(Sequence<0>{}), make_tuple(Sequence<0, 1>{}));
static_assert(unmerged.CalculateOffset(make_multi_index(1, 0)) == 7);

constexpr auto each = make_tuple(Sequence<0>{}, Sequence<1>{});  // a transform for each dimension
constexpr auto padded = transform_tensor_descriptor(
    matrix, make_tuple(make_pass_through_transform(3), make_pad_transform(4, 1, 2)), each, each);
static_assert(!padded.IsValidIndex(make_multi_index(0, 0)));

constexpr auto sliced = transform_tensor_descriptor(
    matrix, make_tuple(make_slice_transform(3, 1, 3), make_slice_transform(4, 1, 4)), each, each);
static_assert(sliced.CalculateOffset(make_multi_index(0, 0)) == 5);

constexpr auto both = make_tuple(Sequence<0, 1>{});
constexpr auto swizzled =
    transform_tensor_descriptor(make_naive_tensor_descriptor_packed(Sequence<4, 4>{}),
                                make_tuple(make_xor_transform(Sequence<4, 4>{})), both, both);
static_assert(swizzled.CalculateOffset(make_multi_index(1, 0)) == 5);

}  // namespace descriptors_page

namespace vocabulary_page {

using namespace wavekit;

half4_t upper_half() {
  vector_type<half_t, 8> v;  // ::type is half8_t
  v.AsType<half_t>()(Number<5>{}) = 1;
  half4_t upper = v.AsType<half4_t>()[Number<1>{}];  // 0, 1, 0, 0
  return upper;
}

// Two rows of 3, each padded to 4.
constexpr auto two_rows = transform_tensor_descriptor(
    make_naive_tensor_descriptor_packed(Sequence<2, 3>{}),
    make_tuple(make_pass_through_transform(Number<2>{}),
               make_right_pad_transform(Number<3>{}, Number<1>{})),
    make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
constexpr auto tile = make_static_tensor<AddressSpaceEnum::Vgpr, float>(two_rows, 7);
static_assert(tile[Sequence<0, 2>{}] == 0 && tile[Sequence<0, 3>{}] == 7);

}  // namespace vocabulary_page

// The porting page.
namespace ck {
using namespace wavekit;
}
static_assert(ck::Number<2>{} == 2);
