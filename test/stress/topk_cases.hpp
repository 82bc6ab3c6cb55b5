// Random calls of topk and softmax_topk, and their gradients.
#pragma once

#include "ops/softmax/reference.hpp"
#include "ops/topk/calls.hpp"
#include "ops/topk/check.hpp"
#include "stress/calls.hpp"
#include "stress/case.hpp"

namespace wavekit_test::stress {

// What all four operations draw.
struct Selection {
  explicit Selection(Case& c) : shape(c.AnyShape(AxisCount::kOne)) {
    const std::int64_t length = shape.RowLength();
    std::int64_t k = c.OfAnyMagnitude(1, c.OneIn(2) ? 32 : static_cast<double>(length + 1));
    if (c.OneIn(20)) k = c.OneIn(3) ? 0 : length;
    topk = {.x = {shape.lengths},
            .k = std::min(c.Fixed().k.value_or(k), length),
            .axis = c.Spelled(shape.axes, shape.lengths.size())[0]};
    // A forced regime may spend a block, and kilobytes of scratch, on each row however short.
    if (product(shape.With(1)) > 300 || !c.Tuned()) return;
    topk.tuning.regime = static_cast<wk::TopkRegime>(c.Noted("regime", c.Between(0, 8)));
    if (c.OneIn(2)) return;
    topk.tuning.block_size = 1 << c.Between(0, 10);
    topk.tuning.run_length = static_cast<int>(c.OfAnyMagnitude(1, 2000)) - 1;
    topk.tuning.list_capacity = static_cast<int>(c.OfAnyMagnitude(1, 4000)) - 1;
    topk.tuning.top_level_keys = static_cast<int>(c.OfAnyMagnitude(1, 100));
    topk.tuning.sample_margin = static_cast<int>(c.Between(-2, 3));
  }

  // Some lengths are outside the row.
  void MaybeShortenRows(Case& c) {
    if (!c.OneIn(4) || c.Fixed().plain) return;
    const Extents count{product(shape.With(1))};
    const double most = c.OneIn(3) ? 20 : 1.2 * static_cast<double>(shape.RowLength());
    row_lengths =
        c.Add<int>("row_lengths", Role::kInput, {count},
                   [numbers = c.UniformIn(count, -2, most)] { return values_of<int>(numbers()); });
  }

  const int* RowLengths() const { return row_lengths ? row_lengths->Data() : nullptr; }
  Extents Selected() const { return shape.With(topk.k); }
  Rows SelectedRows() const { return {Selected(), shape.axes}; }

  // For the reference, once the tensors are filled.
  TopkCase WithRowLengths() const {
    TopkCase whole = topk;
    if (row_lengths) whole.row_lengths = row_lengths->Before();
    return whole;
  }

  // For a gradient: distinct positions in each row, and a few outside it.
  Numbers AnyPositions(Case& c) const {
    return [*this, seed = c.Bits()] {
      Draw draw{seed, {}};
      const Rows rows = SelectedRows();
      const std::int64_t length = shape.RowLength();
      std::vector<int> order = draw.Permutation(length);
      std::vector<double> positions(product(Selected()));
      for (const std::int64_t start : rows.starts) {
        for (std::int64_t slot = 0; slot < topk.k; ++slot) {
          std::swap(order[slot], order[draw.Between(slot, length - 1)]);
          const std::int64_t outside = draw.OneIn(2) ? -1 : length;
          positions[start + rows.steps[slot]] = draw.OneIn(16) ? outside : order[slot];
        }
      }
      return positions;
    };
  }

