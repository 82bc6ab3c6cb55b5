// Recognises the vendors' and the compilers' small floats without including their headers.
#pragma once

#include "wavekit/config.hpp"
#include "wavekit/platform/encoding.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
#if defined(__HIP__)  // for any other compiler, its header makes it a typedef
struct hip_bfloat16;
#endif
struct __hip_bfloat16;
struct __hip_fp8_e4m3;
struct __hip_fp8_e5m2;
struct __hip_fp8_e4m3_fnuz;
struct __hip_fp8_e5m2_fnuz;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Encoding E>
struct EncodedAs {
  static constexpr Encoding kEncoding = E;
};

// Has kEncoding if T is a vendor's small float.
template <class T>
struct VendorFloat {};

template <>
struct VendorFloat<__half> : EncodedAs<Encoding::kHalf> {};
template <>
struct VendorFloat<__nv_bfloat16> : EncodedAs<Encoding::kBfloat16> {};
template <>
struct VendorFloat<__nv_fp8_e4m3> : EncodedAs<Encoding::kE4M3> {};
template <>
struct VendorFloat<__nv_fp8_e5m2> : EncodedAs<Encoding::kE5M2> {};
#if defined(__HIP__) || defined(_HIP_BFLOAT16_H_) || \
    defined(_HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BFLOAT16_H_)
template <>
struct VendorFloat<hip_bfloat16> : EncodedAs<Encoding::kBfloat16> {};
#endif
template <>
struct VendorFloat<__hip_bfloat16> : EncodedAs<Encoding::kBfloat16> {};
template <>
struct VendorFloat<__hip_fp8_e4m3> : EncodedAs<Encoding::kE4M3> {};
template <>
struct VendorFloat<__hip_fp8_e5m2> : EncodedAs<Encoding::kE5M2> {};
template <>
struct VendorFloat<__hip_fp8_e4m3_fnuz> : EncodedAs<Encoding::kE4M3Fnuz> {};
template <>
struct VendorFloat<__hip_fp8_e5m2_fnuz> : EncodedAs<Encoding::kE5M2Fnuz> {};

// nvcc knows these two types only with the host compilers that have both.
#if defined(__FLT16_MANT_DIG__) && (!defined(__NVCC__) || defined(__BFLT16_MANT_DIG__))
template <>
struct VendorFloat<_Float16> : EncodedAs<Encoding::kHalf> {};
#endif

#if defined(__BFLT16_MANT_DIG__) || \
    (__clang_major__ >= 17 && (defined(__x86_64__) || defined(__aarch64__)))
template <>
struct VendorFloat<__bf16> : EncodedAs<Encoding::kBfloat16> {};
#endif

}  // namespace wavekit::inline WAVEKIT_ABI::detail
