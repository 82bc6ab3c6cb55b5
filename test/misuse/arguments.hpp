// What the lines of wont_compile.txt and no_back_end.txt refer to. Nothing here is ever run.
#ifndef WAVEKIT_TEST_MISUSE_ARGUMENTS_HPP  // g++ won't precompile a header with #pragma once.
#define WAVEKIT_TEST_MISUSE_ARGUMENTS_HPP

#include <cstdint>
#include <string>
#include <vector>

#include "wavekit/wavekit.hpp"

namespace wk = wavekit;
using enum wk::ReduceTensorOp;
using wk::make_tuple;
using wk::Number;
using wk::Sequence;

template <class T, int Rank = 2>
using View = wk::TensorView<T, wk::StridedLayout<Rank>>;

struct Point {
  float x;
  float y;
};

struct Twice {
  WAVEKIT_DEVICE void operator()(float& y, float x) const { y = 2 * x; }
};

struct ReturnsItsResult {
  WAVEKIT_DEVICE float operator()(float x) const { return 2 * x; }
};

struct IsNotConst {
  WAVEKIT_DEVICE void operator()(float& y, float x) { y = x; }
};

struct TakesYByValue {
  WAVEKIT_DEVICE void operator()(float /*y*/, float /*x*/) const {}
};

struct TakesThreeAxes {
  WAVEKIT_DEVICE void operator()(float& y, float /*x*/, const wk::MultiIndex<3>& index) const {
    y = index[0];
  }
};

struct ReturnsItsSum {
  template <class T>
  WAVEKIT_DEVICE static T GetIdentityValue() {
    return 0;
  }

  template <class A, class B>
  WAVEKIT_DEVICE auto operator()(A a, B b) const {
    return a + b;
  }
};

struct Fill {
  WAVEKIT_DEVICE void operator()(float* to, float value) const { *to = value; }
};

// A row operation, and others that each lack one part of it.
struct Centre {
  using State = float;
  WAVEKIT_DEVICE static float Empty() { return 0; }
  WAVEKIT_DEVICE static void Add(float& sum, float x) { sum += x; }
  WAVEKIT_DEVICE static void Merge(float& sum, float other) { sum += other; }
  WAVEKIT_DEVICE static void Map(float sum, float x, float& y) { y = x - sum; }
};

struct HasNoEmpty : Centre {
  static constexpr int Empty = 0;  // NOLINT(readability-identifier-naming)
};

struct MergesACopy : Centre {
  WAVEKIT_DEVICE static void Merge(float /*sum*/, float /*other*/) {}
};

struct MapsACopy : Centre {
  WAVEKIT_DEVICE static void Map(float /*sum*/, float /*x*/, float /*y*/) {}
};

struct HasNoFinish : Centre {
  using RowConstants = float;
};

struct OddBlocks : wk::ReducePolicy {
  static constexpr int kBlockSize = 100;
};

// Shaped like a std::mdspan whose accessor scales.
struct ScaledSpan {
  struct Accessor {
    static float access(const float* data, std::size_t i) { return 2 * data[i]; }
  };

  static constexpr std::size_t rank() { return 1; }
  static const float* data_handle();
  static int extent(int axis);
  static int stride(int axis);
  static Accessor accessor();
};

void host_function(float& y, float x);

extern wk::Context& ctx;
extern wk::sharded::Communicator& comm;
extern float* pointer;
extern std::vector<float> host_vector;
extern View<float> x;
extern View<float> y;
extern View<float, 1> row;
extern View<float, 3> cube;
extern View<float, wk::kDynamicRank> any_rank;
extern View<const float> read_only;
extern View<int> integers;
extern View<const int> read_only_integers;
extern View<std::int64_t> longs;
extern View<unsigned> unsigneds;
extern View<Point> points;
extern wk::AnyTensorView untyped;
extern const wk::DeviceTensor<float, 2> const_tensor;

inline constexpr auto kTwoByThree =
    wk::make_naive_tensor_descriptor_packed(make_tuple(Number<2>{}, Number<3>{}));
inline constexpr auto kKeepTwo = wk::make_pass_through_transform(Number<2>{});
inline constexpr auto kKeepThree = wk::make_pass_through_transform(Number<3>{});
inline constexpr auto kBothAxes = make_tuple(Sequence<0>{}, Sequence<1>{});

#endif
