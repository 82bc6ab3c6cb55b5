// The one unit that compiles the kernels for plain words.
#include "ops/copy/copy_checks.hpp"

#include <array>
#include <complex>
#include <deque>

#include "wavekit/concat.hpp"
#include "wavekit/runtime/graph.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace wavekit_test {
namespace {

struct AlwaysTiles : wk::CopyPolicy {
  static constexpr int kAlignedRowBytes = 1 << 30;
  static constexpr int kUnalignedRowBytes = 1 << 30;
};

struct SmallTiles : AlwaysTiles {
  static constexpr int kTileBytes = 1500;
  static constexpr int kTileThreads = 64;
  static constexpr int kOutputRunPercent = 300;
};

struct NoTiles : wk::CopyPolicy {
  static constexpr int kTileBytes = 0;
};

template <class Check>
void with_each_policy(Check&& check) {
  check(AlwaysTiles{}, "always tiles");
  check(SmallTiles{}, "small tiles");
  check(NoTiles{}, "no tiles");
}

template <class Check>
bool with_word(int bytes, Check&& check) {
  SCOPED_TRACE(::testing::Message() << bytes << "-byte elements");
  if (bytes == 1) check(std::uint8_t{});
  if (bytes == 2) check(std::uint16_t{});
  if (bytes == 4) check(std::uint32_t{});
  if (bytes == 8) check(std::uint64_t{});
  return !::testing::Test::HasFailure();
}

template <class T>
std::vector<T> random_words(std::size_t count, std::uint64_t seed) {
  Random random{seed};
  std::vector<T> words(count);
  for (T& word : words) word = static_cast<T>(random.Bits());
  return words;
}

template <class T>
void check_split(wk::Context& ctx, const Placement& whole, const std::vector<Placement>& pieces,
                 int axis) {
  const GuardedTensor<T> x(ctx, whole, random_words<T>(product(whole.lengths), 2));
  const std::vector<T> values = x.Get();
  with_each_policy([&]<class Policy>(Policy, const char* name) {
    std::deque<GuardedTensor<T>> ys;
    for (const Placement& piece : pieces) ys.emplace_back(ctx, piece);
    wk::split<Policy>(ctx, x, ys, axis);
    std::int64_t begin = 0;
    for (const GuardedTensor<T>& y : ys) {
      ASSERT_TRUE(same_bits(y.Get(), piece_of(values, whole.lengths, y.Lengths(), axis, begin)))
          << "split of " << whole << " at " << begin << " on axis " << axis << ", " << name;
      begin += y.Lengths()[axis];
    }
  });
}

template <class T>
void check_concat(wk::Context& ctx, const Placement& whole, const std::vector<Placement>& pieces,
                  int axis) {
  std::deque<GuardedTensor<T>> xs;
  for (const Placement& piece : pieces) {
    xs.emplace_back(ctx, piece, random_words<T>(product(piece.lengths), xs.size()));
  }
  with_each_policy([&]<class Policy>(Policy, const char* name) {
    GuardedTensor<T> y(ctx, whole);
    wk::concat<Policy>(ctx, xs, y, axis);
    const std::vector<T> values = y.Get();
    std::int64_t begin = 0;
    for (const GuardedTensor<T>& x : xs) {
      ASSERT_TRUE(same_bits(piece_of(values, whole.lengths, x.Lengths(), axis, begin), x.Get()))
          << "concat into " << whole << " at " << begin << " on axis " << axis << ", " << name;
      begin += x.Lengths()[axis];
    }
  });
}

}  // namespace

bool check_transpose(wk::Context& ctx, int element_bytes, const Placement& x,
                     const std::vector<int>& perm, const Extents& y_strides, int y_misalignment) {
  return with_word(element_bytes, [&]<class T>(T) {
    const GuardedTensor<T> input(ctx, x, random_words<T>(product(x.lengths), 1));
    const std::vector<T> expected = transposed(input.Get(), x.lengths, perm);
    const Placement y{permuted(x.lengths, perm), y_strides, y_misalignment};
    with_each_policy([&]<class Policy>(Policy, const char* name) {
      GuardedTensor<T> output(ctx, y);
      wk::transpose<Policy>(ctx, input, output, perm);
      EXPECT_TRUE(same_bits(output.Get(), expected))
          << x << " to " << y << " by " << ::testing::PrintToString(perm) << ", " << name;
    });
  });
}

bool check_pieces(wk::Context& ctx, int element_bytes, const Placement& whole,
                  const std::vector<Placement>& pieces, int axis) {
  return with_word(element_bytes, [&]<class T>(T) {
    check_split<T>(ctx, whole, pieces, axis);
    check_concat<T>(ctx, whole, pieces, axis);
  });
}

}  // namespace wavekit_test