  RowShape shape;
  TopkCase topk;
  std::optional<Typed<int>> row_lengths;
};

template <class T, class Index>
void draw_topk(Case& c, bool with_ids) {
  Selection s{c};
  s.topk.largest = c.Flag("largest", 2);
  s.topk.sorted = !c.Flag("unsorted", 3);
  const Typed<T> x = c.Input<T>("x", s.shape.lengths, c.AnyRows(s.shape));
  const Typed<T> values = c.Output<T>("values", s.Selected());
  const Typed<Index> indices = c.Output<Index>("indices", s.Selected());
  s.MaybeShortenRows(c);
  // Ids fall as positions rise, so that a tie broken by id would show.
  const auto id_of = [](std::int64_t element) { return 300 - 3 * element; };
  const Numbers every_id = [=] {
    std::vector<double> ids(product(s.shape.lengths));
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = id_of(i);
    return ids;
  };
  std::optional<Typed<Index>> ids;
  if (with_ids) ids = c.Input<Index>("ids", s.shape.lengths, every_id, Repeats::kNever);
  c.call = [=](wk::Context& ctx) {
    TopkOf<T, Index>::Call(ctx, x.View(), ids ? std::optional{ids->View()} : std::nullopt,
                           values.View(), indices.View(),
                           {s.topk.axis, s.topk.largest, s.topk.sorted, s.RowLengths()},
                           s.topk.tuning);
  };
  c.check = [=] {
    const std::vector<Index> written = indices.After();
    Extents found(written.begin(), written.end());
    const Rows in = s.shape.AsRows();
    const Rows out = s.SelectedRows();
    const std::int64_t step = packed_strides(s.shape.lengths)[s.shape.axes[0]];
    for (std::size_t row = 0; with_ids && row < in.starts.size(); ++row) {
      for (const std::int64_t slot : out.steps) {
        std::int64_t& id = found[out.starts[row] + slot];
        const std::int64_t position = (id_of(in.starts[row]) - id) / (3 * step);
        if (id != -1) id = id == id_of(in.starts[row] + position * step) ? position : -2;
      }
    }
    return equals_a_stable_sort(s.WithRowLengths(), x.Before(), values.After(), found);
  };
}

template <class X, class Index>
void draw_softmax_topk(Case& c) {
  Selection s{c};
  const double scale = c.Option("scale", 1, {0.125, -0.7, 0});
  const bool renormalize = c.Flag("renormalize", 2);
  const bool log = c.Flag("log", 2);
  const Typed<X> x = c.Input<X>("x", s.shape.lengths, c.AnyRows(s.shape, 10));
  const Typed<float> values = c.Output<float>("values", s.Selected());
  const Typed<Index> indices = c.Output<Index>("indices", s.Selected());
  s.MaybeShortenRows(c);
  c.call = [=](wk::Context& ctx) {
    SoftmaxTopkOf<X, Index>::Call(ctx, x.View(), values.View(), indices.View(),
                                  {s.topk.axis, scale, renormalize, log, s.RowLengths()},
                                  s.topk.tuning);
  };
  c.check = [=] {
    const std::vector<Index> found = indices.After();
    return are_the_likeliest(s.WithRowLengths(), {0, scale, renormalize, log}, x.Before(),
                             values.After(), {found.begin(), found.end()});
  };
}

// `gradient(row, positions, weights, set)` sets a row of dx from the slots that are inside the row.
template <class T, class Index, class Gradient>
testing::AssertionResult has_gained(const Selection& s, const Typed<Index>& indices,
                                    const Typed<T>& dvalues, const Typed<T>& dx, bool accumulate,
                                    const Gradient& gradient) {
  const Rows in = s.shape.AsRows();
  const Rows out = s.SelectedRows();
  const std::vector<int> lengths = s.WithRowLengths().row_lengths;
  const std::vector<Index> every_position = indices.Before();
  const Wide incoming = widen_all(dvalues.Before());
  std::vector<Expected> expected(product(s.shape.lengths));
  for (std::size_t row = 0; row < in.starts.size(); ++row) {
    Extents positions;
    Wide weights;
    for (const std::int64_t slot : out.steps) {
      const std::int64_t position = every_position[out.starts[row] + slot];
      if (position < 0 || position >= std::ssize(in.steps)) continue;
      if (!lengths.empty() && position >= lengths[row]) continue;
      positions.push_back(position);
      weights.push_back(incoming[out.starts[row] + slot]);
    }
    gradient(row, positions, weights, [&](std::int64_t position, const Expected& one) {
      expected[in.starts[row] + in.steps[position]] = one;
    });
  }
  if (accumulate) blend(expected, widen_all(dx.Before()), 1);
  return matches(dx.After(), expected);
}

template <class T, class Index>
void draw_topk_backward(Case& c) {
  const Selection s{c};
  const bool accumulate = c.Flag("accumulate", 3);
  const auto dvalues = c.Input<T>("dvalues", s.Selected(), c.AnyRows({s.Selected(), s.shape.axes}));
  const auto indices = c.Input<Index>("indices", s.Selected(), s.AnyPositions(c), Repeats::kNever);
  const auto dx = c.Output<T>("dx", s.shape.lengths, accumulate);
  c.call = [=](wk::Context& ctx) {
    TopkGradientsOf<T, Index>::Scatter(ctx, dvalues.View(), indices.View(), dx.View(),
                                       {s.topk.axis, accumulate});
  };
  c.check = [=] {
    return has_gained(s, indices, dvalues, dx, accumulate,
                      [&](std::size_t, const Extents& positions, const Wide& weights, auto set) {
                        for (std::size_t i = 0; i < positions.size(); ++i) {
                          set(positions[i], {weights[i], accumulate ? std::abs(weights[i]) : 0});
                        }
                      });
  };
}

// The reference is softmax's gradient over the elements that count, with a dy of 0 at the losers.
template <class T, class Index>
void draw_softmax_topk_backward(Case& c) {
  Selection s{c};
  const double scale = c.Option("scale", 1, {0.125, -0.7});
  const bool renormalize = c.Flag("renormalize", 2);
  const bool log = c.Flag("log", 2);
  const bool accumulate = c.Flag("accumulate", 3);
  const auto x = c.Input<T>("x", s.shape.lengths, c.AnyRows(s.shape, 10));
  const auto indices = c.Input<Index>("indices", s.Selected(), s.AnyPositions(c), Repeats::kNever);
  const auto dvalues = c.Input<T>("dvalues", s.Selected(), c.UniformIn(s.Selected(), -2, 2));
  const auto dx = c.Output<T>("dx", s.shape.lengths, accumulate);
  s.MaybeShortenRows(c);
  c.call = [=](wk::Context& ctx) {
    TopkGradientsOf<T, Index>::ThroughSoftmax(
        ctx, x.View(), indices.View(), dvalues.View(), dx.View(),
        {s.topk.axis, scale, renormalize, log, s.RowLengths(), accumulate});
  };
  c.check = [=] {
    const TopkCase topk = s.WithRowLengths();
    const Rows rows = s.shape.AsRows();
    const std::vector<T> data = x.Before();
    const auto gradient = [&](std::size_t row, const Extents& positions, const Wide& weights,
                              auto set) {
      const Wide prefix = topk.Prefix(data, rows, row);
      Wide counted = renormalize ? Wide(positions.size()) : prefix;
      Wide dy(counted.size());
      for (std::size_t i = 0; i < positions.size(); ++i) {
        counted[renormalize ? i : positions[i]] = prefix[positions[i]];
        dy[renormalize ? i : positions[i]] = weights[i];
      }
      const Trial trial{.lengths = {std::ssize(counted)}, .log = log, .scale = scale};
      Wide y;
      for (const Expected& one : expected_softmax(trial, counted)) y.push_back(one.value);
      std::int64_t i = 0;
      for (const Expected& one : expected_gradient(trial, y, dy)) {
        // Two probabilities bring their own errors, since here they are computed and not given.
        set(renormalize ? positions[i] : i, {one.value, 5 * one.size});
        ++i;
      }
    };
    return has_gained(s, indices, dvalues, dx, accumulate, gradient);
  };
}

}  // namespace wavekit_test::stress
