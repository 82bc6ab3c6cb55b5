#include "harness/check.hpp"
#include "policies.hpp"
#include "wavekit/cast.hpp"
#include "wavekit/concat.hpp"
#include "wavekit/split.hpp"
#include "wavekit/transpose.hpp"

namespace bench {
namespace {

template <class Run>
void with_moved_type(const Case& spec, Run run) {
  read_policy<TunableCopy>(spec);
  with_type<double, float, wk::half_t, wk::bhalf_t, std::uint8_t>(spec.Dtype(), run);
}

void run_transpose(Trial& trial) {
  const Case& spec = trial.Spec();
  const Shape strides = packed_strides(spec.Lengths());
  std::vector<int> perm;
  Slice permuted;
  for (const std::int64_t axis : spec.List("perm")) {
    perm.push_back(static_cast<int>(axis));
    permuted.lengths.push_back(spec.Lengths().at(axis));
    permuted.strides.push_back(strides.at(axis));
  }
  with_moved_type(spec, [&]<class T>() {
    const auto x = trial.Input<T>(spec.Lengths());
    const auto y = trial.Output<T>(permuted.lengths);
    trial.Time(
        [&] { wk::transpose<TunableCopy>(trial.Context(), trial.View(x), trial.View(y), perm); });
    check_copy(trial, y, x, permuted);
  });
}

// From `sizes`, or from a number of equal `parts`.
[[maybe_unused]] Shape piece_sizes(const Case& spec) {
  if (spec.Has("sizes")) return spec.List("sizes");
  const std::int64_t parts = spec.Integer("parts");
  if (parts < 1) throw std::invalid_argument("parts must be at least 1");
  Shape sizes(parts, spec.Lengths().at(spec.Axis()) / parts);
  return sizes;
}

template <bool Splits>
void run_pieces(Trial& trial) {
  const Case& spec = trial.Spec();
  const int axis = spec.Axis();
  with_moved_type(spec, [&]<class T>() {
    const auto whole = Splits ? trial.Input<T>(spec.Lengths()) : trial.Output<T>(spec.Lengths());
    std::vector<Tensor<T>> pieces;
    for (const std::int64_t size : piece_sizes(spec)) {
      const Shape lengths = with_length(spec.Lengths(), {axis}, size);
      pieces.push_back(Splits ? trial.Output<T>(lengths) : trial.Input<T>(lengths));
    }
    trial.Time([&] {
      std::vector<decltype(trial.View(whole))> views;
      views.reserve(pieces.size());
      for (const Tensor<T>& piece : pieces) views.push_back(trial.View(piece));
      if constexpr (Splits) {
        wk::split<TunableCopy>(trial.Context(), trial.View(whole), views, axis);
      } else {
        wk::concat<TunableCopy>(trial.Context(), views, trial.View(whole), axis);
      }
    });
    Slice part{.offset = 0, .lengths = {}, .strides = packed_strides(spec.Lengths())};
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      part.lengths = pieces[i].lengths;
      // The first, the last and some between: checking each of 64 takes longer than timing them.
      if (i % 16 < 2 || i + 1 == pieces.size()) check_copy(trial, pieces[i], whole, part);
      part.offset += part.lengths[axis] * part.strides[axis];
    }
  });
}

template <class X, class... Ys>
void run_cast_from(Trial& trial) {
  const Shape& lengths = trial.Spec().Lengths();
  with_type<Ys...>(trial.Spec().Text("to"), [&]<class Y>() {
    const auto x = trial.Input<X>(lengths);
    const auto y = trial.Output<Y>(lengths);
    const Shape flat{volume(lengths)};
    trial.Time([&] {
      wk::cast<TunableCopy>(trial.Context(), wk::make_tensor_view(trial.Data(x), {flat[0]}),
                            wk::make_tensor_view(trial.Data(y), {flat[0]}));
    });
    check_copy(trial, y, x, {.offset = 0, .lengths = flat, .strides = {1}});
  });
}

void run_cast(Trial& trial) {
  read_policy<TunableCopy>(trial.Spec());
  with_type<float, wk::bhalf_t, std::uint8_t>(trial.Spec().Dtype(), [&]<class X>() {
    run_cast_from<X, wk::half_t, wk::bhalf_t, wk::f8_t>(trial);
  });
}

const Registration kTranspose("transpose", run_transpose);
const Registration kSplit("split", run_pieces<true>);
const Registration kConcat("concat", run_pieces<false>);
const Registration kCast("cast", run_cast);

}  // namespace
}  // namespace bench
