// Offsets past 32 bits, without a GPU: each argument in turn has its rows gigabytes apart, in
// memory of which only their pages are ever touched. The results must be those of packed tensors.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cmath>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "ops/softmax/trial.hpp"
#include "stress/calls.hpp"
#include "support/shapes.hpp"
#include "support/values.hpp"

namespace wavekit_test::stress {
namespace {

std::shared_ptr<void> reserve(std::size_t bytes) {
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::runtime_error("no address space for a sparse tensor");
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return {memory, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

// The matrices of one call, with values from 0 up to 3. The one made `far`-th is spread out.
class Matrices {
 public:
  Matrices(const Extents& lengths, int axis, int far) : lengths_(lengths), axis_(axis), far_(far) {}

  int Axis() const { return axis_; }
  int Count() const { return static_cast<int>(readers_.size()); }

  template <class T>
  AnyRankView<T> Whole() {
    return Make<T>(lengths_);
  }

  template <class T>
  AnyRankView<T> Transposed() {
    return Make<T>({lengths_[1], lengths_[0]});
  }

  template <class T>
  AnyRankView<T> WithOnAxis(std::int64_t length) {
    Extents lengths = lengths_;
    lengths[axis_] = length;
    return Make<T>(lengths);
  }

  template <class T>
  std::vector<AnyRankView<T>> Pieces() {
    return {WithOnAxis<T>(2), WithOnAxis<T>(lengths_[axis_] - 2)};
  }

  std::vector<long double> Values() const {
    std::vector<long double> values;
    for (const auto& read : readers_) read(values);
    return values;
  }

 private:
  template <class T>
  AnyRankView<T> Make(const Extents& lengths) {
    Extents strides = packed_strides(lengths);
    const int outer = lengths[0] > 1 ? 0 : 1;
    if (Count() == far_ && lengths[outer] > 1) {
      strides[outer] += (std::int64_t{5} << 30) / (lengths[outer] - 1) / 64 * 64;
    }
    const Extents offsets = offsets_of(lengths, strides);
    const std::shared_ptr<void> memory = reserve((offsets.back() + 1) * sizeof(T));
    T* const data = static_cast<T*>(memory.get());
    const std::vector<T> values = random_values<T>(offsets.size(), Count(), 0, 3);
    for (std::size_t i = 0; i < offsets.size(); ++i) data[offsets[i]] = values[i];
    readers_.emplace_back([memory, data, offsets](std::vector<long double>& all) {
      for (const std::int64_t offset : offsets) all.push_back(widen(data[offset]));
    });
    return wk::make_tensor_view(data, lengths, strides);
  }

  Extents lengths_;
  int axis_;
  int far_;
  std::vector<std::function<void(std::vector<long double>&)>> readers_;
};

void expect_as_when_packed(const std::function<void(wk::Context&, Matrices&)>& call) {
  wk::Context ctx;
  for (const Extents& lengths : {Extents{1500, 5}, Extents{24, 300}, Extents{3, 5000}}) {
    for (const int axis : {0, 1}) {
      Matrices packed{lengths, axis, -1};
      call(ctx, packed);
      const std::vector<long double> expected = packed.Values();
      for (int far = 0; far < packed.Count(); ++far) {
        Matrices spread{lengths, axis, far};
        call(ctx, spread);
        // Another layout may add in another order, and so round the other way.
        EXPECT_TRUE(std::ranges::equal(spread.Values(), expected,
                                       [](long double a, long double b) {
                                         return std::abs(a - b) <= 1e-3 * std::abs(b) + 1e-6;
                                       }))
            << "matrix " << far << " of " << lengths[0] << " by " << lengths[1] << ", axis "
            << axis;
      }
    }
  }
}

using wk::half_t;

TEST(FarOffsets, Softmax) {
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    Forward<float>::Call(ctx, m.Whole<float>(), m.Whole<float>(), {.axes = m.Axis()});
  });
}

TEST(FarOffsets, CrossEntropy) {
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    CrossEntropy<float>::Call(ctx, m.Whole<float>(), m.WithOnAxis<std::int64_t>(1),
                              m.WithOnAxis<float>(1), m.Whole<float>(), {.axis = m.Axis()});
  });
}

TEST(FarOffsets, Reductions) {
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    const auto indices = m.WithOnAxis<std::int64_t>(1);
    call_reduce<Op::MAX, float, float>(
        ctx, {m.Whole<float>(), m.WithOnAxis<float>(1), &indices, {.axes = m.Axis()}});
  });
}

TEST(FarOffsets, Topk) {
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    TopkOf<double, std::int32_t>::Call(ctx, m.Whole<double>(), {}, m.WithOnAxis<double>(3),
                                       m.WithOnAxis<std::int32_t>(3), {.axis = m.Axis()});
  });
}

TEST(FarOffsets, TopkGradient) {
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    TopkGradientsOf<half_t, std::int64_t>::Scatter(ctx, m.WithOnAxis<half_t>(1),
                                                   m.WithOnAxis<std::int64_t>(1), m.Whole<half_t>(),
                                                   {.axis = m.Axis()});
  });
}

TEST(FarOffsets, Copies) {
  using Byte = std::uint8_t;
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    call_move<Byte>(ctx, {Movement::kPermute, {m.Whole<Byte>()}, {m.Transposed<Byte>()}});
  });
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    call_move<Byte>(ctx, {Movement::kCut, {m.Whole<Byte>()}, m.Pieces<Byte>(), {m.Axis()}});
  });
  expect_as_when_packed([](wk::Context& ctx, Matrices& m) {
    call_move<Byte>(ctx, {Movement::kJoin, m.Pieces<Byte>(), {m.Whole<Byte>()}, {m.Axis()}});
  });
}

}  // namespace
}  // namespace wavekit_test::stress
