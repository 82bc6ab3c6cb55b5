// The sources and sinks of a row operation, as its kernels see them.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "wavekit/collective/strided_load.hpp"
#include "wavekit/core/loops.hpp"
#include "wavekit/core/tuple.hpp"
#include "wavekit/problem/row_roles.hpp"
#include "wavekit/tensor/address_range.hpp"
#include "wavekit/tensor/sink.hpp"
#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <Role Kind, class Access>
struct WithRole : Access {
  static constexpr Role kRole = Kind;
};

// Its vectors are misaligned differently in each row, so their loads need to know its ends.
template <Source S>
struct ColumnSource : S {
  AddressRange valid;
};

struct Positions {
  using stored_type = long_index_t;
  using value_type = long_index_t;
  static constexpr bool kIsDirect = true;
  static constexpr bool kIsTransformed = false;
};

// N consecutive elements of a per-column input, or N consecutive positions.
template <int N, class Access>
WAVEKIT_DEVICE Vector<typename Access::value_type, N> load_columns(
    [[maybe_unused]] const Access& columns, long_index_t address) {
  if constexpr (Access::kRole == Role::kPosition) {
    return generate_vector<long_index_t, N>([&](int i) { return address + i; });
  } else {
    return load_strided<N>(columns, address, 1, columns.valid);
  }
}

// Adds `beta` times what the output holds, which it reads only if beta isn't 0.
template <Sink Inner, class Real>
struct BlendingSink : Inner {
  using Unblended = Inner;

  WAVEKIT_HOST_DEVICE bool Blends() const { return ieee::Bits{beta}.Magnitude() != 0; }

  template <class Result, int N>
  WAVEKIT_DEVICE Vector<typename Inner::stored_type, N> Encode(const Vector<Result, N>& given,
                                                               long_index_t address) const {
    Vector<Real, N> results = type_convert<Real>(given);
    if (Blends()) results += Vector<Real, N>::Filled(beta) * load_prior<Real, N>(*this, address);
    return Inner::Encode(results, address);
  }

  Real beta;
};

template <class Access>
concept MayBlend = requires { typename Access::Unblended; };

template <class... Ts>
inline constexpr bool kHasDouble = (std::is_same_v<Ts, double> || ...);

template <class... Ts>
using real_of_t = std::conditional_t<kHasDouble<Ts...>, double, float>;

// What a source gives, or what a sink stores.
template <class Access>
struct ElementOf {
  using type = Access::stored_type;
};

template <Source S>
struct ElementOf<S> {
  using type = S::value_type;
};

// The type in which an operation sees a tensor's elements.
template <class Real, class Access, class T = typename ElementOf<Access>::type>
using row_value_t =
    std::conditional_t<FloatingElement<T> || (Sink<Access> && Access::kIsTransformed), Real, T>;

// The number of the n-th tensor that has one of the wanted roles, or else how many have.
template <index_t Count>
constexpr index_t find_tensor(const Array<Role, Count>& roles, std::initializer_list<Role> wanted,
                              index_t n = Count) {
  index_t found = 0;
  for (index_t i = 0; i < Count; ++i) {
    for (const Role role : wanted) {
      if (roles[i] == role && found++ == n) return i;
    }
  }
  return found;
}

// The numbers of all those tensors, as a Sequence.
template <class Roles, Role... Wanted>
struct TensorsWith {
  template <index_t N>
  static constexpr index_t kNth = find_tensor(Roles::kRoles, {Wanted...}, N);

  template <index_t... Ns>
  static Sequence<kNth<Ns>...> Pick(Sequence<Ns...>);

  using type = decltype(Pick(Indices<kNth<Roles::kRoles.Size()>>{}));
};

// Calls `visit(Number<I>{})` for each tensor of a Sequence.
template <class Tensors, class Visit>
WAVEKIT_HOST_DEVICE constexpr void for_each_tensor(Visit&& visit) {
  call_with_each(visit, Tensors{});
}

// The tensors are in the caller's order, inputs first, and are known by their place in that order.
// Each is a WithRole. Floating-point elements are computed in RealType.
template <class RealType, class... Accesses>
struct RowTensors {
  using Real = RealType;
  static constexpr int kCount = sizeof...(Accesses);
  using Roles = RoleList<Accesses::kRole...>;
  using ByOffset = Sequence<Accesses::kIsDirect...>;

  template <Role... Wanted>
  using With = TensorsWith<Roles, Wanted...>::type;
  using Inputs = With<Role::kInput>;
  using Outputs = With<Role::kOutput>;
  using InputsAndOutputs = With<Role::kInput, Role::kOutput>;
  using Columns = With<Role::kColumnInput, Role::kPosition>;
  using RowInputs = With<Role::kRowInput>;
  using RowOutputs = With<Role::kRowOutput>;

  template <index_t I>
  using Access = std::remove_cvref_t<decltype(std::declval<Tuple<Accesses...>>()[Number<I>{}])>;
  template <index_t I>
  using Value = row_value_t<Real, Access<I>>;
  // One position of one row: a value for each tensor.
  using Element = Tuple<row_value_t<Real, Accesses>...>;

  static constexpr index_t kFirstInput = Inputs::At(0);
  // The others' vectors are aligned where this one's are. An output is best, since partial writes
  // cost more than partial reads.
  static constexpr index_t kAligned = InputsAndOutputs::At(InputsAndOutputs::Size() - 1);
  static constexpr bool kMayBlend = (MayBlend<Accesses> || ...);

  template <index_t I>
  WAVEKIT_HOST_DEVICE decltype(auto) operator[](Number<I> tensor) const {
    return all[tensor];
  }

  WAVEKIT_HOST_DEVICE bool Blends() const {
    bool blends = false;
    for_each_tensor<Outputs>([&]<index_t I>(Number<I> tensor) {
      if constexpr (MayBlend<Access<I>>) blends |= all[tensor].Blends();
    });
    return blends;
  }

  // Without Blend, for a caller that has tested Blends() once for many stores.
  template <bool Blend, index_t I>
  WAVEKIT_DEVICE const auto& SinkAt(Number<I> tensor) const {
    if constexpr (!Blend && MayBlend<Access<I>>) {
      return static_cast<const Access<I>::Unblended&>(all[tensor]);
    } else {
      return all[tensor];
    }
  }

  // Whether an output may be one of the inputs, which then starts where it does.
  bool MayBeInPlace() const {
    bool same = false;
    for_each_tensor<Inputs>([&](auto input) {
      for_each_tensor<Outputs>([&](auto output) {
        same |= all[input].Data() == static_cast<const void*>(all[output].Data());
      });
    });
    return same;
  }

  Tuple<Accesses...> all;
};

// An operation's own Real, or else `double` if any tensor is, and `float` if none is.
template <class Op, class... Accesses>
auto make_row_tensors(const Accesses&... accesses) {
  if constexpr (requires { typename Op::Real; }) {
    return RowTensors<typename Op::Real, Accesses...>{Tuple<Accesses...>{accesses...}};
  } else {
    using Real = real_of_t<typename ElementOf<Accesses>::type...>;
    return RowTensors<Real, Accesses...>{Tuple<Accesses...>{accesses...}};
  }
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
