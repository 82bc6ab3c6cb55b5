// Groups of ranks that need no library.
#pragma once

#include <exception>
#include <vector>

#include "sharded/ranks.hpp"

namespace wavekit_test {

// One rank, whose collective is a copy on the stream.
class Alone final : public Communicator {
 public:
  int Rank() const override { return 0; }
  int Size() const override { return 1; }

  void AllGather(wk::Context& ctx, const void* message, void* gathered,
                 std::size_t bytes) override {
    wk::platform::copy_bytes(ctx.Stream(), gathered, message, bytes);
  }
};

// A first round stops each rank at its collective and keeps its message. The second delivers them.
class Replay final : public Communicator {
 public:
  struct Stopped : std::exception {};

  explicit Replay(int size) : size_(size) {}

  int Rank() const override { return turn_ % size_; }
  int Size() const override { return size_; }
  void PassOn() { ++turn_; }
  const std::vector<unsigned char>& Messages() const { return messages_; }

  void AllGather(wk::Context& ctx, const void* message, void* gathered,
                 std::size_t bytes) override {
    if (turn_ == 0) messages_.resize(bytes * size_);
    ASSERT_EQ(messages_.size(), bytes * size_) << "the messages differ in length";
    if (turn_ < size_) {
      wk::platform::copy_bytes(ctx.Stream(), &messages_[bytes * turn_], message, bytes);
      ctx.Synchronize();
      throw Stopped{};
    }
    wk::platform::copy_bytes(ctx.Stream(), gathered, messages_.data(), messages_.size());
  }

 private:
  int size_;
  int turn_ = 0;
  std::vector<unsigned char> messages_;
};

// Runs the ranks one after another in this process.
inline void simulate_ranks(int size, const RankCheck& check) {
  wk::Context ctx;
  Replay comm{size};
  std::vector<Shared> results;
  for (int turn = 0; turn < 2 * size; ++turn, comm.PassOn()) {
    try {
      results.push_back(check(ctx, comm));
      EXPECT_TRUE(same_bits(results.back(), results.front())) << "rank " << comm.Rank();
    } catch (const Replay::Stopped&) {
      EXPECT_LT(turn, size);
    }
  }
}

}  // namespace wavekit_test
