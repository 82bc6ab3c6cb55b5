// Tensors too large for the host to check, which the device fills and inspects.
#pragma once

#include <gtest/gtest.h>

#include <string_view>

#include "support/shapes.hpp"
#include "wavekit/numeric/type_convert.hpp"
#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/runtime/launch.hpp"

namespace wavekit_test::stress {

namespace wk = wavekit;

template <class Visit>
WAVEKIT_DEVICE void for_each_below(std::int64_t count, const Visit& visit) {
  const std::int64_t threads = std::int64_t{wk::get_grid_size()} * wk::get_block_size();
  const int thread = wk::get_block_1d_id() * wk::get_block_size() + wk::get_thread_local_1d_id();
  for (std::int64_t i = thread; i < count; i += threads) visit(i);
}

// What the elements of a tensor hold: the same value, but for the last.
struct AllButLast {
  WAVEKIT_DEVICE double operator()(std::int64_t i, std::int64_t count) const {
    return i + 1 < count ? usual : last;
  }

  double usual;
  double last = usual;
};

// Or a hash of the position that each had in another tensor: origin + dot(index, strides).
struct Positions {
  WAVEKIT_DEVICE double operator()(std::int64_t i, std::int64_t /*count*/) const {
    const std::int64_t row = i / lengths[2];
    const std::uint64_t position = origin + row / lengths[1] * strides[0] +
                                   row % lengths[1] * strides[1] + i % lengths[2] * strides[2];
    return static_cast<int>(position * 0x9E3779B97F4A7C15U >> 56);
  }

  wk::Array<std::int64_t, 3> lengths;
  wk::Array<std::int64_t, 3> strides;
  std::int64_t origin = 0;
};

struct FillKernel {
  template <class T, class Values>
  WAVEKIT_DEVICE void operator()(T* data, std::int64_t count, Values values) const {
    for_each_below(count, [&](std::int64_t i) { data[i] = wk::type_convert<T>(values(i, count)); });
  }
};

struct CountKernel {
  template <class T, class Values>
  WAVEKIT_DEVICE void operator()(const T* data, std::int64_t count, Values values,
                                 std::int64_t* matches) const {
    constexpr double kError = std::is_integral_v<T> ? 0 : sizeof(T) == 2 ? 0x1p-8 : 4e-6;
    std::int64_t own = 0;
    for_each_below(count, [&](std::int64_t i) {
      const double value = values(i, count);
      const double error = wk::type_convert<double>(data[i]) - value;
      own += error * error <= kError * kError * value * value ? 1 : 0;
    });
    wk::atomic_add(matches, own);
  }
};

template <class T>
class HugeTensor {
 public:
  static constexpr AllButLast kUnwritten{77};

  template <class Values = AllButLast>
  HugeTensor(wk::Context& ctx, const Extents& lengths, const Values& values = kUnwritten)
      : ctx_(ctx), lengths_(lengths), memory_(ctx, {product(lengths)}) {
    Fill(values);
  }

  auto View() { return wk::make_tensor_view(memory_.Data(), lengths_); }
  std::int64_t Size() const { return memory_.Length(0); }

  template <class Values>
  void Fill(const Values& values) {
    wk::launch(ctx_, FillKernel{}, {.grid = 2048}, memory_.Data(), Size(), values);
  }

  // How many elements are, to within their rounding, what `values` says.
  template <class Values>
  std::int64_t Count(const Values& values) const {
    wk::DeviceTensor<std::int64_t, 0> matches{ctx_};
    ctx_.FillBytes(matches.Data(), 0, sizeof(std::int64_t));
    wk::launch(ctx_, CountKernel{}, {.grid = 2048}, memory_.Data(), Size(), values, matches.Data());
    return matches.ToVector()[0];
  }

  struct Others {
    double value;
    std::int64_t count;
  };

  // Every element is as `most` says, except for so many others, of which none is the last.
  testing::AssertionResult Holds(AllButLast most, const std::vector<Others>& others = {}) const {
    std::int64_t rest = Size();
    for (const auto& [value, count] : others) {
      const std::int64_t found = Count(AllButLast{value, kUnwritten.usual});
      if (found != count) {
        return testing::AssertionFailure() << found << " are " << value << ", not " << count;
      }
      rest -= count;
    }
    const std::int64_t found = Count(most);
    return testing::AssertionResult{found == rest}
           << found << " are " << most.usual << " or a last " << most.last << ", not " << rest;
  }

 private:
  wk::Context& ctx_;
  Extents lengths_;
  wk::DeviceTensor<T, 1> memory_;
};

// A test that needs more memory than the device has is skipped.
template <class Test>
void if_memory_suffices(const Test& test) {
  try {
    wk::Context ctx;
    test(ctx);
  } catch (const wk::Error& error) {
    if (!std::string_view{error.what()}.starts_with("wavekit: allocating")) throw;
    GTEST_SKIP() << error.what();
  }
}

}  // namespace wavekit_test::stress
