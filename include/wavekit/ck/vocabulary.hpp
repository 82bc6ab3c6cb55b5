// WaveKit's own names in `namespace ck`.
//
// They are listed one by one because `using namespace wavekit` would bring its inner namespaces
// too. A port that reopened ck::tensor_operation would then hide WaveKit's, or find two of that
// name.
#pragma once

#include "wavekit/collective.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace ck {

// Constants and containers
using wavekit::index_t, wavekit::long_index_t, wavekit::integral_constant, wavekit::Number,
    wavekit::LongNumber, wavekit::is_known_at_compile_time;
using wavekit::MultiIndex, wavekit::LongMultiIndex, wavekit::make_multi_index,
    wavekit::make_zero_multi_index, wavekit::to_multi_index;
using wavekit::Sequence, wavekit::arithmetic_sequence_gen, wavekit::uniform_sequence_gen,
    wavekit::sequence_merge, wavekit::sequence_sort, wavekit::sequence_map_inverse,
    wavekit::is_valid_sequence_map, wavekit::merge_sequences, wavekit::generate_sequence,
    wavekit::reduce_on_sequence;
using wavekit::Tuple, wavekit::make_tuple, wavekit::tie, wavekit::generate_tuple, wavekit::unpack,
    wavekit::Array, wavekit::make_array, wavekit::static_for, wavekit::static_ford;

// Descriptors
using wavekit::make_pass_through_transform, wavekit::make_pad_transform,
    wavekit::make_left_pad_transform, wavekit::make_right_pad_transform,
    wavekit::make_embed_transform, wavekit::make_merge_transform, wavekit::make_unmerge_transform,
    wavekit::make_slice_transform, wavekit::make_freeze_transform, wavekit::make_insert_transform,
    wavekit::make_vectorize_transform, wavekit::make_modulo_transform, wavekit::make_xor_transform,
    wavekit::make_xor_with_modulo_transform;
using wavekit::TensorAdaptor, wavekit::make_single_stage_tensor_adaptor,
    wavekit::chain_tensor_adaptors, wavekit::make_cluster_descriptor, wavekit::SpaceFillingCurve;
using wavekit::TensorCoordinate, wavekit::TensorCoordinateStep, wavekit::make_tensor_coordinate,
    wavekit::make_tensor_coordinate_step, wavekit::move_tensor_coordinate,
    wavekit::coordinate_has_valid_offset;
using wavekit::TensorDescriptor, wavekit::make_naive_tensor_descriptor,
    wavekit::make_naive_tensor_descriptor_packed, wavekit::make_naive_tensor_descriptor_aligned,
    wavekit::transform_tensor_descriptor;

// Numbers and vectors
using wavekit::half_t, wavekit::bhalf_t, wavekit::f8_t, wavekit::bf8_t, wavekit::f8_fnuz_t,
    wavekit::bf8_fnuz_t, wavekit::ScaledDouble, wavekit::NumericLimits, wavekit::type_convert,
    wavekit::bit_cast, wavekit::is_nan, wavekit::element_name, wavekit::element_type_t;
using wavekit::Vector, wavekit::vector_type, wavekit::scalar_type, wavekit::has_same_scalar_type,
    wavekit::double2_t, wavekit::double4_t, wavekit::float2_t, wavekit::float4_t, wavekit::float8_t,
    wavekit::float16_t, wavekit::float32_t, wavekit::float64_t, wavekit::half2_t, wavekit::half4_t,
    wavekit::half8_t, wavekit::half16_t, wavekit::half32_t, wavekit::half64_t, wavekit::bhalf2_t,
    wavekit::bhalf4_t, wavekit::bhalf8_t, wavekit::bhalf16_t, wavekit::bhalf32_t,
    wavekit::bhalf64_t, wavekit::f8x2_t, wavekit::f8x4_t, wavekit::f8x8_t, wavekit::f8x16_t,
    wavekit::bf8x2_t, wavekit::bf8x4_t, wavekit::bf8x8_t, wavekit::bf8x16_t, wavekit::int8x2_t,
    wavekit::int8x4_t, wavekit::int8x8_t, wavekit::int8x16_t, wavekit::uint8x2_t,
    wavekit::uint8x4_t, wavekit::uint8x8_t, wavekit::uint8x16_t, wavekit::int32x2_t,
    wavekit::int32x4_t, wavekit::int32x8_t, wavekit::int32x16_t;

// Buffers and reductions
using wavekit::AddressSpaceEnum, wavekit::InMemoryDataOperationEnum, wavekit::StaticBuffer,
    wavekit::make_static_buffer, wavekit::StaticBufferTupleOfVector, wavekit::DynamicBuffer,
    wavekit::make_dynamic_buffer, wavekit::StaticTensor, wavekit::make_static_tensor,
    wavekit::StaticTensorTupleOfVectorBuffer;
using wavekit::ReduceTensorOp, wavekit::NanPropagation, wavekit::reduce_binary_operator,
    wavekit::reduce_unary_operator;

// Threads
using wavekit::get_thread_local_1d_id, wavekit::get_block_1d_id, wavekit::get_block_size,
    wavekit::get_grid_size, wavekit::get_lane_id, wavekit::get_warp_local_1d_id,
    wavekit::get_warp_size, wavekit::block_sync_lds, wavekit::shared_memory;

namespace math {
using wavekit::math::min, wavekit::math::max, wavekit::math::clamp, wavekit::math::gcd,
    wavekit::math::lcm, wavekit::math::integer_divide_ceil, wavekit::math::integer_least_multiple,
    wavekit::math::next_power_of_two, wavekit::math::is_power_of_two, wavekit::math::log2_floor,
    wavekit::math::multiplies, wavekit::math::plus, wavekit::math::less, wavekit::math::exp,
    wavekit::math::log, wavekit::math::sqrt, wavekit::math::rsqrt, wavekit::math::abs,
    wavekit::math::isnan;
}
namespace reduce {
using namespace wavekit::reduce;
}
namespace tensor_operation::element_wise {
using namespace wavekit::tensor_operation::element_wise;
}

}  // namespace ck
// NOLINTEND(misc-unused-using-decls)
