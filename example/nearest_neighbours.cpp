// A nearest-neighbour search over a database that comes in batches: the best of each batch, with
// their ids, then the best of those.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

#include "wavekit/runtime/device_tensor.hpp"
#include "wavekit/topk.hpp"

namespace wk = wavekit;

namespace {

constexpr int kQueries = 4;
constexpr int kBatches = 3;
constexpr int kBatchSize = 5000;
constexpr int kNeighbours = 10;

// Stands for the matrix product that a real search would run on each batch.
float distance(int query, std::int64_t id) {
  return static_cast<float>((id * 7919 + query * 104729) % 10007);
}

}  // namespace

int main() {
  wk::Context ctx;
  wk::DeviceTensor<float, 2> distances{ctx, {kQueries, kBatchSize}};
  wk::DeviceTensor<std::int64_t, 1> ids{ctx, {kBatchSize}};
  wk::DeviceTensor<float, 2> shortlist{ctx, {kQueries, kBatches * kNeighbours}};
  wk::DeviceTensor<std::int64_t, 2> shortlist_ids{ctx, {kQueries, kBatches * kNeighbours}};

  for (int batch = 0; batch < kBatches; ++batch) {
    std::vector<std::int64_t> host_ids(kBatchSize);
    std::iota(host_ids.begin(), host_ids.end(), batch * kBatchSize);
    std::vector<float> host_distances;
    for (int query = 0; query < kQueries; ++query) {
      for (const std::int64_t id : host_ids) host_distances.push_back(distance(query, id));
    }
    ids.CopyFrom(host_ids);
    distances.CopyFrom(host_distances);

    const auto columns_of = [&](auto& list) {
      return wk::make_tensor_view(list.Data() + batch * kNeighbours, {kQueries, kNeighbours},
                                  {kBatches * kNeighbours, 1});
    };
    // A stride of 0 gives every query the same ids.
    wk::topk(ctx, distances, wk::make_tensor_view(ids.Data(), {kQueries, kBatchSize}, {0, 1}),
             columns_of(shortlist), columns_of(shortlist_ids), {.largest = false});
  }

  wk::DeviceTensor<float, 2> nearest{ctx, {kQueries, kNeighbours}};
  wk::DeviceTensor<std::int64_t, 2> nearest_ids{ctx, {kQueries, kNeighbours}};
  wk::topk(ctx, shortlist, shortlist_ids, nearest, nearest_ids, {.largest = false});

  const std::vector found = nearest_ids.ToVector();
  bool right = true;
  for (int query = 0; query < kQueries; ++query) {
    std::vector<std::int64_t> all(kBatches * kBatchSize);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::stable_sort(all, {}, [&](std::int64_t id) { return distance(query, id); });
    right &=
        std::equal(all.begin(), all.begin() + kNeighbours, found.begin() + query * kNeighbours);
  }
  std::printf("The nearest neighbour of query 1 is %ld: %s\n",
              static_cast<long>(found[kNeighbours]), right ? "correct" : "WRONG");
  return right ? 0 : 1;
}
