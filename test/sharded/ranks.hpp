// Runs a check on each rank of a group.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "support/values.hpp"
#include "wavekit/sharded/communicator.hpp"

namespace wavekit_test {

using wk::sharded::Communicator;

// What must have the same bits on every rank.
using Shared = std::vector<double>;
// It makes one sharded call. A failed ASSERT before that would leave the other ranks waiting.
using RankCheck = std::function<Shared(wk::Context&, Communicator&)>;
using Group = void (*)(const RankCheck&);

// Each kind of communicator instantiates these tests with its Group.
class Sharded : public testing::TestWithParam<Group> {};

// Captures sharded calls on a group of one rank, and replays them on new data.
void check_capture(wk::Context& ctx, Communicator& comm);

template <class... Ts>
Shared shared_of(const std::vector<Ts>&... results) {
  Shared shared;
  const auto append = [&](const auto& values) {
    for (const auto value : values) shared.push_back(static_cast<double>(widen(value)));
  };
  (append(results), ...);
  return shared;
}

}  // namespace wavekit_test
