// One cluster at a time, with a fiber for each of its threads.
#pragma once

#include <algorithm>
#include <cfenv>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "wavekit/core/error.hpp"
#include "wavekit/core/scope_exit.hpp"
#include "wavekit/platform/emulator/fibers.hpp"
#include "wavekit/platform/emulator/pending_copies.hpp"
#include "wavekit/platform/emulator/settings.hpp"

namespace wavekit::inline WAVEKIT_ABI::emulator {

inline constexpr int kLanes = WAVEKIT_EMULATE;

struct CallSite {
  const char* file = "";
  int line = 0;
};

struct Barrier {
  int expected = 0;
  int arrived = 0;
  std::uint64_t completed = 0;
  CallSite site;
  std::vector<int> waiting;
};

struct Wave {
  Barrier barrier;
  // Two sets, so that a lane may post its next word while others still read the last.
  std::uint32_t words[2][kLanes] = {};
};

struct Block {
  struct alignas(128) Line {
    unsigned char bytes[128];
  };

  unsigned char* Shared() { return lines.front().bytes; }

  int id = 0;
  int started = 0;
  int ended = 0;
  Barrier barrier;
  std::vector<Line> lines;
};

struct Thread {
  int id = 0;
  Block* block = nullptr;
  Wave* wave = nullptr;
  std::uint64_t cluster_arrivals = 0;
};

class Machine {
 public:
  static Machine& Get() {
    thread_local Machine machine;
    return machine;
  }

  void Run(const platform::Launch& launch, Fibers::Body kernel, void* arguments) {
    // Linking with -ffast-math makes the CPU flush subnormal numbers. Fibers inherit these
    // settings.
    std::fenv_t callers_settings;
    std::fegetenv(&callers_settings);
    std::fesetenv(FE_DFL_ENV);
    running_ = true;
    const detail::ScopeExit restore{[&] {
      running_ = false;
      std::fesetenv(&callers_settings);
    }};
    launch_ = launch;
    kernel_ = kernel;
    arguments_ = arguments;
    fault_.clear();
    Shuffler shuffler{settings().shuffle_seed};
    std::vector<unsigned> order(launch.grid / launch.cluster);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = order.size(); shuffler.Active() && i > 1; --i) {
      std::swap(order[i - 1], order[shuffler.Below(i)]);
    }
    for (const unsigned cluster : order) {
      Prepare(static_cast<int>(cluster * launch.cluster));
      const bool ended = fibers_.Run(static_cast<int>(threads_.size()), RunThread, this, shuffler);
      if (!ended && fault_.empty()) fault_ = DescribeDeadlock();
      if (!fault_.empty()) detail::fail("emulator", fault_, " (block ", blocks_.front().id, ")");
    }
  }

  bool IsRunning() const { return running_; }

  // Ends the launch from one of its threads, and makes Run throw.
  template <class... Parts>
  void Fault(const Parts&... parts) {
    fault_ = detail::join_text(parts...);
    fibers_.Abandon();
  }

  const platform::Launch& Launch() const { return launch_; }
  Thread& Self() { return threads_[fibers_.Current()]; }
  PendingCopies& OwnCopies() { return copies_[fibers_.Current()]; }
  Barrier& ClusterBarrier() { return cluster_barrier_; }

  Block& BlockOfRank(int rank) {
    if (rank < 0 || std::cmp_greater_equal(rank, blocks_.size())) {
      Fault("rank ", rank, " is outside the cluster");
    }
    return blocks_[rank];
  }

  void Arrive(Barrier& barrier, const CallSite& site) {
    if (barrier.arrived == 0) barrier.site = site;
    if (site.line != barrier.site.line) {
      Fault("divergent barrier: threads wait at both ", Describe(barrier.site), " and ",
            Describe(site));
    }
    if (++barrier.arrived < barrier.expected) return;
    barrier.arrived = 0;
    ++barrier.completed;
    fibers_.Wake(barrier.waiting);
  }

  void WaitFor(Barrier& barrier, std::uint64_t completions) {
    if (barrier.completed >= completions) return;
    barrier.waiting.push_back(fibers_.Current());
    fibers_.Suspend();
  }

  void Meet(Barrier& barrier, const CallSite& site) {
    const std::uint64_t next = barrier.completed + 1;
    Arrive(barrier, site);
    WaitFor(barrier, next);
  }

 private:
  static std::string Describe(const CallSite& site) {
    return detail::join_text(site.file, ":", site.line);
  }

  static void Reset(Barrier& barrier, int expected) {
    barrier.expected = expected;
    barrier.arrived = 0;
    barrier.completed = 0;
    barrier.waiting.clear();
  }

  // Shared memory is poisoned at both ends of a block's life, which shows up in any other block
  // of the cluster that uses it too early or too late.
  static void RunThread(void* machine) {
    auto& self = *static_cast<Machine*>(machine);
    Block& block = *self.Self().block;
    if (block.started++ == 0) Poison(block);
    self.OwnCopies().Forget();
    self.kernel_(self.arguments_);
    if (++block.ended < block.barrier.expected) return;
    const unsigned char* end = block.Shared() + block.lines.size() * sizeof(Block::Line);
    const unsigned char* guard = block.Shared() + self.launch_.shared_bytes;
    if (std::count(guard, end, kPoisonByte) != end - guard) {
      self.fault_ = "a write past the end of shared memory";
    }
    Poison(block);
  }

  static void Poison(Block& block) {
    std::memset(block.Shared(), kPoisonByte, block.lines.size() * sizeof(Block::Line));
  }

  void Prepare(int first_block) {
    constexpr unsigned kGuardLines = 8;
    const int block_size = static_cast<int>(launch_.block);
    const int waves_per_block = (block_size + kLanes - 1) / kLanes;
    blocks_.resize(launch_.cluster);
    waves_.resize(blocks_.size() * waves_per_block);
    threads_.clear();
    Wave* wave = waves_.data();
    for (Block& block : blocks_) {
      block.id = first_block++;
      block.started = block.ended = 0;
      block.lines.resize(launch_.shared_bytes / sizeof(Block::Line) + kGuardLines);
      Reset(block.barrier, block_size);
      for (int first = 0; first < block_size; first += kLanes, ++wave) {
        const int lanes = std::min(kLanes, block_size - first);
        Reset(wave->barrier, lanes);
        if (lanes < kLanes) std::memset(wave->words, 0, sizeof(wave->words));
        for (int lane = 0; lane < lanes; ++lane) threads_.push_back({first + lane, &block, wave});
      }
    }
    copies_.resize(std::max(copies_.size(), threads_.size()));
    Reset(cluster_barrier_, static_cast<int>(threads_.size()));
  }

  std::string DescribeDeadlock() const {
    const Barrier* stuck = &cluster_barrier_;
    for (const Block& block : blocks_) stuck = block.barrier.arrived > 0 ? &block.barrier : stuck;
    for (const Wave& wave : waves_) stuck = wave.barrier.arrived > 0 ? &wave.barrier : stuck;
    return detail::join_text("divergent barrier: only ", stuck->arrived, " of ", stuck->expected,
                             " threads reach ", Describe(stuck->site));
  }

  Fibers fibers_;
  platform::Launch launch_{};
  Fibers::Body kernel_ = nullptr;
  void* arguments_ = nullptr;
  std::vector<Block> blocks_;
  std::vector<Wave> waves_;
  std::vector<Thread> threads_;
  std::vector<PendingCopies> copies_;
  Barrier cluster_barrier_;
  std::string fault_;
  bool running_ = false;
};

}  // namespace wavekit::inline WAVEKIT_ABI::emulator
