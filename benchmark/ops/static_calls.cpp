// Calls with static shapes, as in `static_softmax/f32/1027x86/axis=1/normal`. Each has to be
// compiled, so only the shapes listed here can be run. A first length of kAny stands for a run-time
// one.
#include "harness/check.hpp"
#include "wavekit/reduce.hpp"
#include "wavekit/softmax.hpp"
#include "wavekit/topk.hpp"
#include "wavekit/transpose.hpp"

namespace bench {
namespace {

using enum wk::ReduceTensorOp;
using wk::bhalf_t;
using wk::half_t;
using wk::Sequence;

constexpr int kAny = -1;

template <class T, int First, int... Others>
auto view_of(const Trial& trial, const Tensor<T>& tensor, Sequence<First, Others...> lengths) {
  if constexpr (First == kAny) {
    return wk::make_tensor_view(trial.Data(tensor),
                                wk::make_tuple(tensor.lengths[0], wk::Number<Others>{}...));
  } else {
    return wk::make_tensor_view(trial.Data(tensor), lengths);
  }
}

// Calls `run` with the first type if the case has that type and these lengths, and says whether it
// did.
template <class T, int... Lengths, class Run>
bool run_if_listed([[maybe_unused]] const Case& spec, Sequence<Lengths...> /*lengths*/,
                   [[maybe_unused]] bool has_arguments, [[maybe_unused]] Run run) {
  if constexpr (is_compiled(kElements[kTypeId<T>].name)) {
    Shape listed{Lengths...};
    if (listed[0] == kAny) listed[0] = spec.Lengths()[0];
    if (has_arguments && spec.Dtype() == kElements[kTypeId<T>].name && spec.Lengths() == listed) {
      run(T{});
      return true;
    }
  }
  return false;
}

template <class T, int Axis, int... Lengths>
bool softmax(Trial& trial) {
  constexpr Sequence<Lengths...> kLengths;
  return run_if_listed<T>(trial.Spec(), kLengths, trial.Spec().Axis() == Axis, [&]<class X>(X) {
    const auto x = trial.Input<X>(trial.Spec().Lengths());
    const auto y = trial.Output<X>(x.lengths);
    trial.Time([&] {
      wk::softmax(trial.Context(), view_of(trial, x, kLengths), view_of(trial, y, kLengths),
                  Sequence<Axis>{});
    });
    check_softmax(trial, x, y, false);
  });
}

// Over axis 1. MAX has indices.
template <class T, wk::ReduceTensorOp Op, int... Lengths>
bool reduce(Trial& trial, const std::string& name) {
  const Case& spec = trial.Spec();
  constexpr Sequence<Lengths...> kLengths;
  constexpr auto kKept = kLengths.Modify(wk::Number<1>{}, wk::Number<1>{});
  return run_if_listed<T>(
      spec, kLengths, spec.Text("fn") == name && spec.Axes() == std::vector{1}, [&]<class X>(X) {
        const auto x = trial.Input<X>(spec.Lengths());
        const auto y = trial.Output<X>(with_length(x.lengths, {1}, 1));
        const auto call = [&](const auto&... indices) {
          wk::reduce_tensor<Op>(trial.Context(), view_of(trial, x, kLengths),
                                view_of(trial, y, kKept), view_of(trial, indices, kKept)...,
                                Sequence<1>{});
        };
        if constexpr (Op == MAX) {
          const auto indices = trial.Output<std::int64_t>(y.lengths);
          trial.Time([&] { call(indices); });
          check_arg_reduce(trial, x, y, indices);
        } else {
          trial.Time(call);
          check_reduce(trial, x, y);
        }
      });
}

template <class T, int Length, int K>
bool topk(Trial& trial) {
  const Case& spec = trial.Spec();
  constexpr Sequence<kAny, Length> kLengths;
  constexpr Sequence<kAny, K> kKept;
  return run_if_listed<T>(
      spec, kLengths, spec.Integer("k") == K && spec.Axis() == 1, [&]<class X>(X) {
        const auto x = trial.Input<X>(spec.Lengths());
        const auto values = trial.Output<X>(with_length(x.lengths, {1}, K));
        const auto indices = trial.Output<std::int64_t>(values.lengths);
        trial.Time([&] {
          wk::topk(trial.Context(), view_of(trial, x, kLengths), view_of(trial, values, kKept),
                   view_of(trial, indices, kKept));
        });
        check_topk(trial, x, values, indices, true, true);
      });
}

template <class T, class Lengths, int... Perm>
bool transpose(Trial& trial) {
  const Case& spec = trial.Spec();
  return run_if_listed<T>(spec, Lengths{}, spec.List("perm") == Shape{Perm...}, [&]<class X>(X) {
    const auto x = trial.Input<X>(spec.Lengths());
    const auto y = trial.Output<X>({x.lengths[Perm]...});
    trial.Time([&] {
      wk::transpose(trial.Context(), view_of(trial, x, Lengths{}),
                    view_of(trial, y, Sequence<Lengths::At(Perm)...>{}), Sequence<Perm...>{});
    });
    check_copy(
        trial, y, x,
        {.offset = 0, .lengths = y.lengths, .strides = {packed_strides(x.lengths)[Perm]...}});
  });
}

void require_listed(bool ran) {
  if (!ran) throw Unsupported("this static shape isn't compiled");
}

void run_softmax(Trial& t) {
  require_listed(softmax<float, 1, kAny, 19>(t) || softmax<float, 1, kAny, 86>(t) ||
                 softmax<bhalf_t, 1, kAny, 128>(t) || softmax<half_t, 1, kAny, 197>(t) ||
                 softmax<bhalf_t, 1, kAny, 2048>(t) || softmax<double, 1, kAny, 64>(t) ||
                 softmax<bhalf_t, 1, kAny, 32000>(t) || softmax<bhalf_t, 1, kAny, 512, 8>(t) ||
                 softmax<half_t, 1, 64, 1024, 128>(t));
}

void run_reduce(Trial& t) {
  require_listed(
      reduce<float, ADD, kAny, 65, 192>(t, "ADD") ||
      reduce<bhalf_t, NORM2, kAny, 4096>(t, "NORM2") ||
      reduce<bhalf_t, AMAX, kAny, 128>(t, "AMAX") || reduce<half_t, AVG, kAny, 49>(t, "AVG") ||
      reduce<float, MAX, kAny, 1000>(t, "MAX") || reduce<half_t, ADD, 64, 1024, 128>(t, "ADD"));
}

void run_topk(Trial& t) {
  require_listed(topk<float, 128, 8>(t) || topk<bhalf_t, 64, 2>(t) || topk<half_t, 1000, 5>(t) ||
                 topk<bhalf_t, 4096, 64>(t));
}

void run_transpose(Trial& t) {
  require_listed(transpose<bhalf_t, Sequence<kAny, 49, 96>, 0, 2, 1>(t) ||
                 transpose<half_t, Sequence<kAny, 64, 8, 128>, 0, 2, 1, 3>(t) ||
                 transpose<bhalf_t, Sequence<128, 121>, 1, 0>(t) ||
                 transpose<float, Sequence<32, 184, 16>, 2, 0, 1>(t) ||
                 transpose<half_t, Sequence<512, 384>, 1, 0>(t) ||
                 transpose<half_t, Sequence<8191, 8193>, 1, 0>(t));
}

const Registration kSoftmax("static_softmax", run_softmax);
const Registration kReduce("static_reduce", run_reduce);
const Registration kArgReduce("static_arg_reduce", run_reduce);
const Registration kTopk("static_topk", run_topk);
const Registration kTranspose("static_transpose", run_transpose);

}  // namespace
}  // namespace bench
