// A row reduction as a user of Composable Kernel would write it: descriptors, a StaticTensor and
// the two reduction mappings, instantiated for chosen operators, types and shapes.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <vector>

#include "wavekit/collective.hpp"

namespace {

using namespace wavekit;

// A block reduces a row. Each thread takes Slice neighbouring elements of each step.
template <ReduceTensorOp Op, class In, class Acc, index_t BlockSize, index_t Slice>
struct RowReduction {
  using Reduce = reduce_binary_operator<Op>::opType;
  using Unary = reduce_unary_operator<Op, true, true>;

  // [row, column] as [row, step, thread, element], padded to whole steps.
  static auto MakeDescriptor(index_t rows, index_t columns) {
    const index_t steps = math::integer_divide_ceil(columns, BlockSize * Slice);
    const auto padded = transform_tensor_descriptor(
        make_naive_tensor_descriptor_packed(make_tuple(rows, columns)),
        make_tuple(make_pass_through_transform(rows),
                   make_right_pad_transform(columns, steps * BlockSize * Slice - columns)),
        make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
    return transform_tensor_descriptor(
        padded,
        make_tuple(make_pass_through_transform(rows),
                   make_unmerge_transform(make_tuple(steps, Number<BlockSize>{}, Number<Slice>{}))),
        make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1, 2, 3>{}));
  }

  template <class Desc>
  WAVEKIT_DEVICE void operator()(const In* x, Desc desc, Acc* y,
                                 Unary::InElementwiseOperation before,
                                 Unary::AccElementwiseOperation after) const {
    const auto source =
        make_dynamic_buffer<AddressSpaceEnum::Global>(x, desc.GetElementSpaceSize());
    auto partial = make_static_tensor<AddressSpaceEnum::Vgpr, Acc>(
        make_naive_tensor_descriptor_packed(Sequence<Slice>{}));
    partial.GetBuffer().Set(Reduce::template GetIdentityValue<Acc>());

    const index_t row = get_block_1d_id();
    auto at = make_tensor_coordinate(desc, make_multi_index(row, 0, get_thread_local_1d_id(), 0));
    const auto next_element = make_tensor_coordinate_step(desc, make_multi_index(0, 0, 0, 1));
    const auto next_step = make_tensor_coordinate_step(desc, make_multi_index(0, 1, 0, -Slice));
    for (index_t step = 0; step < desc.GetLength(Number<1>{}); ++step) {
      static_ford<Sequence<Slice>>{}([&](auto i) {
        if (coordinate_has_valid_offset(desc, at)) {
          Acc value{};
          before(value, type_convert<Acc>(source[at.GetOffset()]));
          Reduce{}(partial(i), value);
        }
        move_tensor_coordinate(desc, at, next_element);
      });
      move_tensor_coordinate(desc, at, next_step);
    }

    Acc total = Reduce::template GetIdentityValue<Acc>();
    static_ford<Sequence<Slice>>{}([&](auto i) { Reduce{}(total, partial[i]); });
    total = block_reduce(total, Reduce{}, *shared_memory<BlockScratch<Acc>>());
    if (get_thread_local_1d_id() == 0) after(y[row], total);
  }

  static void Run(Context& ctx, const In* x, Acc* y, index_t rows, index_t columns) {
    const auto [before, after] = Unary::GetElementwiseOperator(columns);
    launch(ctx, RowReduction{},
           {.grid = rows, .block = BlockSize, .shared_bytes = sizeof(BlockScratch<Acc>)}, x,
           MakeDescriptor(rows, columns), y, before, after);
  }
};

// `fold` and `finish` give a row's result on the host.
template <ReduceTensorOp Op, class In, class Acc, index_t BlockSize, index_t Slice>
bool check(Context& ctx, const char* name, index_t rows, index_t columns, auto fold, auto finish) {
  DeviceTensor<In, 2> x(ctx, {rows, columns});
  DeviceTensor<Acc, 1> y(ctx, {rows});
  std::vector<In> xs(x.Size());
  for (index_t i = 0; i < rows * columns; ++i) xs[i] = type_convert<In>(std::sin(i) - i * 1e-3);
  x.CopyFrom(xs);

  RowReduction<Op, In, Acc, BlockSize, Slice>::Run(ctx, x.Data(), y.Data(), rows, columns);

  const std::vector<Acc> ys = y.ToVector();
  bool right = true;
  for (index_t row = 0; row < rows; ++row) {
    double folded = 0;
    for (index_t i = 0; i < columns; ++i) folded = fold(folded, xs[row * columns + i]);
    right = right && std::abs(ys[row] - finish(folded)) <= 1e-5 * std::abs(finish(folded));
  }
  std::printf("%s of %d x %d %s: %s\n", name, rows, columns, element_name<In>(),
              right ? "correct" : "WRONG");
  return right;
}

}  // namespace

int main() try {
  using enum ReduceTensorOp;
  Context ctx;
  bool right = check<NORM2, half_t, float, 256, 4>(
      ctx, "NORM2", 5, 3000, [](double sum, double x) { return sum + x * x; },
      [](double sum) { return std::sqrt(sum); });
  right &= check<AVG, float, double, 64, 2>(
      ctx, "AVG", 9, 333, [](double sum, double x) { return sum + x; },
      [](double sum) { return sum / 333; });
  right &= check<AMAX, bhalf_t, float, 128, 8>(
      ctx, "AMAX", 3, 1025, [](double most, double x) { return std::max(most, std::abs(x)); },
      [](double most) { return most; });
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
