// A case on the device. Whatever goes wrong is thrown, and the runner reports it with the seed.
#pragma once

#include <stdexcept>

#include "stress/case.hpp"
#include "wavekit/runtime/device_tensor.hpp"

namespace wavekit_test::stress {

#if defined(WAVEKIT_EMULATE)
inline constexpr bool kOnGpu = false;
#else
inline constexpr bool kOnGpu = true;
#endif

inline void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

// What a thread keeps between cases, since contexts and allocations make all threads wait.
class Worker {
 public:
  wk::StreamHandle Stream() const { return stream_.Get(); }

  wk::Context NewContext(const Case& c, wk::Allocator* allocator = nullptr) const {
    return wk::Context{Stream(), {.allocator = allocator, .limits = Case::kDevices[c.device]}};
  }

  wk::Context& ContextFor(const Case& c) {
    std::optional<wk::Context>& ctx = contexts_[c.device];
    if (!ctx) ctx.emplace(NewContext(c));
    return *ctx;
  }

  unsigned char* Memory(const wk::Context& ctx, std::size_t bytes) {
    if (!memory_ || memory_->Size() < bytes) {
      memory_ = wk::DeviceTensor<unsigned char, 1>{ctx, {4 * bytes + (kOnGpu ? 64 << 20 : 0)}};
    }
    return memory_->Data();
  }

  // What the call would launch. It needs no values and no memory.
  wk::CallPlan Plan(Case& c) {
    std::uintptr_t base = 0;
    for (Operand& operand : c.operands) {
      base += std::uintptr_t{1} << 36;
      operand.origin = reinterpret_cast<unsigned char*>(base + operand.layout.origin);
    }
    wk::Context& ctx = ContextFor(c);
    return ctx.DryRun([&] { c.call(ctx); });
  }

 private:
  wk::OwnedStream stream_;
  std::optional<wk::Context> contexts_[std::size(Case::kDevices)];
  std::optional<wk::DeviceTensor<unsigned char, 1>> memory_;
};

// All tensors lie in one block with their guards, so that one copy moves them.
class Stage {
 public:
  Stage(Worker& thread, Case& c)
      : worker(thread), test(c), ctx(thread.ContextFor(c)), plan(thread.Plan(c)) {
    for (Operand& operand : test.operands) {
      TensorImage& image = operand.before.emplace(operand.layout, operand.poison);
      if (operand.fill) operand.fill(image);
      starts_.push_back(initial_.size());
      initial_.insert(initial_.end(), image.Contents().begin(), image.Contents().end());
      initial_.resize((initial_.size() + 255) / 256 * 256);
    }
    // The second half is spare.
    memory_ = worker.Memory(ctx, 2 * Size());
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      test.operands[i].origin = memory_ + starts_[i] + test.operands[i].layout.origin;
    }
  }

  unsigned char* Memory() const { return memory_; }
  std::size_t Size() const { return initial_.size(); }

  void Upload(std::size_t offset = 0) const {
    wk::platform::copy_bytes(ctx.Stream(), memory_ + offset, initial_.data(), Size());
  }

  void FillScratch(wk::Context& owner, int byte) const {
    if (plan.scratch_bytes == 0) return;
    owner.FillBytes(owner.BorrowScratch(plan.scratch_bytes).At<char>(), byte, plan.scratch_bytes);
  }

  // An ordinary call, checked against the reference. Later ones must give the same bits.
  void RunAndCheck() {
    Upload();
    FillScratch(ctx, 0);
    test.call(ctx);
    results_ = Download();
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      Operand& operand = test.operands[i];
      operand.after = results_.data() + starts_[i];
      const RawBytes& before = operand.before->Contents();
      require(operand.role == Role::kInput ? std::equal(before.begin(), before.end(), operand.after)
                                           : operand.before->HasSameGuards(operand.after),
              std::string("a stray write in or around ") + operand.name);
    }
    Check();
  }

  void Check() const {
    const testing::AssertionResult result = test.check();
    require(result, result.message());
  }

  void RequireSameResults(const char* when) const {
    require(Download() == results_, std::string("the bits differ ") + when);
  }

  void RequireNothingWritten(const char* when) const {
    require(Download() == initial_, std::string("something was written ") + when);
  }

  Worker& worker;
  Case& test;
  wk::Context& ctx;
  const wk::CallPlan plan;

 private:
  RawBytes Download() const {
    RawBytes bytes(Size());
    wk::platform::copy_bytes(ctx.Stream(), bytes.data(), memory_, Size());
    ctx.Synchronize();
    return bytes;
  }

  std::vector<std::size_t> starts_;
  RawBytes initial_;
  RawBytes results_;
  unsigned char* memory_;
};

// A way to make a case's call. manners.hpp has the others.
using Manner = void (*)(Stage&);

inline void once(Stage& stage) { stage.RunAndCheck(); }

inline void twice(Stage& stage) {
  stage.RunAndCheck();
  stage.Upload();
  stage.FillScratch(stage.ctx, 0xFF);
  stage.test.call(stage.ctx);
  stage.RequireSameResults("in a second run, with scratch full of 0xFF");
}

}  // namespace wavekit_test::stress
