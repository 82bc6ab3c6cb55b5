// Static views of guarded tensors, and policies under which small ones reach every static kernel.
#pragma once

#include <gtest/gtest.h>

#include <set>

#include "support/guarded_tensor.hpp"
#include "support/test_context.hpp"
#include "support/values.hpp"

namespace wavekit_test {

using wk::Sequence;

// As a first length, it stands for one that is given at run time.
inline constexpr int kAny = -1;

template <class T, int First, int... Others>
auto static_view(const GuardedTensor<T>& tensor, Sequence<First, Others...> lengths) {
  if constexpr (First == kAny) {
    return wk::make_tensor_view(tensor.Data(),
                                wk::make_tuple(tensor.Lengths()[0], wk::Number<Others>{}...));
  } else {
    return wk::make_tensor_view(tensor.Data(), lengths);
  }
}

// A problem is then small up to 64 elements on the emulator, and 1056 on an H100.
template <class Policy>
struct SoonLarge : Policy {
  static constexpr int kSmallElements = 8;
};

// The shapes that a Sequence of lengths stands for: from one step of the first axis to some 50000
// elements.
template <int First, int... Others>
std::vector<Extents> shapes_of(Sequence<First, Others...> /*lengths*/) {
  if (First != kAny) return {{First, Others...}};
  std::vector<Extents> shapes{{0, Others...}, {1, Others...}};
  for (const std::int64_t elements : {200, 1500, 50000}) {
    const std::int64_t first = elements / (1 * ... * Others) + 2;
    if (first != shapes.back()[0]) shapes.push_back({first, Others...});
  }
  return shapes;
}

// Makes calls, and keeps track of the kernels that they launch.
class KernelLog {
 public:
  template <class Call>
  void Run(wk::Context& ctx, const Call& call) {
    call();
    for (const wk::PlannedLaunch& launch : ctx.DryRun(call).launches) kernels_.insert(launch.entry);
  }

  std::size_t Count() const { return kernels_.size(); }

 private:
  std::set<const void*> kernels_;
};

}  // namespace wavekit_test
