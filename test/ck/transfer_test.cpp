#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "support/values.hpp"
#include "wavekit/ck.hpp"

namespace wavekit_test {
namespace {

using namespace ck;
using Operation = InMemoryDataOperationEnum;
using PassThrough = tensor_operation::element_wise::PassThrough;

constexpr int kRows = 4;
constexpr int kColumns = 8;
using Slice = Sequence<kRows, kColumns>;
// The slice sits at (1, 0) of a column-major buffer.
using RegisterDesc = decltype(make_naive_tensor_descriptor(Sequence<kRows + 1, kColumns>{},
                                                           Sequence<1, kRows + 1>{}));
using Registers = StaticBuffer<AddressSpaceEnum::Vgpr, float, (kRows + 1) * kColumns>;
using Corner = Tuple<Number<1>, Number<0>>;

// A matrix with some invalid columns before its own.
struct Padded {
  auto Desc() const {
    return transform_tensor_descriptor(
        make_naive_tensor_descriptor(make_tuple(lengths[0], lengths[1]),
                                     make_tuple(strides[0], strides[1])),
        make_tuple(make_pass_through_transform(lengths[0]),
                   make_left_pad_transform(lengths[1], pad)),
        make_tuple(Sequence<0>{}, Sequence<1>{}), make_tuple(Sequence<0>{}, Sequence<1>{}));
  }

  // Row-major, or -1.
  std::int64_t PositionOf(int row, int column) const {
    column -= pad;
    return row >= 0 && row < lengths[0] && column >= 0 && column < lengths[1]
               ? row * lengths[1] + column
               : -1;
  }

