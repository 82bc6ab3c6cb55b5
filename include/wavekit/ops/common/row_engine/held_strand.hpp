// One strand of each input in a thread's registers, and an operation's steps over it.
#pragma once

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/collective/vector_batch.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/intrinsics.hpp"
#include "wavekit/tensor/static_buffer.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// A vector has Along elements of one row, or one element of each of Across rows. Plain inputs
// stay packed as stored, and a transform runs once, on loading.
template <Operation Op, class Tensors, int Along, int Across, int Slots>
class HeldStrand {
  static constexpr int kInputs = Op::kInputs;
  static constexpr int kWidth = Along * Across;
  using Real = Op::Real;
  using Statistic = Op::Statistic;

  using Reals = Vector<Real, kWidth>;

  template <class S>
  using Registers =
      StaticBuffer<AddressSpaceEnum::Vgpr, Vector<typename S::value_type, kWidth>, Slots>;

 public:
  using Rows = Array<typename Op::Row, Across>;
  using Statistics = Array<Statistic, Across>;
  using Factors = Array<typename Op::Factors, Across>;

  WAVEKIT_DEVICE static Statistics Empty() {
    Statistics statistics{};
    WAVEKIT_UNROLL
    for (Statistic& statistic : statistics) statistic = Op::Empty();
    return statistics;
  }

  WAVEKIT_DEVICE void Load(const Tensors& tensors, const Strand<kInputs + 1>& strand) {
    strand_ = strand;
    static_for<0, kInputs>{}([&](auto input) {
      LoadOne(tensors.sources[input], registers_(input), strand.address[input], strand.step[input],
              strand.count);
    });
    ForgetCount();
  }

  WAVEKIT_DEVICE void Raise(const Op& op, Statistics& bases) {
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot) {
      if (slot >= strand_.count) break;
      if constexpr (Across == 1) {
        op.Raise(bases[0], registers_[Number<0>{}][slot]);
      } else {
        const Reals values = type_convert<Real>(registers_[Number<0>{}][slot]);
        WAVEKIT_UNROLL
        for (int i = 0; i < Across; ++i) op.Raise(bases[i], Vector<Real, 1>{values[i]});
      }
    }
    Forget();
  }

  // `bases` have been raised, and have no terms.
  WAVEKIT_DEVICE void Add(const Op& op, const Rows& rows, const Statistics& bases,
                          Statistics& totals) {
    // A long chain of additions would lose accuracy.
    constexpr int kRun = Slots > 16 && Across == 1 ? 8 : Slots;
    WAVEKIT_UNROLL
    for (int first = 0; first < Slots; first += kRun) {
      Statistics runs = kRun == Slots ? totals : bases;
      WAVEKIT_UNROLL
      for (int slot = first; slot < first + kRun; ++slot) {
        if (slot >= strand_.count) break;
        const Array<Reals, kInputs> values = Widen(slot);
        WAVEKIT_UNROLL
        for (int row = 0; row < Across; ++row) {
          const auto term = [&](int i) {
            return op.Term(rows[row], bases[row], Position(slot) + i, Element(values, row + i));
          };
          op.Add(runs[row], pairwise_sum<Along>(term, adder(op)));
        }
      }
      if constexpr (kRun == Slots) {
        totals = runs;
      } else {
        op.Add(totals[0], runs[0]);
      }
    }
    Forget();
  }

  template <Sink S>
  WAVEKIT_DEVICE void Map(const Op& op, const S& sink, const Factors& factors) const {
    Cursor<S> cursor{sink, strand_.address[kInputs]};
    WAVEKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot, cursor.Advance(strand_.step[kInputs])) {
      if (slot >= strand_.count) break;
      const Array<Reals, kInputs> values = Widen(slot);
      Reals results{};
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) {
        results(i) = op.Map(factors[i % Across], Position(slot) + i % Along, Element(values, i));
      }
      store(cursor.access, cursor.address, results);
    }
  }

 private:
  template <Source S>
  WAVEKIT_DEVICE static void LoadOne(const S& source, Registers<S>& registers, long_index_t address,
                                     long_index_t step, int count) {
    if constexpr (S::kIsTransformed) {
      VectorBatch<S, kWidth, Slots>{source, address, step, count}.ForEach(
          [&](int slot, Vector<typename S::value_type, kWidth> values) {
            registers(slot) = values;
          });
    } else {
      Cursor<S> cursor{source, address};
      WAVEKIT_UNROLL
      for (int slot = 0; slot < Slots; ++slot, cursor.Advance(step)) {
        if (slot < count) registers(slot) = load<kWidth>(cursor.access, cursor.address);
      }
    }
  }

  WAVEKIT_DEVICE long_index_t Position(int slot) const {
    return strand_.position + slot * strand_.position_step;
  }

  WAVEKIT_DEVICE Array<Reals, kInputs> Widen(int slot) const {
    Array<Reals, kInputs> values{};
    static_for<0, kInputs>{}(
        [&](auto input) { values[input] = type_convert<Real>(registers_[input][slot]); });
    return values;
  }

  WAVEKIT_DEVICE static Array<Real, kInputs> Element(const Array<Reals, kInputs>& values, int i) {
    Array<Real, kInputs> inputs{};
    WAVEKIT_UNROLL
    for (int input = 0; input < kInputs; ++input) inputs[input] = values[input][i];
    return inputs;
  }

  // Keeps the compiler from holding on to a test for each slot from one pass to the next.
  WAVEKIT_DEVICE void ForgetCount() {
    auto count = static_cast<std::uint32_t>(strand_.count);
    platform::forget_value(count);
    strand_.count = static_cast<int>(count);
  }

  // Nor to widened copies of the values.
  WAVEKIT_DEVICE void Forget() {
    ForgetCount();
    static_for<0, kInputs>{}([&](auto input) {
      using Held = std::remove_cvref_t<decltype(registers_[input][0])>;
      if constexpr (Held::kIsPacked && sizeof(typename Held::Word) == 4) {
        WAVEKIT_UNROLL
        for (int slot = 0; slot < Slots; ++slot) {
          WAVEKIT_UNROLL
          for (auto& word : registers_(input)(slot).words) platform::forget_value(word);
        }
      }
    });
  }

  Strand<kInputs + 1> strand_{};
  Tensors::template PerSource<Registers> registers_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
