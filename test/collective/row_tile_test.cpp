// RowTile, ThreadMap and IndexMap in a user's kernel.
#include <gtest/gtest.h>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/collective.hpp"

namespace wavekit_test {
namespace {

// y = x + position - the row's sum.
template <class T, class Y>
struct SubtractSum {
  WAVEKIT_DEVICE void operator()(const T* x, Y* y, int length, int rows, wk::ThreadMap threads,
                                 wk::IndexMap<2, 2> starts) const {
    const auto [group, lane] = threads.CoordinateOf(wk::get_thread_local_1d_id());
    const int row = wk::get_block_1d_id() * threads.Groups() + group;
    const wk::Offsets<2> start = starts(row < rows ? row : 0);
    const wk::RowTile<T, 3> tile{x + start[0], row < rows ? length : 0, lane, threads.Lanes()};
    float sum = 0;
    tile.ForEach([&](int /*position*/, T value) { sum += wk::type_convert<float>(value); });
    sum = threads.Reduce(sum, wk::reduce::Add{}, lane, wk::shared_memory<float>());
    tile.Store(y + start[1], [&](int position, T value) {
      return wk::type_convert<float>(value) + static_cast<float>(position) - sum;
    });
  }
};

template <class T, class Y>
void check_rows(int length, int lanes, int x_offset, int y_offset) {
  wk::Context ctx;
  constexpr int kRows = 15;
  std::vector<double> numbers(kRows * length);
  for (int i = 0; i < kRows * length; ++i) numbers[i] = i * 7 % 5 - 2;
  const GuardedTensor<T> x{
      ctx, {{3, 5, length}, {6 * length, length, 1}, x_offset}, values_of<T>(numbers)};
  const GuardedTensor<Y> y{ctx, {{3, 5, length}, {6 * length + 16, length, 1}, y_offset}};
  wk::Dimensions<2> across;
  for (const int axis : {0, 1})
    across.Append({x.Lengths()[axis], {x.Strides()[axis], y.Strides()[axis]}});
  const wk::ThreadMap threads{192 / lanes, lanes, lanes};
  wk::launch(ctx, SubtractSum<T, Y>{},
             {(kRows + threads.Groups() - 1) / threads.Groups(), 192, 192 * sizeof(float)},
             x.Data(), y.Data(), length, kRows, threads, wk::IndexMap<2, 2>{across});
  std::vector<double> expected;
  for (int row = 0; row < kRows; ++row) {
    double sum = 0;
    for (int i = 0; i < length; ++i) sum += numbers[row * length + i];
    for (int i = 0; i < length; ++i) expected.push_back(numbers[row * length + i] + i - sum);
  }
  EXPECT_TRUE(same_bits(y.Get(), values_of<Y>(expected)))
      << length << " by " << lanes << " at " << x_offset << ", " << y_offset;
}

TEST(RowTile, HoldsEachElementOnceAtAnyAlignment) {
  for (const int length : {1, 7, 30, 191, 192}) {
    for (const int offset : {0, 1, 6}) {
      check_rows<float, float>(length, 16, offset, offset);
      check_rows<wk::half_t, float>(2 * length, 96, offset, offset);
      check_rows<std::int8_t, wk::half_t>(4 * length, 16, offset, 3);
    }
  }
}

TEST(IndexMap, GivesEachTensorsOffsetWithAnyStrides) {
  const Extents lengths{3, 7, 2, 5};
  const Extents strides[] = {{1000, -100, 0, 3}, {1, 3, 21, 42}};
  wk::Dimensions<2> dimensions;
  for (int axis = 0; axis < 4; ++axis)
    dimensions.Append({lengths[axis], {strides[0][axis], strides[1][axis]}});
  for (const int tensor : {0, 1}) {
    const Extents offsets = offsets_of(lengths, strides[tensor]);
    for (int position = 0; position < std::ssize(offsets); ++position) {
      ASSERT_EQ(wk::IndexMap<2>{dimensions}(position)[tensor], offsets[position]);
      ASSERT_EQ((wk::IndexMap<2, 4, int>{dimensions}(position)[tensor]), offsets[position]);
    }
  }
}

}  // namespace
}  // namespace wavekit_test
