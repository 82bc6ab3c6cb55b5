// Tensors past 2^32 elements, and shapes that would overflow a grid with an axis for each.
#include <gtest/gtest.h>

#include <cstdint>

#include "wavekit/concat.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test {
namespace {

namespace wk = wavekit;
using Bytes = wk::DeviceTensor<std::uint8_t, 3>;
using Triple = wk::Array<std::int64_t, 3>;

// Element `index` of the tensor stands for position origin + dot(index, strides) of an input.
struct Pattern {
  WAVEKIT_DEVICE void operator()(std::uint8_t* data, unsigned* mismatches) const {
    const std::int64_t threads = std::int64_t{wk::get_grid_size()} * wk::get_block_size();
    for (std::int64_t i =
             wk::get_block_1d_id() * wk::get_block_size() + wk::get_thread_local_1d_id();
         i < lengths[0] * lengths[1] * lengths[2]; i += threads) {
      const std::int64_t row = i / lengths[2];
      const std::uint64_t position = origin + row / lengths[1] * strides[0] +
                                     row % lengths[1] * strides[1] + i % lengths[2] * strides[2];
      const auto value = static_cast<std::uint8_t>(position * 0x9E3779B97F4A7C15U >> 56);
      if (mismatches == nullptr) {
        data[i] = value;
      } else if (data[i] != value) {
        *mismatches = 1;
      }
    }
  }

  Triple lengths;
  Triple strides;
  std::int64_t origin = 0;
};

Triple strides_of(const Triple& lengths) { return {{lengths[1] * lengths[2], lengths[2], 1}}; }

Bytes poisoned(wk::Context& ctx, const Triple& lengths) {
  Bytes tensor(ctx, {lengths[0], lengths[1], lengths[2]});
  wk::platform::fill_bytes(ctx.Stream(), tensor.Data(), 0x5A, tensor.Size());
  return tensor;
}

Bytes filled(wk::Context& ctx, const Triple& lengths) {
  Bytes tensor = poisoned(ctx, lengths);
  wk::launch(ctx, Pattern{lengths, strides_of(lengths)}, {.grid = 4096}, tensor.Data(), nullptr);
  return tensor;
}

bool holds(wk::Context& ctx, Bytes& tensor, const Triple& strides, std::int64_t origin = 0) {
  wk::DeviceTensor<unsigned, 1> mismatches(ctx, {1});
  mismatches.CopyFrom(std::vector{0U});
  const Triple lengths{{tensor.Length(0), tensor.Length(1), tensor.Length(2)}};
  wk::launch(ctx, Pattern{lengths, strides, origin}, {.grid = 4096}, tensor.Data(),
             mismatches.Data());
  return mismatches.ToVector()[0] == 0;
}

void check_transpose(const Triple& lengths, int first, int second, int third) {
  wk::Context ctx;
  const Bytes x = filled(ctx, lengths);
  Bytes y = poisoned(ctx, {{lengths[first], lengths[second], lengths[third]}});
  wk::transpose(ctx, x, y, {first, second, third});
  const Triple strides = strides_of(lengths);
  EXPECT_TRUE(holds(ctx, y, {{strides[first], strides[second], strides[third]}})) << lengths[1];
}

TEST(CopyLarge, Transpose) {
  check_transpose({{1, 4194305, 2}}, 0, 2, 1);
  check_transpose({{1, 2, 4194305}}, 0, 2, 1);
  check_transpose({{65536, 5, 3}}, 0, 2, 1);
  check_transpose({{1, 65539, 65541}}, 0, 2, 1);
  check_transpose({{1, 2200000001, 2}}, 0, 2, 1);
  check_transpose({{1025, 1027, 4099}}, 1, 0, 2);
}

TEST(CopyLarge, SplitAndConcat) {
  wk::Context ctx;
  for (const Triple& lengths : {Triple{{1, 50600001, 85}}, Triple{{1, 2, 2200000001}}}) {
    Bytes whole = filled(ctx, lengths);
    Bytes left = poisoned(ctx, {{1, lengths[1], 4}});
    Bytes right = poisoned(ctx, {{1, lengths[1], lengths[2] - 4}});
    wk::split(ctx, whole, {left, right}, 2);
    EXPECT_TRUE(holds(ctx, left, strides_of(lengths)));
    EXPECT_TRUE(holds(ctx, right, strides_of(lengths), 4));
    wk::platform::fill_bytes(ctx.Stream(), whole.Data(), 0x5A, whole.Size());
    wk::concat(ctx, {left, right}, whole, 2);
    EXPECT_TRUE(holds(ctx, whole, strides_of(lengths)));
  }
}

}  // namespace
}  // namespace wavekit_test
