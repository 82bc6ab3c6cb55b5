// The last stage: from a row's partial result to the output, and to its index.
#pragma once

#include <cstdint>
#include <type_traits>

#include "wavekit/ops/reduce/integer_reducer.hpp"
#include "wavekit/ops/reduce/options.hpp"
#include "wavekit/ops/reduce/selection.hpp"
#include "wavekit/problem/integers.hpp"
#include "wavekit/problem/real_option.hpp"
#include "wavekit/tensor/index_map.hpp"
#include "wavekit/tensor/sink.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// The number that a partial result holds.
template <class State>
struct Held {
  using type = State;
  WAVEKIT_DEVICE static type In(const State& state) { return state; }
};

template <class T>
struct Held<Selected<T>> {
  using type = T;
  WAVEKIT_DEVICE static type In(const Selected<T>& state) { return state.Value(); }
};

// No indices have the type of plain ones, so that calls with and without share their kernels.
inline constexpr IntegerArray kNoIndices;

WAVEKIT_DEVICE bool is_present(const IntegerArray& indices) { return !indices.IsNull(); }

template <Sink S>
WAVEKIT_DEVICE bool is_present(const IntegerView<S>& /*indices*/) {
  return true;
}

// y = alpha * result + beta * y
struct Blend {
  Blend(const char* operation, const ReduceOptions& options)
      : alpha(checked_real(operation, "alpha", options.alpha)),
        beta(checked_real(operation, "beta", options.beta)) {}

  constexpr bool IsPlain() const { return alpha == 1 && beta == 0; }
  constexpr bool IsWhole() const { return IsInteger(alpha) && IsInteger(beta); }

  static constexpr bool IsInteger(double x) {
    return ieee::less(absolute(x), 0x1p63) &&
           static_cast<double>(static_cast<std::int64_t>(x)) == x;
  }

  double alpha;
  double beta;
};

template <class State, class Last, Sink Y, class Indices>
class Finish {
  using Stored = Y::stored_type;
  using Value = Held<State>::type;
  static constexpr bool kIsSelected = !std::is_same_v<Value, State>;
  static constexpr bool kDivides = std::is_same_v<Last, unary::UnaryDivide>;
  static constexpr bool kIsInteger = std::is_integral_v<Value> || std::is_same_v<Value, LongSum>;
  static constexpr bool kGivesInteger = kIsInteger && std::is_integral_v<Stored>;
  // Whether the result is better stored as it is than by way of a double.
  static constexpr bool kMayBeExact = kIsInteger || kIsSelected;
  using Exact = std::conditional_t<std::is_same_v<Value, LongSum>, std::int64_t, Value>;
  // Rounding to a narrower float hides the last place that this costs beside a division.
  static constexpr bool kMultiplies = kDivides && std::is_same_v<State, double> &&
                                      FloatingElement<Stored> && sizeof(Stored) < 8 &&
                                      !Y::kIsTransformed;
  // Sums of floats are floats before they become anything narrower.
  using Rounded =
      std::conditional_t<std::is_same_v<State, double> && SmallFloat<Stored>, float, double>;

 public:
  Finish(const Last& last, const Blend& blend, const Y& y, const Indices& indices)
      : y_(y), indices_(indices), blend_(blend), last_(last), plain_(blend.IsPlain()) {
    bool whole = true;
    if constexpr (kDivides) whole = last.Divisor() == 1 && !std::is_same_v<Value, LongSum>;
    const bool truncates = kGivesInteger && !Y::kIsTransformed;
    exact_ = plain_ ? whole || truncates : whole && truncates && blend.IsWhole();
    SetLast(last);
  }

  // For a divisor that only the device knows. This must have been made with one other than 1.
  WAVEKIT_DEVICE Finish With(const Last& last) const {
    Finish finish = *this;
    finish.SetLast(last);
    return finish;
  }

  // addresses[1] is in y, and addresses[2] in the indices.
  WAVEKIT_DEVICE void operator()(long_index_t /*output*/, const Offsets<3>& addresses,
                                 const State& state) const {
    Store<false>(addresses, state);
  }

  static constexpr bool kHasPlainWay = true;
  WAVEKIT_DEVICE bool IsPlain() const { return plain_; }

  template <bool Plain>
  WAVEKIT_DEVICE void Store(const Offsets<3>& addresses, const State& state) const {
    if constexpr (kIsSelected) {
      if (is_present(indices_)) indices_.Set(addresses[2], state.position);
    }
    if constexpr (kMayBeExact) {
      if ((Plain && kIsSelected) || exact_)
        return StoreExactly(addresses[1], Conclude<Exact>(Held<State>::In(state)));
    }
    const Value value = Held<State>::In(state);
    const double result = Plain || plain_ ? Conclude<double>(value) : Blended(addresses[1], value);
    store_one(y_, addresses[1], type_convert<Rounded>(result));
  }

 private:
  WAVEKIT_HOST_DEVICE void SetLast(const Last& last) {
    last_ = last;
    if constexpr (kMultiplies) last(reciprocal_, 1.0);
  }

  WAVEKIT_DEVICE double Blended(long_index_t address, const Value& value) const {
    // Where doubles are involved, a term may be out of their range although the sum isn't.
    using Wide =
        std::conditional_t<std::is_same_v<Value, ScaledDouble> || std::is_same_v<Stored, double>,
                           ScaledDouble, double>;
    using Result = std::conditional_t<std::is_same_v<Value, ScaledDouble>, ScaledDouble, double>;
    Wide sum = ieee::multiply<Wide>(blend_.alpha, Conclude<Result>(value));
    if (blend_.beta != 0) {
      sum =
          ieee::add(sum, ieee::multiply<Wide>(blend_.beta, load_prior<double, 1>(y_, address)[0]));
    }
    return static_cast<double>(sum);
  }

  template <class Result>
  WAVEKIT_DEVICE Result Conclude(const Value& value) const {
    if constexpr (kMultiplies) {
      return ieee::multiply(value, reciprocal_);
    } else if constexpr (std::is_same_v<Value, LongSum>) {
      return value.template DividedBy<Result>(last_.Divisor());
    } else {
      if constexpr (kDivides) {
        if (last_.Divisor() == 1) return type_convert<Result>(value);
      }
      Result result{};
      last_(result, value);
      return result;
    }
  }

  WAVEKIT_DEVICE void StoreExactly(long_index_t address, Exact result) const {
    if constexpr (kGivesInteger && !Y::kIsTransformed) {
      const auto times = [](double factor, auto integer) {
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(factor)) *
               static_cast<std::uint64_t>(integer);
      };
      auto sum = static_cast<std::uint64_t>(result);
      if (!plain_) {
        sum = times(blend_.alpha, result);
        if (blend_.beta != 0) sum += times(blend_.beta, load_prior<Stored, 1>(y_, address)[0]);
      }
      store_one(y_, address, sum);
    } else {
      store_one(y_, address, result);
    }
  }

  struct Unused {};

  Y y_;
  Indices indices_;
  Blend blend_;
  std::conditional_t<kMultiplies, double, Unused> reciprocal_{};
  Last last_;
  bool plain_;
  bool exact_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
