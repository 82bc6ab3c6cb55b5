// Gives run-time-typed views to any function of typed ones: an operation, or a user's own.
#pragma once

#include <iterator>
#include <vector>

#include "wavekit/runtime/any_tensor_view.hpp"
#include "wavekit/runtime/dispatch.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

// An argument, with the name that errors give it. Some ranges can't be iterated as const.
template <class Views>
struct Named {
  const char* name;
  Views& views;
};

template <class Views>
Named(const char*, Views&) -> Named<Views>;

// One view or a range of them, as Ts. `leader` is the argument that decided T.
template <class T, class Views>
auto typed_argument(const char* operation, const char* leader, const Named<Views>& argument) {
  const auto typed = [&](const auto& view) {
    if (view.Type() != kDataTypeOf<T>) {
      fail(operation, argument.name, " is ", element_name(view.Type()), ", but must be ",
           element_name(kDataTypeOf<T>), " like ", leader);
    }
    return view.template As<T>();
  };
  if constexpr (requires { argument.views.Type(); }) {
    return typed(argument.views);
  } else {
    std::vector<decltype(typed(*std::begin(argument.views)))> views;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): a range needn't know its size
    for (const auto& view : argument.views) views.push_back(typed(view));
    return views;
  }
}

// Passes the arguments to `next` as Ts. Up to CUDA 12.6, nvcc can't expand their pack in a lambda
// within a lambda.
template <class Types, class Next, class Leader, class... Others>
decltype(auto) pass_typed(const char* operation, const Next& next, const Leader& leader,
                          const Others&... others) {
  require_listed(operation, leader.name, leader.views.Type(), Types{});
  const auto pass_on = [&]<class T>(TypeTag<T>) -> decltype(auto) {
    return next(leader.views.template As<T>(),
                typed_argument<T>(operation, leader.name, others)...);
  };
  return call_with_type(leader.views.Type(), pass_on, Types{});
}

// Returns a function that passes the arguments, typed, to the function that it is given.
template <class Types, class Void, class... Others>
auto typed_group(Named<const BasicAnyTensorView<Void>> leader, Named<Others>... others) {
  return [=](const char* operation, const auto& next) -> decltype(auto) {
    return pass_typed<Types>(operation, next, leader, others...);
  };
}

template <class Function, class Group, class... Later>
decltype(auto) call_typed(const char* operation, const Function& function, const Group& group,
                          const Later&... later) {
  return group(operation, [&](const auto&... views) -> decltype(auto) {
    if constexpr (sizeof...(Later) == 0) {
      return function(views...);
    } else {
      return call_typed(
          operation,
          [&](const auto&... rest) -> decltype(auto) { return function(views..., rest...); },
          later...);
    }
  });
}

}  // namespace detail

// Views that share one element type, from the list. After the first, an argument may be a range of
// views. The result refers to them, so pass it straight to `with_types`.
template <detail::NonEmptyTypeList Types, class Void, class... Others>
auto one_of(const BasicAnyTensorView<Void>& first, Others&&... others) {
  return detail::typed_group<Types>(detail::Named{"a group's first view", first},
                                    detail::Named{"a later view", others}...);
}

// Calls `function` with every group's views, in order, as TensorViews (std::vectors of them, for
// ranges). It is compiled for each combination of the groups' types. Another type throws.
//
//   with_types([&](auto& x, auto& values, auto& indices) { topk(ctx, x, values, indices); },
//              one_of<CommonFloatTypes>(x, values), one_of<IndexTypes>(indices));
template <class Function, class... Groups>
decltype(auto) with_types(const Function& function, const Groups&... groups) {
  return detail::call_typed("with_types", function, groups...);
}

}  // namespace wavekit::inline WAVEKIT_ABI
