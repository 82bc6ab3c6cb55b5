// A thread's asynchronous copies to shared memory. Each spoils its destination as early, and
// arrives as late, as a GPU's may, so that a missing wait or barrier shows.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "wavekit/platform/launch_config.hpp"

namespace wavekit::inline WAVEKIT_ABI::emulator {

// Reads as NaN in every floating-point type but the FNUZ ones, and as -1.
inline constexpr int kPoisonByte = 0xFF;

class PendingCopies {
 public:
  void Start(void* to, const void* from) {
    std::memset(to, kPoisonByte, kVectorBytes);
    copies_.push_back({static_cast<Bytes*>(to), static_cast<const Bytes*>(from)});
  }

  void EndGroup() { earlier_ = std::exchange(grouped_, copies_.size()); }

  // Leaves the last group that has ended, and any copies since.
  void FinishEarlier() {
    for (; finished_ < earlier_; ++finished_) *copies_[finished_].to = *copies_[finished_].from;
  }

  void FinishAll() {
    earlier_ = copies_.size();
    FinishEarlier();
    Forget();
  }

  void Forget() {
    copies_.clear();
    finished_ = earlier_ = grouped_ = 0;
  }

 private:
  struct alignas(kVectorBytes) Bytes {
    unsigned char bytes[kVectorBytes];
  };

  struct Copy {
    Bytes* to;
    const Bytes* from;
  };

  std::vector<Copy> copies_;
  // Counts of the first copies, each no greater than the next.
  std::size_t finished_ = 0;
  std::size_t earlier_ = 0;
  std::size_t grouped_ = 0;
};

}  // namespace wavekit::inline WAVEKIT_ABI::emulator
