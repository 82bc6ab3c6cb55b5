#include "harness/memory.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "harness/for_each.hpp"

namespace bench {
namespace {

struct alignas(16) Chunk {
  std::uint64_t low;
  std::uint64_t high;
};

constexpr std::int64_t kChunkBytes = sizeof(Chunk);

struct CopyChunks {
  const void* from;
  void* to;

  WAVEKIT_DEVICE void operator()(std::int64_t i) const {
    static_cast<Chunk*>(to)[i] = static_cast<const Chunk*>(from)[i];
  }
};

struct PoisonChunks {
  void* to;

  WAVEKIT_DEVICE void operator()(std::int64_t i) const {
    static_cast<Chunk*>(to)[i] = {~std::uint64_t{0}, ~std::uint64_t{0}};
  }
};

struct Gather {
  static constexpr int kMaxRank = 32;

  const void* from = nullptr;
  double* to = nullptr;
  int type_id = 0;
  int rank = 0;
  std::int64_t first = 0;
  std::int64_t offset = 0;
  std::int64_t lengths[kMaxRank] = {};
  std::int64_t strides[kMaxRank] = {};

  WAVEKIT_DEVICE void operator()(std::int64_t i) const {
    std::int64_t at = offset;
    std::int64_t rest = first + i;
    for (int axis = rank - 1; axis >= 0; --axis) {
      at += rest % lengths[axis] * strides[axis];
      rest /= lengths[axis];
    }
    to[i] = load(AllTypes{}, type_id, from, at);
  }
};

}  // namespace

Arena::Arena(wk::Context& ctx) : ctx_(ctx), blocks_(ctx, {1, kAlignment}) {}

std::byte* Arena::At(std::int64_t position) { return blocks_.Data() + position; }

void Arena::Reserve(std::int64_t bytes) {
  const auto capacity = static_cast<std::int64_t>(blocks_.Size());
  if (bytes <= capacity) return;
  decltype(blocks_) larger(ctx_, {std::max(bytes, 2 * capacity) / kAlignment, kAlignment});
  for_each_index(ctx_, capacity / kChunkBytes, CopyChunks{At(0), larger.Data()});
  ctx_.Synchronize();
  blocks_ = std::move(larger);
}

void Arena::Copy(std::int64_t from, std::int64_t to, std::int64_t bytes) {
  for_each_index(ctx_, bytes / kChunkBytes, CopyChunks{At(from), At(to)});
}

void Arena::Poison(std::int64_t position, std::int64_t bytes) {
  for_each_index(ctx_, bytes / kChunkBytes, PoisonChunks{At(position)});
}

void Arena::Read(int type_id, std::int64_t position, const Slice& slice, std::int64_t first,
                 std::int64_t count, const std::function<void(const std::vector<double>&)>& visit) {
  if (slice.lengths.size() > Gather::kMaxRank) throw std::invalid_argument("the rank exceeds 32");
  constexpr std::int64_t kBatch = 1 << 20;
  Gather gather{.from = At(position),
                .type_id = type_id,
                .rank = static_cast<int>(slice.lengths.size()),
                .offset = slice.offset};
  std::ranges::copy(slice.lengths, gather.lengths);
  std::ranges::copy(slice.strides, gather.strides);
  // A tensor is copied whole, so there is one for each power of two.
  const auto room = static_cast<std::int64_t>(std::bit_ceil<std::size_t>(std::min(kBatch, count)));
  if (!staging_by_size_.contains(room)) {
    staging_by_size_.emplace(room, wk::DeviceTensor<double, 2>(ctx_, {1, room}));
  }
  auto& staging = staging_by_size_.at(room);
  gather.to = staging.Data();
  for (gather.first = first; gather.first < first + count; gather.first += room) {
    const std::int64_t size = std::min(room, first + count - gather.first);
    for_each_index(ctx_, size, gather);
    batch_.resize(room);
    staging.CopyTo(batch_);
    batch_.resize(size);
    visit(batch_);
  }
}

}  // namespace bench
