// The vectors of a row that one thread has in flight, or holds, in registers.
#pragma once

#include "wavekit/core/loops.hpp"
#include "wavekit/descriptor/tensor_descriptor.hpp"
#include "wavekit/tensor/source.hpp"
#include "wavekit/tensor/static_tensor.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Up to Count vectors of N elements, `step` elements apart. They stay packed as stored.
template <Source S, int N, int Count>
class VectorBatch {
  using Stored = Vector<typename S::stored_type, N>;
  using Desc = decltype(make_naive_tensor_descriptor_packed(make_tuple(Number<Count>{})));

 public:
  // Issues the loads of the first `count` vectors, all before any is used.
  WAVEKIT_DEVICE VectorBatch(const S& source, long_index_t address, long_index_t step, int count)
      : source_(source), address_(address), step_(step), count_(count) {
    static_for<0, Count, 1>{}([&](auto i) {
      if (i < count_) Slot(i) = source.template Fetch<N>(address + i * step);
    });
  }

  // Calls `visit(i, values)` for each vector that was loaded, with i a Number.
  template <class Visit>
  WAVEKIT_DEVICE void ForEach(Visit&& visit) {
    static_for<0, Count, 1>{}([&](auto i) {
      if (i < count_) visit(i, source_.Decode(Slot(i), address_ + i * step_));
    });
  }

  template <index_t I>
  WAVEKIT_DEVICE Stored& Slot(Number<I> /*i*/) {
    return registers_(Sequence<I>{});
  }

 private:
  const S& source_;
  long_index_t address_;
  long_index_t step_;
  int count_;
  StaticTensor<AddressSpaceEnum::Vgpr, Stored, Desc, true> registers_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
