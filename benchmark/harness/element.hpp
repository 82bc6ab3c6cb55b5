// The element types of case lists, by name at run time and as C++ types.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

#include "harness/case.hpp"
#include "wavekit/numeric/type_convert.hpp"

namespace bench {

namespace wk = wavekit;

template <class... Ts>
struct Types {};

using AllTypes =
    Types<double, float, wk::half_t, wk::bhalf_t, wk::f8_t, wk::bf8_t, std::int8_t, std::uint8_t,
          std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>;

struct Element {
  std::string_view name;
  int bytes;
  double roundoff;  // The relative error of one rounding; 0 for integers.
  double spacing;   // Between the values nearest to zero.
  double lowest;
  double largest;
};

template <class T>
constexpr Element integer_element(std::string_view name) {
  using Limits = std::numeric_limits<T>;
  return {name, sizeof(T), 0, 1, Limits::lowest(), static_cast<double>(Limits::max())};
}

// In the order of AllTypes.
inline constexpr std::array kElements = {
    Element{"f64", 8, 0x1p-53, 0x1p-1074, -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023},
    Element{"f32", 4, 0x1p-24, 0x1p-149, -0x1.fffffep127, 0x1.fffffep127},
    Element{"f16", 2, 0x1p-11, 0x1p-24, -65504, 65504},
    Element{"bf16", 2, 0x1p-8, 0x1p-133, -0x1.fep127, 0x1.fep127},
    Element{"f8e4m3", 1, 0x1p-4, 0x1p-9, -448, 448},
    Element{"f8e5m2", 1, 0x1p-3, 0x1p-16, -57344, 57344},
    integer_element<std::int8_t>("i8"),
    integer_element<std::uint8_t>("u8"),
    integer_element<std::int16_t>("i16"),
    integer_element<std::uint16_t>("u16"),
    integer_element<std::int32_t>("i32"),
    integer_element<std::uint32_t>("u32"),
    integer_element<std::int64_t>("i64"),
    integer_element<std::uint64_t>("u64"),
};

template <class T, class... Ts>
constexpr int position_in(Types<Ts...>) {
  int position = 0;
  static_cast<void>(((std::is_same_v<T, Ts> || (++position, false)) || ...));
  return position;
}

template <class T>
inline constexpr int kTypeId = position_in<T>(AllTypes{});

// Defining this as, say, "f32 bf16" compiles only those types, for a quick build while tuning.
#ifndef WAVEKIT_BENCHMARK_TYPES
#define WAVEKIT_BENCHMARK_TYPES ""
#endif

constexpr bool is_compiled(std::string_view name) {
  constexpr std::string_view kList = " " WAVEKIT_BENCHMARK_TYPES " ";
  for (auto at = kList.find(name); at != std::string_view::npos; at = kList.find(name, at + 1)) {
    if (kList[at - 1] == ' ' && kList[at + name.size()] == ' ') return true;
  }
  return kList == "  ";
}

// Calls f.operator()<T>() for the T among Ts that `name` spells.
template <class... Ts, class F>
void with_type(const std::string& name, F f) {
  const auto call_if_named = [&]<class T>(std::type_identity<T>) {
    if constexpr (is_compiled(kElements[kTypeId<T>].name)) {
      if (kElements[kTypeId<T>].name == name) {
        f.template operator()<T>();
        return true;
      }
    }
    return false;
  };
  if ((call_if_named(std::type_identity<Ts>{}) || ...)) return;
  for (const Element& element : kElements) {
    if (element.name == name) throw Unsupported("not compiled for " + name);
  }
  throw std::invalid_argument("no element type is called " + name);
}

}  // namespace bench
