// How Python calls C++. A call is one array of 64-bit words, which _native.py writes and which is
// read here by the types of a function's parameters. So this side knows neither Python nor PyTorch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include "wavekit/problem/axes.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/with_types.hpp"

// Exports `function(Context&, parameters...)` as wavekit_function.
#define WAVEKIT_TORCH_EXPORT(function)                                              \
  extern "C" __attribute__((visibility("default"))) const char* wavekit_##function( \
      const std::int64_t* words, std::size_t count) {                               \
    return binding::invoke(binding::function, {words, count});                      \
  }

namespace binding {

namespace wk = wavekit;

using In = wk::ConstAnyTensorView;
using Out = wk::AnyTensorView;
using Floats = wk::TypeList<float, wk::half_t, wk::bhalf_t, double>;
using Index = std::int64_t;

// Device memory from PyTorch's allocator, which lasts until the call returns.
void* borrow_from_torch(std::size_t bytes);

class Reader {
 public:
  explicit Reader(std::span<const std::int64_t> words) : words_(words) {}

  bool AtEnd() const { return words_.empty(); }

  template <class T>
    requires(std::is_integral_v<T> || std::is_enum_v<T>)
  T Read(wk::TypeTag<T> /*type*/) {
    return static_cast<T>(Take(1)[0]);
  }

  double Read(wk::TypeTag<double> /*type*/);
  wk::Axes Read(wk::TypeTag<wk::Axes> /*type*/);
  Out Read(wk::TypeTag<Out> /*type*/);
  In Read(wk::TypeTag<In> /*type*/) { return Read(wk::TypeTag<Out>{}); }

  template <class T>
  std::vector<T> Read(wk::TypeTag<std::vector<T>> /*type*/) {
    std::vector<T> items;
    for (std::int64_t left = Take(1)[0]; left > 0; --left) items.push_back(Read(wk::TypeTag<T>{}));
    return items;
  }

  // Python passes a list of none or one.
  template <class T>
  std::optional<T> Read(wk::TypeTag<std::optional<T>> /*type*/) {
    return Take(1)[0] == 0 ? std::nullopt : std::optional<T>{Read(wk::TypeTag<T>{})};
  }

  std::span<const std::int64_t> Take(std::size_t count);

 private:
  std::span<const std::int64_t> words_;
};

// Runs `body` on the device and stream that the words begin with. Returns null, or the message of
// what it threw.
const char* run_guarded(Reader& reader, const std::function<void(wk::Context&)>& body) noexcept;

template <class... Parameters>
const char* invoke(void (*function)(wk::Context&, Parameters...),
                   std::span<const std::int64_t> words) {
  Reader reader{words};
  return run_guarded(reader, [&](wk::Context& ctx) {
    // Braces evaluate from left to right.
    const std::tuple<std::decay_t<Parameters>...> arguments{
        reader.Read(wk::TypeTag<std::decay_t<Parameters>>{})...};
    if (!reader.AtEnd()) throw wk::Error("the native call got too many arguments");
    std::apply([&](const auto&... each) { function(ctx, each...); }, arguments);
  });
}

}  // namespace binding
