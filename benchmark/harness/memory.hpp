// The device memory that all cases share, and the kernels that fill, copy and read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "harness/element.hpp"
#include "harness/slice.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/runtime/device_tensor.hpp"

namespace bench {

// Tensors start on multiples of this, before a case's offset, and byte ranges are made of them.
inline constexpr std::int64_t kAlignment = 512;

// One allocation for the whole run, since allocating for each case takes longer than timing it.
class Arena {
 public:
  explicit Arena(wk::Context& ctx);

  std::byte* At(std::int64_t position);
  // Keeps the contents, but may move them.
  void Reserve(std::int64_t bytes);
  void Copy(std::int64_t from, std::int64_t to, std::int64_t bytes);
  // Sets every bit: NaN in the floats, -1 in indices.
  void Poison(std::int64_t position, std::int64_t bytes);
  // Hands `visit` elements [first, first + count) of a slice of a tensor, a batch at a time.
  void Read(int type_id, std::int64_t position, const Slice& slice, std::int64_t first,
            std::int64_t count, const std::function<void(const std::vector<double>&)>& visit);

 private:
  wk::Context& ctx_;
  wk::DeviceTensor<std::byte, 2> blocks_;
  std::map<std::int64_t, wk::DeviceTensor<double, 2>> staging_by_size_;
  std::vector<double> batch_;
};

}  // namespace bench
