#include "harness/fill.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/for_each.hpp"
#include "harness/slice.hpp"

namespace bench {
namespace {

enum class Kind {
  kNormal,
  kUniform,
  kNarrow,
  kTies,
  kAscending,
  kDescending,
  kConstant,
  kPeriodic,
  kMasked
};

Kind kind_named(const std::string& name) {
  static const std::map<std::string, Kind> kKinds = {
      {"normal", Kind::kNormal},       {"uniform", Kind::kUniform},
      {"narrow", Kind::kNarrow},       {"ties", Kind::kTies},
      {"ascending", Kind::kAscending}, {"descending", Kind::kDescending},
      {"constant", Kind::kConstant},   {"periodic", Kind::kPeriodic},
      {"masked", Kind::kMasked}};
  if (!kKinds.contains(name)) throw std::invalid_argument("no kind of data is called " + name);
  return kKinds.at(name);
}

// SplitMix64's output function.
WAVEKIT_DEVICE std::uint64_t hash(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t z = (index + 1) * 0x9E3779B97F4A7C15 + (seed << 40);
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

// Strictly between 0 and 1.
WAVEKIT_DEVICE double uniform(std::uint64_t bits) {
  return (static_cast<std::uint32_t>(bits) + 0.5) * 0x1p-32;
}

WAVEKIT_DEVICE double normal(std::uint64_t bits) {
  const float radius = sqrtf(-2 * logf(static_cast<float>(uniform(bits))));
  return radius * cosf(6.2831853F * static_cast<float>(uniform(bits >> 32)));
}

// Tukey's lambda approximation: it increases with p, which is all that sorted data needs.
WAVEKIT_DEVICE double normal_quantile(double p) { return 4.91 * (pow(p, 0.14) - pow(1 - p, 0.14)); }

struct Fill {
  void* data;
  int type_id;
  Kind kind;
  std::uint64_t seed;
  std::int64_t length;
  std::int64_t stride;
  double scale;
  double shift;

  WAVEKIT_DEVICE std::int64_t Position(std::int64_t i) const { return i / stride % length; }

  WAVEKIT_DEVICE double Value(std::int64_t i) const {
    const std::uint64_t bits = hash(seed, i);
    switch (kind) {
      case Kind::kNormal:
        break;
      case Kind::kUniform:
        return uniform(bits);
      case Kind::kNarrow:
        return 1 + uniform(bits) / 1024;
      case Kind::kTies:
        return static_cast<double>(bits % 8) / 8;
      case Kind::kAscending:
      case Kind::kDescending:
        return (kind == Kind::kAscending ? 1 : -1) *
               normal_quantile((Position(i) + uniform(bits)) / length);
      case Kind::kConstant:
        return 1;
      case Kind::kPeriodic:
        return normal(hash(seed, Position(i) % 1024));
      case Kind::kMasked:
        if (hash(seed, bits) % 1000 != 0) return -HUGE_VAL;
        break;
    }
    return normal(bits);
  }

  WAVEKIT_DEVICE void operator()(std::int64_t i) const {
    store(AllTypes{}, type_id, data, i, Value(i) * scale + shift);
  }
};

}  // namespace

void fill(wk::Context& ctx, void* data, int type_id, const Shape& lengths, int axis,
          const std::string& kind, std::uint64_t seed) {
  Fill f{data, type_id, kind_named(kind), seed, lengths.at(axis), packed_strides(lengths)[axis],
         1,    0};
  const Element& element = kElements[type_id];
  if (element.roundoff == 0) {
    // Spread over an integer's range, but no further than a double holds exactly.
    const double lowest = std::max(element.lowest, -0x1p52);
    const double range = std::min(element.largest, 0x1p52) - lowest + 1;
    const bool from_zero_to_one = f.kind == Kind::kUniform || f.kind == Kind::kTies;
    f.scale = from_zero_to_one ? range : range / 16;
    f.shift = from_zero_to_one ? lowest : lowest + range / 2;
  }
  for_each_index(ctx, volume(lengths), f);
}

}  // namespace bench
