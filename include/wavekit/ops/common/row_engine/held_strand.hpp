// One strand of every input in a thread's registers, and an operation's steps over it.
#pragma once

#include "wavekit/collective/pairwise.hpp"
#include "wavekit/ops/common/row_engine/held_values.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

// A vector has Along elements of one row, or one element of each of Across rows.
template <Operation Op, class Tensors, int Along, int Across, int Slots, bool InRun = false>
class HeldStrand {
  static constexpr int kInputs = Op::kInputs;
  static constexpr int kWidth = Along * Across;
  using Real = Op::Real;
  using Statistic = Op::Statistic;
  using Reals = Vector<Real, kWidth>;

  template <class S>
  using Held = HeldValues<S, kWidth, Slots, InRun>;

 public:
  using Statistics = Array<Statistic, Across>;
  using Factors = Array<typename Op::Factors, Across>;

  // Only tensors without transforms have a mask.
  WAVEKIT_DEVICE void Fetch(const Tensors& tensors, const Strand<kInputs + 1>& strand,
                            unsigned mask = kAllRows) {
    static_for<0, kInputs>{}([&](auto i) {
      if (mask == kAllRows) {
        inputs_(i).Fetch(tensors.sources[i], strand.address[i], strand.step[i], strand.count);
      } else {
        inputs_(i).LoadSome(tensors.sources[i], strand.address[i], strand.step[i], strand.count,
                            mask);
      }
    });
    strand_ = strand;
  }

  // Not a lambda for each input, which can be too long for AMD's compiler to inline.
  template <index_t I = 0>
  WAVEKIT_DEVICE void Decode(const Tensors& tensors) {
    constexpr Number<I> kInput;
    inputs_(kInput).Decode(tensors.sources[kInput], strand_.address[I], strand_.step[I],
                           strand_.count);
    if constexpr (I + 1 < kInputs) Decode<I + 1>(tensors);
  }

  WAVEKIT_DEVICE void Park(int byte_offset) const {
    static_for<0, kInputs>{}([&](auto i) {
      inputs_[i].Park(byte_offset);
      byte_offset += static_cast<int>(sizeof(inputs_[i])) * get_block_size();
    });
  }

  WAVEKIT_DEVICE void Unpark(int byte_offset, const Strand<kInputs + 1>& strand) {
    static_for<0, kInputs>{}([&](auto i) {
      inputs_(i).Unpark(byte_offset);
      byte_offset += static_cast<int>(sizeof(inputs_[i])) * get_block_size();
    });
    strand_ = strand;
  }

  WAVEKIT_DEVICE void Raise(const Op& op, Statistics& bases) {
    for_each_slot<Slots>(strand_.count, [&](int slot) {
      if constexpr (Across == 1) {
        op.Raise(bases[0], inputs_[Number<0>{}][slot]);
      } else {
        const Reals values = type_convert<Real>(inputs_[Number<0>{}][slot]);
        WAVEKIT_UNROLL
        for (int i = 0; i < Across; ++i) op.Raise(bases[i], Vector<Real, 1>{values[i]});
      }
    });
    Forget();
  }

  // `bases` have been raised, and have no terms.
  WAVEKIT_DEVICE void Add(const Op& op, const Statistics& bases, Statistics& totals) {
    // A long chain of additions would lose accuracy.
    constexpr int kRun = Slots > 16 && Across == 1 ? 8 : Slots;
    static_for<0, Slots, kRun>{}([&]<index_t First>(Number<First>) {
      Statistics runs = kRun == Slots ? totals : bases;
      for_each_slot<First + kRun, First>(strand_.count, [&](int slot) {
        const Array<Reals, kInputs> values = Widen(slot);
        WAVEKIT_UNROLL
        for (int row = 0; row < Across; ++row) {
          const auto term = [&](int i) { return op.Term(bases[row], Element(values, row + i)); };
          op.Add(runs[row], pairwise_sum<Along>(term, adder(op)));
        }
      });
      if constexpr (kRun == Slots) {
        totals = runs;
      } else {
        op.Add(totals[0], runs[0]);
      }
    });
    Forget();
  }

