// Floating-point operations that keep NaN, infinity, subnormal numbers and their own order under
// fast-math flags. The library computes with these wherever a tensor's values are at stake.
//
// Without such flags each is the built-in operator. With them, NVIDIA GPUs get the instruction that
// doesn't flush, and other targets work on the bits where they must. Types other than float and
// double always get the built-in operator.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/core/bit_cast.hpp"
#include "wavekit/platform/float_mode.hpp"

namespace wavekit::inline WAVEKIT_ABI::ieee {

template <class T>
concept Binary = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <Binary T>
struct Bits {
  using Word = unsigned_of_size_t<sizeof(T)>;
  static constexpr Word kSign = Word{1} << (8 * sizeof(T) - 1);
  static constexpr Word kMinNormal = Word{1} << (sizeof(T) == 4 ? 23 : 52);
  static constexpr Word kInfinity = kSign - kMinNormal;

  WAVEKIT_HOST_DEVICE constexpr explicit Bits(T x) : word(bit_cast<Word>(x)) {}

  WAVEKIT_HOST_DEVICE constexpr Word Magnitude() const { return word & ~kSign; }
  WAVEKIT_HOST_DEVICE constexpr bool IsNan() const { return Magnitude() > kInfinity; }

  // Orders numbers, with -0 equal to +0.
  WAVEKIT_HOST_DEVICE constexpr auto OrderKey() const {
    const auto magnitude = static_cast<std::make_signed_t<Word>>(Magnitude());
    return word >= kSign ? -magnitude : magnitude;
  }

  Word word;
};

template <class T>
WAVEKIT_HOST_DEVICE constexpr bool flushes() {
  return std::is_same_v<T, float> && platform::flushes_subnormals();
}

// The optimiser can't simplify an operation on the result, such as a product with 0.
template <class T>
WAVEKIT_HOST_DEVICE constexpr T opaque(T x) {
  if constexpr (platform::kAssumesFinite && Binary<T>) return bit_cast<T>(x);
  return x;
}

template <class T>
WAVEKIT_HOST_DEVICE constexpr bool is_nan(T x) {
  if constexpr (platform::kAssumesFinite && Binary<T>) return Bits{x}.IsNan();
  return x != x;
}

template <Binary T>
WAVEKIT_HOST_DEVICE constexpr bool is_finite(T x) {
  return Bits{x}.Magnitude() < Bits<T>::kInfinity;
}

#if defined(WAVEKIT_WRITES_PTX)
#define WAVEKIT_COMPARISON(name, op, condition)                                       \
  template <class T>                                                                  \
  WAVEKIT_HOST_DEVICE constexpr bool name(T a, std::type_identity_t<T> b) {           \
    if constexpr (std::is_same_v<T, float>) {                                         \
      if (flushes<T>()) {                                                             \
        std::uint32_t holds = 0;                                                      \
        asm("{.reg .pred p; setp." condition ".f32 p, %1, %2; selp.u32 %0, 1, 0, p;}" \
            : "=r"(holds)                                                             \
            : "f"(a), "f"(b));                                                        \
        return holds != 0;                                                            \
      }                                                                               \
    }                                                                                 \
    return a op b;                                                                    \
  }
#else
#define WAVEKIT_COMPARISON(name, op, condition)                             \
  template <class T>                                                        \
  WAVEKIT_HOST_DEVICE constexpr bool name(T a, std::type_identity_t<T> b) { \
    if constexpr (Binary<T>) {                                              \
      if (platform::kAssumesFinite || flushes<T>()) {                       \
        const Bits x{a};                                                    \
        const Bits y{b};                                                    \
        return !x.IsNan() && !y.IsNan() && x.OrderKey() op y.OrderKey();    \
      }                                                                     \
    }                                                                       \
    return a op b;                                                          \
  }
#endif

WAVEKIT_COMPARISON(less, <, "lt")
WAVEKIT_COMPARISON(less_equal, <=, "le")
WAVEKIT_COMPARISON(greater, >, "gt")
WAVEKIT_COMPARISON(equal, ==, "eq")
#undef WAVEKIT_COMPARISON

WAVEKIT_HOST_DEVICE constexpr double to_double(float x) {
  if (flushes<float>()) {
#if defined(WAVEKIT_WRITES_PTX)
    double y = 0;
    asm("cvt.f64.f32 %0, %1;" : "=d"(y) : "f"(x));
    return y;
#else
    const Bits bits{x};
    if (bits.Magnitude() != 0 && bits.Magnitude() < bits.kMinNormal)
      return bits.OrderKey() * 0x1p-149;
#endif
  }
  return x;
}

// The host's mode is set at run time, by any library in the process, so options convert by this.
WAVEKIT_HOST_DEVICE constexpr float to_float_in_any_mode(double x) {
  WAVEKIT_IN_ORDER
  const Bits bits{x};
  if (bits.Magnitude() >= Bits{0x1p-126}.word) return static_cast<float>(x);
  // The last place of 2^-97 is the least subnormal float, so adding it does the rounding.
  const Bits rounded{bit_cast<double>(bits.Magnitude()) + 0x1p-97};
  return bit_cast<float>(static_cast<std::uint32_t>(rounded.word | (bits.word & bits.kSign) >> 32));
}

WAVEKIT_HOST_DEVICE constexpr float to_float(double x) {
  if (!flushes<float>()) return static_cast<float>(x);
#if defined(WAVEKIT_WRITES_PTX)
  float y = 0;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(y) : "d"(x));
  return y;
#else
  return to_float_in_any_mode(x);
#endif
}