  Extents lengths;
  Extents strides;
  int pad;
};

// Every other one suits vectors along `vector_dim`.
Padded draw_matrix(Random& random, int trial, int vector_dim) {
  const int unit = trial % 2 == 0 ? 4 : 1;
  const Extents lengths{unit * random.Between(1, 12 / unit), unit * random.Between(1, 16 / unit)};
  const bool row_major = unit > 1 ? vector_dim == 1 : random.Between(0, 1) == 0;
  return {lengths, row_major ? Extents{lengths[1] + 4, 1} : Extents{1, lengths[0]},
          unit * static_cast<int>(random.Between(0, 2))};
}

MultiIndex<2> draw_index(Random& random, int trial) {
  const int unit = trial % 2 == 0 ? 4 : 1;
  return {unit * static_cast<int>(random.Between(-1, 1)),
          unit * static_cast<int>(random.Between(-1, 2))};
}

// Each runs twice in one place, to show that Run leaves the window where it was.
template <int VectorDim, bool Reset, bool AsNan>
struct LoadAfterMove {
  template <class Desc>
  __device__ void operator()(const half_t* x, Desc desc, MultiIndex<2> origin, MultiIndex<2> step,
                             float* out) const {
    const auto memory =
        make_dynamic_buffer<AddressSpaceEnum::Global>(x, desc.GetElementSpaceSize(), -7);
    ThreadwiseTensorSliceTransfer_v2<half_t, float, Desc, const RegisterDesc, Slice,
                                     Sequence<1 - VectorDim, VectorDim>, VectorDim, 4, 1, Reset,
                                     AsNan>
        load(desc, make_multi_index(50, 50));
    Registers registers;
    load.SetSrcSliceOrigin(desc, origin);
    load.Run(desc, memory, RegisterDesc{}, Corner{}, registers);
    load.MoveSrcSliceWindow(desc, step);
    load.Run(desc, memory, RegisterDesc{}, Corner{}, registers);
    static_ford<Slice>{}(
        [&](auto i) { *out++ = registers[RegisterDesc::CalculateOffset(Corner{} + i)]; });
  }
};

template <int VectorDim, bool Reset, bool AsNan>
void check_loads() {
  wk::Context ctx;
  Random random{VectorDim};
  for (int trial = 0; trial < 60; ++trial) {
    const Padded matrix = draw_matrix(random, trial, VectorDim);
    GuardedTensor<half_t> x{ctx, {matrix.lengths, matrix.strides, trial % 3 == 1 ? 1 : 0}};
    const auto xs = random_values<half_t>(x.Size(), trial, 1, 1000);
    x.Set(xs);
    const GuardedTensor<float> out{ctx, {{kRows, kColumns}}};
    const auto origin = draw_index(random, trial);
    const auto step = draw_index(random, trial);
    wk::launch(ctx, LoadAfterMove<VectorDim, Reset, AsNan>{}, {.block = 1}, x.Data(), matrix.Desc(),
               origin, step, out.Data());
    const std::vector<float> got = out.Get();
    for (int i = 0; i < kRows * kColumns; ++i) {
      const auto at =
          matrix.PositionOf(origin[0] + step[0] + i / kColumns, origin[1] + step[1] + i % kColumns);
      if (at < 0 && AsNan) {
        ASSERT_TRUE(is_nan(got[i])) << "trial " << trial;
      } else {
        ASSERT_EQ(got[i], at < 0 ? -7.0F : float{xs[at]}) << "trial " << trial;
      }
    }
  }
}

TEST(CkTransfer, LoadsAtAnyOriginStridesAndAlignment) {
  check_loads<1, true, false>();
  check_loads<0, false, true>();
}

// It takes a single type, so it works in the source's.
struct Doubled {
  template <class T>
  __device__ void operator()(T& y, const T& x) const {
    y = 2 * x;
  }
};

// Every thread stores the same slice, whose elements count from 1.
template <class T, Operation Op>
struct StoreAfterMove {
  template <class Desc>
  __device__ void operator()(T* y, Desc desc, MultiIndex<2> origin, MultiIndex<2> step) const {
    auto memory = make_dynamic_buffer<AddressSpaceEnum::Global>(y, desc.GetElementSpaceSize());
    Registers registers;
    float value = 0;
    static_ford<Slice>{}(
        [&](auto i) { registers(RegisterDesc::CalculateOffset(Corner{} + i)) = ++value; });
    ThreadwiseTensorSliceTransfer_v1r3<float, T, RegisterDesc, Desc, Doubled, Slice, Sequence<0, 1>,
                                       1, 4, Op, 1, false>
        store(desc, make_multi_index(50, 50), Doubled{});
    store.Run(RegisterDesc{}, Corner{}, registers, desc, memory);
    store.SetDstSliceOrigin(desc, origin);
    store.MoveDstSliceWindow(desc, step);
    store.Run(RegisterDesc{}, Corner{}, registers, desc, memory);
  }
};

template <class T, Operation Op>
void check_stores(int threads, double (*combine)(double old, double stored)) {
  wk::Context ctx;
  Random random{static_cast<int>(Op)};
  for (int trial = 0; trial < 40; ++trial) {
    const Padded matrix = draw_matrix(random, trial, 1);
    GuardedTensor<T> y{ctx, {matrix.lengths, matrix.strides, trial % 3 == 1 ? 1 : 0}};
    std::vector<T> expected(y.Size(), T{20});
    y.Set(expected);
    const auto origin = draw_index(random, trial);
    const auto step = draw_index(random, trial);
    wk::launch(ctx, StoreAfterMove<T, Op>{}, {.block = threads}, y.Data(), matrix.Desc(), origin,
               step);
    for (int i = 0; i < kRows * kColumns; ++i) {
      const auto at =
          matrix.PositionOf(origin[0] + step[0] + i / kColumns, origin[1] + step[1] + i % kColumns);
      if (at >= 0) expected[at] = type_convert<T>(combine(20, 2 * (i + 1)));
    }
    ASSERT_TRUE(same_bits(y.Get(), expected)) << "trial " << trial;
  }
}

TEST(CkTransfer, StoresAndCombinesOnlyValidElements) {
  check_stores<half_t, Operation::Set>(1, [](double /*old*/, double x) { return x; });
  check_stores<int, Operation::Add>(1, [](double old, double x) { return old + x; });
  check_stores<half_t, Operation::AtomicAdd>(16, [](double old, double x) { return old + 16 * x; });
  check_stores<float, Operation::AtomicMax>(16,
                                            [](double old, double x) { return std::max(old, x); });
}

struct LoadFour {
  template <class Desc>
  __device__ void operator()(const float* x, Desc desc, float* out) const {
    using Four = decltype(make_naive_tensor_descriptor_packed(Sequence<4>{}));
    StaticBufferTupleOfVector<AddressSpaceEnum::Vgpr, float, 1, 4> registers;
    ThreadwiseTensorSliceTransfer_v2<float, float, Desc, Four, Sequence<4>, Sequence<0>, 0, 4, 1,
                                     true>{desc, Sequence<0>{}}
        .Run(desc, make_dynamic_buffer<AddressSpaceEnum::Global>(x, 4), Four{}, Sequence<0>{},
             registers);
    static_for<0, 4>{}([&](auto i) { out[i] = registers[i]; });
  }
};

TEST(CkTransfer, AVectorWhoseEndsAloneAreInPlace) {
  wk::Context ctx;
  const GuardedTensor<float> x{ctx, {{4}}, {0, 1, 2, 3}};
  const GuardedTensor<float> out{ctx, {{4}}};
  const auto transposed =
      transform_tensor_descriptor(make_naive_tensor_descriptor(Sequence<2, 2>{}, Sequence<1, 2>{}),
                                  make_tuple(make_merge_transform(Sequence<2, 2>{})),
                                  make_tuple(Sequence<0, 1>{}), make_tuple(Sequence<0>{}));
  wk::launch(ctx, LoadFour{}, {.block = 1}, x.Data(), transposed, out.Data());
  EXPECT_EQ(out.Get(), (std::vector<float>{0, 2, 1, 3}));
}

}  // namespace
}  // namespace wavekit_test
