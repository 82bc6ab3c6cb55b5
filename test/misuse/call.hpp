// A call whose arguments a test can spoil one at a time. No memory is behind them.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "misuse/idle_back_end.hpp"
#include "support/shapes.hpp"
#include "support/values.hpp"
#include "wavekit/wavekit.hpp"

namespace wavekit_test {

struct OneRank : wk::sharded::Communicator {
  int Rank() const override { return 0; }
  int Size() const override { return 1; }
  void AllGather(wk::Context& /*ctx*/, const void* /*message*/, void* /*gathered*/,
                 std::size_t /*bytes*/) override {
    ++device_work;
  }
  void SkipAllGather() override { skipped = true; }
  bool AnnounceFailure() noexcept override { return announced = true; }

  bool announced = false;
  bool skipped = false;
};

// Its elements are float or int32_t.
struct Argument {
  std::string name;
  Extents lengths;
  Extents strides = {};  // packed if empty
  std::uintptr_t address = 0;
};

struct Call {
  using Invoke = void (*)(Call&);

  template <class T = float>
  auto View(std::size_t i) const {
    const Argument& argument = arguments[i];
    T* const data = reinterpret_cast<T*>(argument.address);
    return argument.strides.empty()
               ? wk::make_tensor_view(data, argument.lengths)
               : wk::make_tensor_view(data, argument.lengths, argument.strides);
  }

  // The message, less the operation's name at its start. An error must leave the device idle.
  std::string Error() {
    wk::Context context;
    wk::MetricsAccumulator accumulator{context};
    OneRank rank;
    ctx = &context;
    metrics = &accumulator;
    comm = &rank;
    device_work = 0;
    std::string error = error_of([&] { invoke(*this); });
    if (error == "no error") {
      EXPECT_EQ(rank.skipped, label.starts_with("sharded") && device_work == 0);
      return error;
    }
    EXPECT_EQ(device_work, 0) << error;
    EXPECT_EQ(rank.announced, label.starts_with("sharded")) << error;
    EXPECT_TRUE(error.starts_with(operation + ": ")) << error;
    return error.substr(operation.size() + 2);
  }

  bool Has(unsigned trait) const { return (traits & trait) != 0; }

  std::string label;
  std::string operation;
  unsigned traits;
  std::vector<Argument> arguments;  // the outputs come last
  std::size_t first_output;
  Invoke invoke;

  wk::Axes axes = {1};  // or the axis, or the permutation
  std::int64_t offset = 0;
  double real = 0.5;  // a scale or a label_smoothing
  const std::int32_t* row_lengths = nullptr;
  wk::Context* ctx = nullptr;
  wk::MetricsAccumulator* metrics = nullptr;
  wk::sharded::Communicator* comm = nullptr;
};

inline std::ostream& operator<<(std::ostream& out, const Call& call) { return out << call.label; }

}  // namespace wavekit_test
