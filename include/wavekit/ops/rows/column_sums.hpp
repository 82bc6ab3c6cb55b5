// Runs a row operation that has column sums among its outputs.
//
// The kernels write each such output element by element, to scratch memory. They take a chunk of
// the rows at a time and add to what the earlier chunks left, so that memory stays in the cache. A
// reduction then sums its rows. No order depends on timing, so every run gives the same bits.
#pragma once

#include <type_traits>

#include "wavekit/engine/row_call.hpp"
#include "wavekit/engine/streaming/adaptor.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class Real>
struct SumOfColumn {
  using State = double;

  WAVEKIT_DEVICE double Empty() const { return 0; }
  WAVEKIT_DEVICE Real Neutral() const { return 0; }
  WAVEKIT_DEVICE void Add(double& sum, Real term) const { Merge(sum, type_convert<double>(term)); }
  WAVEKIT_DEVICE void Merge(double& sum, double other) const { sum = ieee::add(sum, other); }
  WAVEKIT_DEVICE void Report(double sum, Real& result) const { result = type_convert<Real>(sum); }
};

// The lengths of `layout`, packed with the axes in the order of its strides.
constexpr Layout packed_like(Layout layout) {
  Array<int, kMaxRank> axes{};
  for (int i = 0; i < layout.rank; ++i) axes[i] = layout.rank - 1 - i;
  insertion_sort(axes.begin(), layout.rank, [&](int a, int b) {
    return step_order(layout.strides[a]) < step_order(layout.strides[b]);
  });
  long_index_t stride = 1;
  for (int i = 0; i < layout.rank; ++i) {
    layout.strides[axes[i]] = stride;
    stride *= layout.lengths[axes[i]];
  }
  return layout;
}

// The same tensor from a later address on. Only a direct one can be moved.
template <Role Kind, class Access>
WithRole<Kind, Access> advanced(WithRole<Kind, Access> access,
                                [[maybe_unused]] long_index_t offset) {
  if constexpr (Access::kIsDirect && !std::is_same_v<Access, Positions>) {
    if (offset != 0)
      static_cast<DirectMemory<std::remove_pointer_t<decltype(access.Data())>>&>(access) =
          DirectMemory{access.Data() + offset};
  }
  return access;
}

// `layouts` are the checked ones of `accesses`.
template <class Policy, class Op, index_t... Is, Role... Roles, class... Accesses>
void run_with_column_sums(Context& ctx, const Op& op, AxisSet row_axes,
                          const Array<Layout, sizeof...(Is)>& layouts, Sequence<Is...> /*tensors*/,
                          const WithRole<Roles, Accesses>&... accesses) {
  using Real = decltype(make_row_tensors<Op>(accesses...))::Real;
  constexpr int kFirstSum =
      RowTensors<Real, WithRole<Roles, Accesses>...>::template With<Role::kColumnSum>::At(0);
  const Layout terms = packed_like(layouts[0]);
  RowProblem<sizeof...(Is)> problem = make_row_problem(
      {(Roles == Role::kColumnSum ? &terms : &layouts[Is])...}, row_axes, RowOrder::kAny);

  // Chunks are steps of the outermost dimension. A multiple of 16 keeps every tensor's alignment.
  constexpr int kChunkElementsPerMultiprocessor = 32768;
  const long_index_t count = terms.ElementCount();
  const Dimension<sizeof...(Is)> outermost =
      problem.across.Rank() > 0 ? problem.across[0] : Dimension<sizeof...(Is)>{};
  const long_index_t step = outermost.strides[kFirstSum];
  const bool has_chunks = count > 0 && step * outermost.length == count &&
                          ((Roles == Role::kColumnSum || Accesses::kIsDirect) && ...);
  const long_index_t wanted =
      has_chunks ? kChunkElementsPerMultiprocessor * ctx.Device().multiprocessors / step
                 : outermost.length;
  const long_index_t chunk =
      math::min(wanted > kVectorBytes && has_chunks ? wanted / kVectorBytes * kVectorBytes
                                                    : math::max(wanted, 1),
                outermost.length);
  const long_index_t room =
      math::integer_least_multiple(has_chunks ? chunk * step : count, kVectorBytes);
  const Scratch scratch = ctx.ScratchForCall(
      (((Roles == Role::kColumnSum ? room : 0) + ...) + kVectorBytes) * sizeof(Real));
  // As misaligned as the first input, so that their vectors line up.
  const int skipped = misalignment<kVectorBytes>(make_row_tensors<Op>(accesses...)[Number<0>{}]);
  const auto terms_of = [&](int tensor) {
    return scratch.At<Real>() + skipped +
           room * ((Roles == Role::kColumnSum && Is < tensor ? 1 : 0) + ...);
  };

  for (long_index_t first = 0; first < outermost.length; first += chunk) {
    RowProblem<sizeof...(Is)> part = problem;
    if (has_chunks) part.across.SetOutermostLength(math::min(chunk, outermost.length - first));
    const auto in_chunk = [&]<Role Kind, class Access>(int tensor,
                                                       const WithRole<Kind, Access>& access) {
      if constexpr (Kind == Role::kColumnSum) {
        return WithRole<Role::kOutput, BlendingSink<DirectSink<Real>, Real>>{
            {make_direct_sink(terms_of(tensor)), first > 0 ? Real{1} : Real{0}}};
      } else {
        return advanced(access, first * outermost.strides[tensor]);
      }
    };
    run_rows<DynamicShape, Policy>(ctx, op, make_row_tensors<Op>(in_chunk(Is, accesses)...), part,
                                   resident::Tuning::Of<Policy>());
  }

  const auto sum_columns = [&]<Role Kind, class Access>(
                               [[maybe_unused]] int tensor,
                               [[maybe_unused]] const WithRole<Kind, Access>& access) {
    if constexpr (Kind == Role::kColumnSum) {
      RowProblem<2> columns =
          make_row_problem({&terms, &layouts[tensor]}, row_axes.Others(), RowOrder::kAny);
      if (has_chunks)
        columns.along.SetOutermostLength(columns.along[0].length / outermost.length * chunk);
      using Tensors = RowTensors<Real, WithRole<Role::kInput, DirectSource<Real>>,
                                 WithRole<Role::kRowOutput, Access>>;
      stream_row_operation<DynamicShape>(
          ctx, SumOfColumn<Real>{}, Tensors{{{make_direct_source(terms_of(tensor))}, {access}}},
          columns);
    }
  };
  (sum_columns(Is, accesses), ...);
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
