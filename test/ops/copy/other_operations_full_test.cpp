// The other operations take the views and types that a copy does. Each result is compared with
// that of the same call on a packed float copy.
#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/reduce.hpp"
#include "wavekit/softmax.hpp"
#include "wavekit/topk.hpp"

namespace wavekit_test {
namespace {

using wk::make_tuple;
using wk::Sequence;
using Floats = std::vector<float>;

constexpr int kRows = 24;
constexpr int kColumns = 64;

template <class X>
std::vector<Floats> results_for(wk::Context& ctx, const X& x, int axis) {
  Extents reduced{kRows, kColumns};
  Extents top = reduced;
  reduced[axis] = 1;
  top[axis] = 5;
  GuardedTensor<float> softmax(ctx, {{kRows, kColumns}});
  GuardedTensor<float> sums(ctx, {reduced});
  GuardedTensor<float> values(ctx, {top});
  GuardedTensor<int> indices(ctx, {top});
  wk::softmax(ctx, x, softmax, {.axes = {axis}});
  wk::reduce_tensor<wk::ReduceTensorOp::ADD>(ctx, x, sums, {.axes = {axis}});
  wk::topk(ctx, x, values, indices, {.axis = axis});
  const std::vector<int> positions = indices.Get();
  return {softmax.Get(), sums.Get(), values.Get(), Floats(positions.begin(), positions.end())};
}

template <class X>
void expect_same_as_packed(wk::Context& ctx, const X& x, const Floats& elements) {
  const GuardedTensor<float> packed(ctx, {{kRows, kColumns}}, elements);
  for (const int axis : {0, 1}) {
    const std::vector<Floats> actual = results_for(ctx, x, axis);
    const std::vector<Floats> expected = results_for(ctx, packed, axis);
    for (std::size_t result = 0; result < actual.size(); ++result) {
      for (std::size_t i = 0; i < actual[result].size(); ++i) {
        ASSERT_NEAR(actual[result][i], expected[result][i], 1e-5 * std::abs(expected[result][i]))
            << "result " << result << ", axis " << axis << ", element " << i;
      }
    }
  }
}

TEST(OtherOperations, ReadAPadOfAMergeOfAnXor) {
  constexpr int kStored = 48;
  constexpr int kLeft = 5;
  const auto rows = wk::make_pass_through_transform(kRows);
  const auto swizzled = wk::transform_tensor_descriptor(
      wk::make_naive_tensor_descriptor_packed(make_tuple(kRows, 6, 8)),
      make_tuple(rows, wk::make_xor_transform(make_tuple(6, 8))),
      make_tuple(Sequence<0>{}, Sequence<1, 2>{}), make_tuple(Sequence<0>{}, Sequence<1, 2>{}));
  const auto axes = make_tuple(Sequence<0>{}, Sequence<1>{});
  const auto merged = wk::transform_tensor_descriptor(
      swizzled, make_tuple(rows, wk::make_merge_transform(make_tuple(6, 8))),
      make_tuple(Sequence<0>{}, Sequence<1, 2>{}), axes);
  const auto padded = wk::transform_tensor_descriptor(
      merged, make_tuple(rows, wk::make_pad_transform(kStored, kLeft, kColumns - kStored - kLeft)),
      axes, axes);

  wk::Context ctx;
  const Floats stored = random_values<float>(kRows * kStored, 1, 0.5, 6);
  const GuardedTensor<float> x(ctx, {{kRows, kStored}}, stored);
  Floats elements(kRows * kColumns, 0);
  for (int i = 0; i < kRows * kStored; ++i) {
    elements[i / kStored * kColumns + kLeft + i % kStored] = stored[i ^ i % kStored / 8];
  }
  expect_same_as_packed(ctx, wk::make_tensor_view(x.Data(), padded), elements);
}

template <class T>
void check_eight_bit_float() {
  wk::Context ctx;
  const auto stored = random_values<T>(kRows * kColumns, 2, -6, 6);
  const GuardedTensor<T> x(ctx, {{kRows, kColumns}}, stored);
  expect_same_as_packed(ctx, x, Floats(stored.begin(), stored.end()));
}

TEST(OtherOperations, ReadTheEightBitFloats) {
  check_eight_bit_float<wk::f8_t>();
  check_eight_bit_float<wk::bf8_t>();
  check_eight_bit_float<wk::f8_fnuz_t>();
  check_eight_bit_float<wk::bf8_fnuz_t>();
}

}  // namespace
}  // namespace wavekit_test
