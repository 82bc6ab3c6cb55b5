// Rows and tensors past 2^31 and 2^32 elements.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ops/reduce/calls.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;
using Lengths = std::vector<std::int64_t>;

struct FillAllButLast {
  template <class T>
  WAVEKIT_DEVICE void operator()(T* data, std::int64_t count, T usual, T last) const {
    const std::int64_t threads = std::int64_t{wk::get_grid_size()} * wk::get_block_size();
    const int thread = wk::get_block_1d_id() * wk::get_block_size() + wk::get_thread_local_1d_id();
    for (std::int64_t i = thread; i < count; i += threads) data[i] = i + 1 < count ? usual : last;
  }
};

template <class T>
wk::DeviceTensor<T, 1> filled(wk::Context& ctx, std::int64_t count, T usual, T last) {
  wk::DeviceTensor<T, 1> tensor(ctx, {count});
  wk::launch(ctx, FillAllButLast{}, {.grid = 4096}, tensor.Data(), count, usual, last);
  return tensor;
}

// The input is 0 but for its last element, so that only the last row's index isn't 0.
void expect_last_to_win(std::int64_t rows, std::int64_t columns, int axis) {
  wk::Context ctx;
  auto x = filled<std::int8_t>(ctx, rows * columns, 0, 1);
  const std::int64_t outputs = axis == 1 ? rows : columns;
  auto y = filled<std::int8_t>(ctx, outputs, -1, -1);
  auto indices = filled<std::int64_t>(ctx, outputs, -1, -1);
  const auto index_view = wk::make_tensor_view(indices.Data(), Lengths{outputs});
  call_reduce<MAX, std::int8_t, std::int8_t>(
      ctx, {wk::make_tensor_view(x.Data(), Lengths{rows, columns}),
            wk::make_tensor_view(y.Data(), Lengths{outputs}),
            &index_view,
            {.axes = {axis}}});
  const Lengths found = indices.ToVector();
  EXPECT_EQ(found.back(), (axis == 1 ? columns : rows) - 1) << rows << " x " << columns;
  EXPECT_EQ(std::ranges::count(found, 0), outputs - 1) << rows << " x " << columns;
  EXPECT_EQ(y.ToVector().back(), 1);
}

TEST(ReduceLarge, TheLastElementWins) {
  expect_last_to_win(1, INT32_MAX, 1);
  expect_last_to_win(1, 1LL << 32, 1);
  expect_last_to_win(4194305, 1025, 1);
  expect_last_to_win(17000001, 253, 1);
  expect_last_to_win(2200000001, 2, 0);
  expect_last_to_win(65539, 65541, 0);
  expect_last_to_win(1031, 4194305, 0);
}

TEST(ReduceLarge, NormOfManyOnes) {
  wk::Context ctx;
  constexpr std::int64_t kCount = 100000000;
  auto x = filled<float>(ctx, kCount, 1, 1);
  auto y = filled<float>(ctx, 1, -1, -1);
  call_reduce<NORM2, float, float>(ctx, {wk::make_tensor_view(x.Data(), Lengths{kCount}),
                                         wk::make_tensor_view(y.Data(), Lengths{1})});
  EXPECT_EQ(y.ToVector()[0], 10000);
}

}  // namespace
}  // namespace wavekit_test
