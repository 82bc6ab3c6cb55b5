// The plan for a problem that isn't small: a pure function of its layout, its types, the device and
// the tuning.
#pragma once

#include "wavekit/engine/resident/regime.hpp"
#include "wavekit/engine/resident/register_plan.hpp"
#include "wavekit/engine/resident/staged_plan.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

struct Plan {
  Regime regime;
  RegisterPlan registers = {};
  StagedPlan staged = {};  // in Regime::kStaged
};

// There is at least one row.
constexpr Plan make_plan(Regime regime, const Analysis& analysis, const Traits& traits,
                         const DeviceProperties& device, const Tuning& tuning) {
  if (regime == Regime::kStaged) return {regime, {}, plan_staged(analysis, traits, device, tuning)};
  return {regime, RegisterPlanner{regime, analysis, traits, device, tuning}.Plan()};
}

template <class Tensors>
using Origins = Array<std::uint32_t, Tensors::InputsAndOutputs::Size()>;

template <class Tensors>
Origins<Tensors> origins_of(const Tensors& tensors) {
  return [&]<index_t... Is>(Sequence<Is...>) {
    return Origins<Tensors>{tensors[Number<Is>{}].Origin()...};
  }(typename Tensors::InputsAndOutputs{});
}

template <class Tensors>
constexpr Analysis analyze_tensors(const RowProblem<Tensors::kCount>& problem,
                                   const Origins<Tensors>& origins, const Traits& traits) {
  Analysis analysis = [&]<index_t... Is>(Sequence<Is...>) {
    return analyze<sizeof...(Is)>({problem.across.Of(Is...), problem.along.Of(Is...)}, origins,
                                  traits.width, traits.TileOf(Regime::kColumns).across);
  }(typename Tensors::InputsAndOutputs{});
  const Dimension<Tensors::kCount> segment = problem.along.Innermost();
  for (int tensor = 0; tensor < Tensors::kCount; ++tensor) {
    if (is_per_column(Tensors::Roles::kRoles[tensor]) && segment.length > 1 &&
        segment.strides[tensor] != 1)
      analysis.contiguous_columns = false;
  }
  return analysis;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