#if defined(WAVEKIT_WRITES_PTX)
// With no rounding mode named, the assembler still fuses a product with a sum.
#define WAVEKIT_WITHOUT_FLUSHING(op, instruction)                 \
  float y = 0;                                                    \
  asm(instruction ".f32 %0, %1, %2;" : "=f"(y) : "f"(a), "f"(b)); \
  return y
#else
// Flushing can't have changed a result from 2^-100 up to the largest float. Others are worked out
// again in double, which is wide enough for the second rounding to be harmless.
#define WAVEKIT_WITHOUT_FLUSHING(op, instruction)                            \
  const float y = opaque(a) op opaque(b);                                    \
  if (is_finite(y) && Bits{y}.Magnitude() >= Bits{0x1p-100F}.word) return y; \
  return to_float(opaque(to_double(a)) op opaque(to_double(b)))
#endif

#define WAVEKIT_ARITHMETIC(name, op, instruction)                        \
  template <class T>                                                     \
  WAVEKIT_HOST_DEVICE constexpr T name(T a, std::type_identity_t<T> b) { \
    WAVEKIT_IN_ORDER                                                     \
    if constexpr (std::is_same_v<T, float>) {                            \
      if (flushes<T>()) {                                                \
        WAVEKIT_WITHOUT_FLUSHING(op, instruction);                       \
      }                                                                  \
    }                                                                    \
    return static_cast<T>(opaque(a) op opaque(b));                       \
  }

WAVEKIT_ARITHMETIC(add, +, "add")
WAVEKIT_ARITHMETIC(subtract, -, "sub")
WAVEKIT_ARITHMETIC(multiply, *, "mul")
#undef WAVEKIT_ARITHMETIC
#undef WAVEKIT_WITHOUT_FLUSHING

// Under fast math on AMD, a quotient of doubles is within 1 ulp, for a divisor whose reciprocal is
// normal.
template <class T>
WAVEKIT_HOST_DEVICE constexpr T divide(T a, std::type_identity_t<T> b) {
  WAVEKIT_IN_ORDER
  if constexpr (std::is_same_v<T, float>) {
#if defined(WAVEKIT_WRITES_PTX)
    if (!__builtin_is_constant_evaluated() &&
        (flushes<T>() || __nvvm_reflect("__CUDA_PREC_DIV") == 0)) {
      float y = 0;
      asm("div.rn.f32 %0, %1, %2;" : "=f"(y) : "f"(a), "f"(b));
      return y;
    }
#else
    if (platform::kAssumesFinite || flushes<T>()) {
      return to_float(divide(to_double(a), to_double(b)));
    }
#endif
  }
  const auto quotient = static_cast<T>(opaque(a) / opaque(b));
#if defined(__HIP_DEVICE_COMPILE__)
  // Fast math leaves out this last step, which deals with zeros and infinities.
  if constexpr (std::is_same_v<T, double>) {
    if (!__builtin_is_constant_evaluated()) return __builtin_amdgcn_div_fixup(quotient, b, a);
  }
#endif
  return quotient;
}

}  // namespace wavekit::inline WAVEKIT_ABI::ieee