  // Tests beta once, since even a skipped test for each vector takes issue slots.
  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors, const Factors& factors,
                          [[maybe_unused]] unsigned mask = kAllRows) const {
    const bool blends = !Op::kHasMark && tensors.sink.Blends();
    if constexpr (!Tensors::Output::kIsDirect) {
      if (blends || !MapAlongLine(op, tensors.Unblended(), factors))
        MapSlowly(op, tensors.sink, factors);
    } else if (blends) {
      MapDirectly(op, tensors.sink, factors, mask);
    } else {
      MapDirectly(op, tensors.Unblended(), factors, mask);
    }
  }

 private:
  WAVEKIT_DEVICE static Reals Results(const Op& op, const Factors& factors,
                                      const Array<Reals, kInputs>& values) {
    Reals results{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kWidth; ++i) results(i) = op.Map(factors[i % Across], Element(values, i));
    return results;
  }

  template <Sink S>
  WAVEKIT_DEVICE void MapDirectly(const Op& op, const S& sink, const Factors& factors,
                                  unsigned mask) const {
    Cursor<S> cursor{sink, strand_.address[kInputs]};
    for_each_slot<Slots>(strand_.count, [&](int slot) {
      const Reals results = Results(op, factors, Widen(slot));
      if (mask == kAllRows) {
        store(cursor.access, cursor.address, results);
      } else {
        WAVEKIT_UNROLL
        for (int i = 0; i < Across; ++i) {
          if ((mask >> i & 1) != 0) store_one(cursor.access, cursor.address + i, results[i]);
        }
      }
      cursor.Advance(strand_.step[kInputs]);
    });
  }

  // Usually one index serves the whole strand. If it doesn't, this does nothing and says so.
  template <Sink S>
  WAVEKIT_DEVICE bool MapAlongLine(const Op& op, const S& sink, const Factors& factors) const {
    if constexpr (S::kIsTransformed) {
      if (strand_.count == 0) return true;
      const long_index_t address = strand_.address[kInputs];
      const long_index_t step = strand_.step[kInputs];
      const auto line = sink.Order().template LineAt<kWidth, InRun>(address, step, strand_.count);
      const auto vectors = sink.template Find<kWidth, InRun>(address, step, strand_.count);
      if (!line.exists || !vectors.exist) return false;
      Cursor cursor{DirectMemory{sink.Data()}, vectors.first};
      for_each_slot<Slots>(strand_.count, [&](int slot) {
        cursor.access.Write(0, sink.Encode(Results(op, factors, Widen(slot)), line[slot]));
        cursor.Advance(vectors.step);
      });
    }
    return S::kIsTransformed;
  }

  // The code for any index is long, so the slots share one copy of it.
  template <Sink S>
  WAVEKIT_DEVICE void MapSlowly(const Op& op, const S& sink, const Factors& factors) const {
    WAVEKIT_NO_UNROLL
    for (int slot = 0; slot < strand_.count; ++slot) {
      Array<Reals, kInputs> values{};
      static_for<0, kInputs>{}(
          [&](auto i) { values[i] = type_convert<Real>(inputs_[i].Pick(slot)); });
      store(sink, strand_.address[kInputs] + slot * strand_.step[kInputs],
            Results(op, factors, values));
    }
  }

  WAVEKIT_DEVICE Array<Reals, kInputs> Widen(int slot) const {
    Array<Reals, kInputs> values{};
    static_for<0, kInputs>{}([&](auto i) { values[i] = type_convert<Real>(inputs_[i][slot]); });
    return values;
  }

  WAVEKIT_DEVICE static Array<Real, kInputs> Element(const Array<Reals, kInputs>& values, int i) {
    Array<Real, kInputs> inputs{};
    WAVEKIT_UNROLL
    for (int input = 0; input < kInputs; ++input) inputs[input] = values[input][i];
    return inputs;
  }

  WAVEKIT_DEVICE void Forget() {
    static_for<0, kInputs>{}([&](auto i) { inputs_(i).Forget(); });
  }

  Strand<kInputs + 1> strand_{};
  Tensors::template PerSource<Held> inputs_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
