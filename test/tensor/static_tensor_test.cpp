#include <gtest/gtest.h>

#include <cmath>
#include <type_traits>
#include <vector>

#include "support/guarded_tensor.hpp"
#include "wavekit/runtime/launch.hpp"
#include "wavekit/vocabulary.hpp"

namespace {

using namespace wavekit;
using wavekit_test::GuardedTensor;
using Floats = std::vector<float>;

constexpr auto kVgpr = AddressSpaceEnum::Vgpr;

// Two rows of 3, `Pitch` apart, with padding on either side of each.
template <index_t Pitch, index_t Left, index_t Right>
using Padded = decltype(transform_tensor_descriptor(
    make_naive_tensor_descriptor(Sequence<2, 3>{}, Sequence<Pitch, 1>{}),
    make_tuple(make_pass_through_transform(Number<2>{}),
               make_pad_transform(Number<3>{}, Number<Left>{}, Number<Right>{})),
    Tuple<Sequence<0>, Sequence<1>>{}, Tuple<Sequence<0>, Sequence<1>>{}));

template <class Desc>
using Tensor4 = StaticTensorTupleOfVectorBuffer<kVgpr, float, 4, Desc, false>;

Floats lanes(float4_t x) { return {x[0], x[1], x[2], x[3]}; }

constexpr float read_after_writes(float fill) {
  auto tensor = make_static_tensor<kVgpr, float>(Padded<3, 0, 1>{}, fill);
  tensor(Sequence<1, 0>{}) = 100;
  tensor(Sequence<0, 3>{}) = 5;
  decltype(tensor) copy;
  copy = tensor;
  return copy[make_tuple(Number<1>{}, Number<0>{})] + copy[Sequence<0, 3>{}] +
         copy(Sequence<1, 3>{});
}
static_assert(read_after_writes(7) == 114);
static_assert(make_static_tensor<kVgpr, half_t>(Padded<3, 0, 1>{})[Sequence<0, 3>{}] == 0);
static_assert(StaticTensor<kVgpr, int, Padded<3, 0, 1>, true>(7)[Sequence<0, 3>{}] == 0);
static_assert(make_static_tensor<kVgpr, half4_t>(Padded<3, 0, 1>{}, 7)[Sequence<0, 3>{}][3] == 7);
static_assert(StaticTensor<kVgpr, half2_t, Padded<3, 0, 1>, false>(half2_t{
                  6, 7})[Sequence<0, 3>{}][1] == 7);
static_assert(std::is_trivially_copyable_v<Tensor4<Padded<3, 0, 1>>>);
static_assert(Tensor4<Padded<3, 0, 1>>(7).GetAsType<float4_t>(Sequence<0, 0>{})[3] == 7);

TEST(StaticTensor, FillsEveryLaneOfAnInvalidVector) {
  Tensor4<Padded<4, 0, 5>> tensor(7);
  tensor.SetAsType(Sequence<0, 4>{}, float4_t{1, 2, 3, 4});
  tensor.GetVectorTypeReference(Sequence<0, 4>{}) = float4_t{1, 2, 3, 4};
  EXPECT_EQ(lanes(tensor.GetAsType<float4_t>(Sequence<0, 4>{})), (Floats{7, 7, 7, 7}));
  EXPECT_EQ(lanes(tensor.GetAsType<float4_t>(Sequence<1, 0>{})), (Floats{0, 0, 0, 7}));

  auto& edge = tensor.GetVectorTypeReference(Sequence<1, 0>{});
  EXPECT_EQ(edge.AsType<float>()[3], 7);
  edge = float4_t{1, 2, 3, 4};
  EXPECT_EQ(lanes(tensor.GetAsType<float4_t>(Sequence<1, 0>{})), (Floats{1, 2, 3, 7}));
}

TEST(StaticTensor, JudgesEachLaneOfAVectorAtTheEdge) {
  Tensor4<Padded<3, 0, 1>> right(7);
  right.SetAsType(Sequence<1, 0>{}, float4_t{5, 6, 8, 9});
  right.SetAsType(Sequence<0, 0>{}, float4_t{1, 2, 3, 4});
  EXPECT_EQ(lanes(right.GetAsType<float4_t>(Sequence<0, 0>{})), (Floats{1, 2, 3, 7}));
  EXPECT_EQ(lanes(right.GetAsType<float4_t>(Sequence<1, 0>{})), (Floats{5, 6, 8, 7}));

  Tensor4<Padded<3, 1, 0>> left(7);
  left.SetAsType(Sequence<1, 0>{}, float4_t{1, 2, 3, 4});
  EXPECT_EQ(lanes(left.GetAsType<float4_t>(Sequence<0, 0>{})), (Floats{7, 0, 0, 0}));
  EXPECT_EQ(lanes(left.GetAsType<float4_t>(Sequence<1, 0>{})), (Floats{7, 2, 3, 4}));
}

TEST(StaticTensor, VectorsRunAlongMemory) {
  Tensor4<decltype(make_naive_tensor_descriptor(Sequence<2, 4>{}, Sequence<1, 2>{}))> columns;
  static_ford<Sequence<2, 4>>{}([&](auto i) { columns(i) = (10 * i.At(0)) + i.At(1); });
  EXPECT_EQ(columns.GetAsType<float2_t>(Sequence<0, 1>{})[1], 11);
  EXPECT_EQ(lanes(columns.GetVectorTypeReference(Sequence<0, 2>{}).AsType<float4_t>()[0]),
            (Floats{2, 12, 3, 13}));
}

TEST(StaticBuffer, OfVectorsIsIndexedInScalars) {
  StaticBufferTupleOfVector<kVgpr, half_t, 2, 4, true> buffer;
  buffer.Set(1);
  buffer(Number<5>{}) = 5;
  buffer.SetAsType(Number<6>{}, half2_t{6, 7});
  EXPECT_EQ(lanes(type_convert<float>(buffer.GetAsType<half4_t>(Number<4>{}))),
            (Floats{1, 5, 6, 7}));
  buffer.Clear();
  EXPECT_EQ(float{buffer[7]}, 0);
}

TEST(DynamicBuffer, StaysWithinItsSize) {
  alignas(16) float data[] = {0, 1, 2, 3, 4, 5, -1, -1};
  const auto buffer = make_dynamic_buffer<AddressSpaceEnum::Global>(data, 6, 7);
  EXPECT_EQ(lanes(buffer.Get<float4_t>(0, true)), (Floats{0, 1, 2, 3}));
  EXPECT_EQ(lanes(buffer.Get<float4_t>(1, true)), (Floats{1, 2, 3, 4}));
  EXPECT_EQ(lanes(buffer.Get<float4_t>(4, true)), (Floats{4, 5, 7, 7}));
  EXPECT_EQ(lanes(buffer.Get<float4_t>(0, false)), (Floats{7, 7, 7, 7}));
  EXPECT_EQ(make_dynamic_buffer<AddressSpaceEnum::Global>(data, 6).Get<float>(-1, true), 0);
  buffer.Set(4, true, float4_t::Filled(9));
  buffer.Set(0, true, float2_t::Filled(8));
  buffer.Set(2, false, 8.0F);
  EXPECT_EQ(Floats(data, data + 8), (Floats{8, 8, 2, 3, 9, 9, -1, -1}));
}

// Each thread takes the norm of 8 consecutive indices of a one-dimensional descriptor.
struct NormOfEight {
  template <class Desc>
  WAVEKIT_DEVICE void operator()(const bhalf_t* x, Desc desc, float* norms) const {
    const auto buffer =
        make_dynamic_buffer<AddressSpaceEnum::Global>(x, desc.GetElementSpaceSize());
    const auto thread = make_cluster_descriptor(Sequence<1, 4>{})
                            .CalculateBottomIndex(make_multi_index(get_thread_local_1d_id()));
    auto at = make_tensor_coordinate(desc, make_multi_index(8 * thread[1]));
    StaticTensorTupleOfVectorBuffer<kVgpr, bhalf_t, 4,
                                    decltype(make_naive_tensor_descriptor_packed(Sequence<2, 4>{}))>
        tile;
    static_ford<Sequence<2, 4>>{}([&](auto i) {
      tile(i) = buffer.template Get<bhalf_t>(at.GetOffset(), coordinate_has_valid_offset(desc, at));
      move_tensor_coordinate(desc, at, make_tensor_coordinate_step(desc, Sequence<1>{}));
    });

    using Steps = reduce_unary_operator<ReduceTensorOp::NORM2, true, true>;
    using Curve = SpaceFillingCurve<Sequence<2, 4>, Sequence<0, 1>, Sequence<1, 2>>;
    auto sum = reduce::Add::GetIdentityValue<ScaledDouble>();
    static_for<0, Curve::GetNumOfAccess(), 1>{}([&](auto access) {
      const auto pair = tile.template GetAsType<bhalf2_t>(Curve::GetIndexTupleOfNumber(access));
      static_for<0, 2, 1>{}([&](auto lane) {
        ScaledDouble square{};
        Steps::InElementwiseOperation{}(square, pair[lane]);
        reduce::Add{}(sum, square);
      });
    });
    Steps::AccElementwiseOperation{}(norms[thread[1]], sum);
  }
};

TEST(Vocabulary, RunsInAKernel) {
  constexpr int kRows = 6;
  constexpr int kColumns = 5;
  std::vector<bhalf_t> values;
  std::vector<double> squares(4);
  for (int i = 0; i < kRows * kColumns; ++i) {
    values.emplace_back(i - 9);
    squares[i / 8] += (i - 9) * (i - 9);
  }
  Context ctx;
  const GuardedTensor<bhalf_t> x(ctx, {{kRows, kColumns}, {1, 7}}, values);
  const GuardedTensor<float> norms(ctx, {{4}});
  const auto lengths = make_tuple(kRows, kColumns);
  const auto flat = transform_tensor_descriptor(
      make_naive_tensor_descriptor(lengths, make_tuple(1, 7)),
      make_tuple(make_merge_transform(lengths)), Tuple<Sequence<0, 1>>{}, Tuple<Sequence<0>>{});
  launch(ctx, NormOfEight{}, {.block = 4}, x.Data(), flat, norms.Data());
  const Floats results = norms.Get();
  for (int i = 0; i < 4; ++i)
    EXPECT_FLOAT_EQ(results[i], static_cast<float>(std::sqrt(squares[i])));
}

}  // namespace
