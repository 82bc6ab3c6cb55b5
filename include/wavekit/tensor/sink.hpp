// Kernels write tensors only through sinks. Encode turns results of any type into stored elements,
// rounding once, and Write moves them to an aligned address.
#pragma once

#include "wavekit/tensor/source.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

template <class S>
concept Sink = requires { typename S::stored_type; } && !Source<S>;

template <class Memory>
struct PlainSink : Memory {
  using stored_type = Memory::element_type;
  static constexpr bool kIsTransformed = false;

  // `saturate` is type_convert's, for the callers that have one.
  template <class Result, int N, class Where, class... Saturate>
  WAVEKIT_DEVICE Vector<stored_type, N> Encode(const Vector<Result, N>& results,
                                               const Where& /*address*/,
                                               [[maybe_unused]] Saturate... saturate) const {
    if constexpr (std::is_same_v<Result, stored_type>) {
      return results;
    } else {
      return type_convert<stored_type>(results, saturate...);
    }
  }
};

template <Sink Inner, class Functor, int Rank>
struct TransformedSink : Inner {
  using stored_type = Inner::stored_type;
  static constexpr bool kIsTransformed = true;

  template <class Result, int N, class Where, class... Saturate>
  WAVEKIT_DEVICE Vector<stored_type, N> Encode(const Vector<Result, N>& results,
                                               const Where& address, Saturate... saturate) const {
    using Y =
        transform_result_t<Functor, compute_type_t<Result>, Rank, compute_type_t<stored_type>>;
    return Inner::Encode(apply_transform<Y>(functor, *this, results, address), address,
                         saturate...);
  }

  Functor functor;
};

template <Sink S, class Result, int N>
WAVEKIT_DEVICE void store(const S& sink, long_index_t address, const Vector<Result, N>& results) {
  sink.Write(address, sink.Encode(results, address));
}

template <Sink S, class Result>
WAVEKIT_DEVICE void store_one(const S& sink, long_index_t address, Result result) {
  store(sink, address, Vector<Result, 1>::Filled(result));
}

// What the output holds now, for `beta` and `accumulate`.
template <class Result, int N, Sink S>
WAVEKIT_DEVICE Vector<Result, N> load_prior(const S& sink, long_index_t address) {
  return type_convert<Result>(sink.template Read<N>(address));
}

// A sink over scratch memory, for the earlier stages of an operation.
template <class T>
using DirectSink = PlainSink<DirectMemory<T>>;

template <class T>
WAVEKIT_HOST_DEVICE DirectSink<T> make_direct_sink(T* data) {
  return {DirectMemory<T>{data}};
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
