#include <cstdio>
#include <vector>
#include <wavekit/wavekit.hpp>
namespace wk = wavekit;

int main() {
  wk::Context ctx;  // the current device's default stream
  wk::DeviceTensor<float, 2> scores{ctx, {2, 4}};
  wk::DeviceTensor<float, 2> values{ctx, {2, 2}};
  wk::DeviceTensor<int, 2> indices{ctx, {2, 2}};
  scores.CopyFrom(std::vector<float>{1, 7, 3, 9, 5, 4, 8, 0});
  wk::topk(ctx, scores, values, indices);  // the two largest of each row
  const std::vector best = indices.ToVector();
  std::printf("%d %d, %d %d\n", best[0], best[1], best[2], best[3]);
  return best == std::vector{3, 1, 2, 0} ? 0 : 1;
}
