#include "reductions.hpp"

namespace binding {
namespace {

using Op = wk::ReduceTensorOp;

template <class Types, class Constant>
void reduce_as(wk::Context& ctx, const In& x, const Out& y, const std::optional<Out>& indices,
               const wk::Axes& axes) {
  const auto run = [&](const auto&... places) {
    wk::with_types(
        [&](const auto& from, const auto& to) {
          wk::reduce_tensor<Constant::value>(ctx, from, to, places..., wk::ReduceOptions{axes});
        },
        wk::one_of<Types>(x, y));
  };
  if (!indices) {
    run();
  } else if constexpr (wk::reduce_binary_operator<Constant::value>::indexable) {
    run(indices->As<Index>());
  } else {
    throw wk::Error("only min, max and amax have indices");
  }
}

void reduce(wk::Context& ctx, const In& x, const Out& y, const std::optional<Out>& indices, Op op,
            const wk::Axes& axes) {
  if (x.Type() == wk::DataType::kInt64) {
    dispatch_among<Op::ADD, Op::MUL, Op::MIN, Op::MAX>(
        op, "integers have only add, mul, min and max: cast x to floating point",
        [&](auto constant) {
          reduce_as<wk::TypeList<std::int64_t>, decltype(constant)>(ctx, x, y, indices, axes);
        });
  } else {
    dispatch_reduction(op, [&](auto constant) {
      reduce_as<Floats, decltype(constant)>(ctx, x, y, indices, axes);
    });
  }
}

}  // namespace
}  // namespace binding

WAVEKIT_TORCH_EXPORT(reduce)
