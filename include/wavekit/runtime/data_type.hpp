// Element types as run-time values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "wavekit/core/error.hpp"
#include "wavekit/numeric/element.hpp"

namespace wavekit {

// Stands outside the back end's namespace, so that any unit can pass one to another.
enum class DataType : std::uint8_t {
  kDouble,
  kFloat,
  kHalf,
  kBhalf,
  kF8,
  kBf8,
  kF8Fnuz,
  kBf8Fnuz,
  kBool,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
};

}  // namespace wavekit

namespace wavekit::inline WAVEKIT_ABI {

// The types that a call on run-time types is compiled for.
template <class... Ts>
struct TypeList {};

using CommonFloatTypes = TypeList<float, half_t, bhalf_t>;
using IndexTypes = TypeList<std::int32_t, std::int64_t>;
// In the order of DataType.
using AllTypes = TypeList<double, float, half_t, bhalf_t, f8_t, bf8_t, f8_fnuz_t, bf8_fnuz_t, bool,
                          std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                          std::uint32_t, std::int64_t, std::uint64_t>;

namespace detail {

// `long` and `long long` may be different types with one representation.
template <class T, class U>
inline constexpr bool kSameRepresentation =
    std::is_same_v<T, U> || (std::is_integral_v<T> && std::is_integral_v<U> &&
                             !std::is_same_v<T, bool> && !std::is_same_v<U, bool> &&
                             sizeof(T) == sizeof(U) && std::is_signed_v<T> == std::is_signed_v<U>);

template <class T, class... Ts>
constexpr DataType find_data_type(TypeList<Ts...> /*types*/) {
  static_assert(Element<T>, "Only WaveKit's element types have a DataType.");
  int position = 0;
  (void)((kSameRepresentation<T, Ts> || (++position, false)) || ...);
  return static_cast<DataType>(position);
}

struct TypeFacts {
  const char* name;
  std::size_t size;
};

template <class... Ts>
TypeFacts facts_of(DataType type, TypeList<Ts...> /*types*/) {
  const auto position = static_cast<std::size_t>(type);
  if (position >= sizeof...(Ts)) fail("wavekit", position, " is not a DataType");
  const TypeFacts facts[] = {{element_name<Ts>(), sizeof(Ts)}...};
  return facts[position];
}

}  // namespace detail

// T may be const, or a vendor's own small float.
template <class T>
inline constexpr DataType kDataTypeOf = detail::find_data_type<element_type_t<T>>(AllTypes{});

inline std::size_t element_size(DataType type) { return detail::facts_of(type, AllTypes{}).size; }
inline const char* element_name(DataType type) { return detail::facts_of(type, AllTypes{}).name; }

}  // namespace wavekit::inline WAVEKIT_ABI
