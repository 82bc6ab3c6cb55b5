// Random transposes, splits, concats and casts, and their gradients.
#pragma once

#include "ops/copy/cast_checks.hpp"
#include "ops/copy/copy_checks.hpp"
#include "stress/calls.hpp"
#include "stress/case.hpp"

namespace wavekit_test::stress {

// Any bits for a plain copy. For a conversion, the values on either side of its boundaries.
template <class X, class Y>
Typed<X> any_source(Case& c, const Extents& lengths, Role role = Role::kInput) {
  const Placement placement =
      c.Place(lengths, role == Role::kInput ? Repeats::kSometimes : Repeats::kNever);
  return c.Add<X>("source", role, placement, [lengths, seed = c.Bits()] {
    Random random{seed};
    std::vector<X> values(product(lengths));
    for (X& value : values) {
      if constexpr (std::is_same_v<X, Y>) {
        value = static_cast<X>(random.Bits());
      } else {
        static const std::vector<X> kHard = inputs_for<Y, X>();
        value = kHard[random.Between(0, std::ssize(kHard) - 1)];
      }
    }
    return values;
  });
}

template <class X, class Y>
testing::AssertionResult arrived(const std::vector<X>& sent, const std::vector<Y>& priors,
                                 const std::vector<Y>& results, const CopyArguments<X, Y>& call) {
  if constexpr (std::is_same_v<X, Y>) {
    return same_bits(results, sent);
  } else {
    for (std::size_t i = 0; i < sent.size(); ++i) {
      const long double right =
          call.accumulate
              ? converted<Y>(
                    static_cast<float>(exact(priors[i])) + static_cast<float>(exact(sent[i])), true)
              : cast_reference<Y, X>(sent[i], call.saturate);
      if (same_number(exact(results[i]), right)) continue;
      return testing::AssertionFailure()
             << "element " << i << " is " << exact(results[i]) << ", not " << right;
    }
    return testing::AssertionSuccess();
  }
}

// Cuts are often even, or at multiples of 16. Some pieces are empty.
inline Extents any_sizes(Case& c, std::int64_t length) {
  const std::int64_t count =
      c.Fixed().pieces.value_or(c.OneIn(6) ? c.OfAnyMagnitude(1, 150) : c.Between(2, 5));
  const bool even = c.OneIn(4) && !c.Fixed().pieces;
  const std::int64_t grain = length >= 64 && c.OneIn(2) ? 16 : 1;
  Extents ends(count, length);
  for (std::int64_t i = 1; i < count; ++i) {
    ends[i - 1] = (even ? length * i / count : c.Between(0, length)) / grain * grain;
  }
  std::ranges::sort(ends);
  std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
  return ends;
}

template <class X, class Y>
void draw_copy(Case& c, Movement movement, CopyCall<X, Y> copy, bool is_gradient) {
  const bool has_pieces = movement == Movement::kCut || movement == Movement::kJoin;
  const RowShape shape = c.AnyShape(has_pieces ? AxisCount::kOne : AxisCount::kAny);
  const std::size_t rank = shape.lengths.size();
  CopyArguments<X, Y> arguments{movement};
  arguments.accumulate = is_gradient && c.Flag("accumulate", 2);
  arguments.saturate = is_gradient || c.Flag("saturate", 2);
  arguments.tiling = static_cast<Tiling>(c.Tuned() ? c.Noted("tiling", c.Between(1, 3)) : 0);

  // The whole, and the parts that it is made of. A transpose or a cast has one part.
  std::vector<int> perm(rank);
  std::iota(perm.begin(), perm.end(), 0);
  const std::vector<Extents> whole{shape.lengths};
  std::vector<Extents> parts;
  if (has_pieces) {
    arguments.axes = c.Spelled(shape.axes, rank);
    for (const std::int64_t size : any_sizes(c, shape.RowLength()))
      parts.push_back(shape.With(size));
  } else {
    if (movement == Movement::kPermute) perm = c.Permutation(rank);
    if (movement == Movement::kPermute) arguments.axes = c.Spelled(perm, rank);
    parts = {permuted(shape.lengths, perm)};
  }
  const bool to_whole =
      movement == Movement::kJoin || (movement == Movement::kPermute && is_gradient);
  const bool in_place =
      movement == Movement::kCast && sizeof(X) == sizeof(Y) && c.Flag("in place", 3);

  std::vector<Typed<X>> sources;
  std::vector<Typed<Y>> sinks;
  for (const Extents& lengths : to_whole ? parts : whole) {
    sources.push_back(any_source<X, Y>(c, lengths, in_place ? Role::kUpdated : Role::kInput));
  }
  for (const Extents& lengths : to_whole ? whole : parts) {
    sinks.push_back(in_place ? Typed<Y>{c.operands.back()}
                             : c.Output<Y>("sink", lengths, arguments.accumulate));
  }
  c.call = [=](wk::Context& ctx) {
    CopyArguments<X, Y> call = arguments;
    for (const Typed<X>& source : sources) call.sources.push_back(source.View());
    for (const Typed<Y>& sink : sinks) call.sinks.push_back(sink.View());
    copy(ctx, call);
    // A captured graph must not read the lists again.
    std::ranges::fill(call.sources, call.sources.back());
    std::ranges::fill(call.sinks, call.sinks.back());
  };
  c.check = [=] {
    const std::vector<X> sent = sources[0].Before();
    const std::vector<Y> priors = sinks[0].Before();
    const std::vector<Y> results = sinks[0].After();
    std::int64_t begin = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto part = [&](const auto& all) {
        return has_pieces ? piece_of(all, shape.lengths, parts[i], shape.axes[0], begin)
                          : transposed(all, shape.lengths, perm);
      };
      auto result = to_whole ? arrived(sources[i].Before(), part(priors), part(results), arguments)
                             : arrived(part(sent), sinks[i].Before(), sinks[i].After(), arguments);
      if (!result) return result << " in part " << i;
      if (has_pieces) begin += parts[i][shape.axes[0]];
    }
    return testing::AssertionSuccess();
  };
}

}  // namespace wavekit_test::stress
