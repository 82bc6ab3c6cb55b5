// From a DataType to a template, compiled only for the types in the caller's list.
#pragma once

#include <string>
#include <type_traits>

#include "wavekit/core/error.hpp"
#include "wavekit/runtime/data_type.hpp"

namespace wavekit::inline WAVEKIT_ABI {

// A type as an argument.
template <class T>
using TypeTag = std::type_identity<T>;

namespace detail {

template <class T>
inline constexpr bool kIsTypeList = false;
template <class... Ts>
inline constexpr bool kIsTypeList<TypeList<Ts...>> = sizeof...(Ts) > 0;

template <class T>
concept NonEmptyTypeList = kIsTypeList<T>;

// `name` is the argument that has this type.
template <class... Ts>
void require_listed(const char* operation, const char* name, DataType type,
                    TypeList<Ts...> /*types*/) {
  if (((type == kDataTypeOf<Ts>) || ...)) return;
  std::string listed;
  ((listed += join_text(listed.empty() ? "" : ", ", element_name(kDataTypeOf<Ts>))), ...);
  fail(operation, name, " is ", element_name(type), ", but this call is compiled for {", listed,
       "}: add it to the TypeList");
}

template <class Function, class T, class... Others>
decltype(auto) call_with_type(DataType type, Function& function, TypeList<T, Others...> /*types*/) {
  if constexpr (sizeof...(Others) > 0) {
    if (type != kDataTypeOf<T>) return call_with_type(type, function, TypeList<Others...>{});
  }
  return function(TypeTag<T>{});
}

}  // namespace detail

// Returns `function(TypeTag<T>{})` for the T that `type` names, and throws if that isn't in the
// list.
//
//   dispatch<TypeList<float, half_t>>(type, [&]<class T>(TypeTag<T>) { run<T>(data); });
template <detail::NonEmptyTypeList Types, class Function>
decltype(auto) dispatch(DataType type, Function&& function) {
  detail::require_listed("dispatch", "the type", type, Types{});
  return detail::call_with_type(type, function, Types{});
}

// Returns `function(TypeTag<T>{}, TypeTag<U>{})`, which is compiled for every pair.
template <detail::NonEmptyTypeList FirstTypes, detail::NonEmptyTypeList SecondTypes = FirstTypes,
          class Function>
decltype(auto) dispatch(DataType first, DataType second, Function&& function) {
  return dispatch<FirstTypes>(first, [&](auto first_tag) -> decltype(auto) {
    return dispatch<SecondTypes>(
        second, [&](auto second_tag) -> decltype(auto) { return function(first_tag, second_tag); });
  });
}

}  // namespace wavekit::inline WAVEKIT_ABI
