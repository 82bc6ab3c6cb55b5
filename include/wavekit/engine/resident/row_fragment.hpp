// One slice of every input in a thread's registers, and an operation's passes over it.
#pragma once

#include <type_traits>

#include "wavekit/collective/fragment.hpp"
#include "wavekit/engine/row_calls.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// A mask has a bit for each row of a vector across rows.
inline constexpr unsigned kAllRows = ~0U;

// Each vector is Shape.width elements of one row, or one element of each of Across rows. `rows` has
// the per-row inputs of those. Per-column inputs aren't held: each pass loads them from the cache.
template <class Op, class Tensors, SliceShape Shape, int Across>
class RowFragment {
  static constexpr int kWidth = Shape.width;
  static constexpr int kAlong = kWidth / Across;
  using Calls = RowCalls<Op, Tensors>;
  using Element = Calls::Element;
  using Elements = Array<Element, kWidth>;
  using Inputs = Tensors::Inputs;
  using Outputs = Tensors::Outputs;

 public:
  using Slice = ThreadSlice<Tensors::kCount>;
  using Rows = Array<Element, Across>;
  using States = Array<typename Op::State, Across>;
  using Constants = Array<typename Calls::Constants, Across>;

  // Only tensors without transforms have a mask. This and Decode recurse over the inputs, since a
  // lambda for each can be too long for AMD's compiler to inline.
  template <index_t I = 0>
  WAVEKIT_DEVICE void Fetch(const Tensors& tensors, const Slice& slice, unsigned mask = kAllRows) {
    constexpr Number<Inputs::At(I)> kTensor;
    auto& fragment = fragments_(Number<I>{});
    if (mask == kAllRows) {
      fragment.Fetch(tensors[kTensor], slice.address[kTensor], slice.step[kTensor], slice.count);
    } else {
      fragment.LoadSome(tensors[kTensor], slice.address[kTensor], slice.step[kTensor], slice.count,
                        mask);
    }
    if constexpr (I + 1 < Inputs::Size()) Fetch<I + 1>(tensors, slice, mask);
    slice_ = slice;
  }

  template <index_t I = 0>
  WAVEKIT_DEVICE void Decode(const Tensors& tensors) {
    constexpr Number<Inputs::At(I)> kTensor;
    fragments_(Number<I>{})
        .Decode(tensors[kTensor], slice_.address[kTensor], slice_.step[kTensor], slice_.count);
    if constexpr (I + 1 < Inputs::Size()) Decode<I + 1>(tensors);
  }

  WAVEKIT_DEVICE void Spill(int byte_offset) const {
    ForEachInput(*this, [&](const auto& fragment, auto /*tensor*/) {
      fragment.Spill(byte_offset);
      byte_offset += static_cast<int>(sizeof(fragment)) * get_block_size();
    });
  }

  WAVEKIT_DEVICE void Unspill(int byte_offset, const Slice& slice) {
    ForEachInput(*this, [&](auto& fragment, auto /*tensor*/) {
      fragment.Unspill(byte_offset);
      byte_offset += static_cast<int>(sizeof(fragment)) * get_block_size();
    });
    slice_ = slice;
  }

  WAVEKIT_DEVICE void MaxPass(const Op& op, States& states) {
    if constexpr (Calls::HasMaxPass()) {
      for_each_item<Shape>(slice_.count, [&](int item) {
        if constexpr (Across == 1) {
          op.MaxPass(states[0], fragments_[Number<0>{}][item]);
        } else {
          using Value = Tensors::template Value<Tensors::kFirstInput>;
          const auto values = type_convert<Value>(fragments_[Number<0>{}][item]);
          WAVEKIT_UNROLL
          for (int i = 0; i < Across; ++i) op.MaxPass(states[i], Vector<Value, 1>{values[i]});
        }
      });
      KeepPacked();
    }
  }

  // `states` have had the max pass, and no elements unless the slice has few items.
  WAVEKIT_DEVICE void Add(const Op& op, const Tensors& tensors, const Rows& rows, States& states) {
    // A long chain of additions would lose accuracy, so many items are added in runs.
    constexpr int kRun = Shape.items > 16 && Across == 1 ? 8 : Shape.items;
    const States start = states;
    static_for<0, Shape.items, kRun>{}([&]<index_t First>(Number<First>) {
      States run = start;
      for_each_item<Shape, First, math::min(First + kRun, Shape.items)>(
          slice_.count, [&](int item) {
            const Elements elements = ElementsOf(tensors, rows, item);
            if constexpr (Across == 1) {
              Calls::Add(op, run[0], elements);
            } else {
              WAVEKIT_UNROLL
              for (int i = 0; i < Across; ++i)
                Calls::Add(op, run[i], Array<Element, 1>{elements[i]});
            }
          });
      if constexpr (First == 0) {
        states = run;
      } else {
        op.Merge(states[0], run[0]);
      }
    });
    KeepPacked();
  }

  // Tests beta once, since even a skipped test for each vector takes issue slots.
  WAVEKIT_DEVICE void Map(const Op& op, const Tensors& tensors, const Rows& rows,
                          const Constants& constants,
                          [[maybe_unused]] unsigned mask = kAllRows) const {
    const Mapper mapper{op, tensors, rows, constants};
    if constexpr (!AreDirect(Outputs{})) {
      if (tensors.Blends() || !MapAlongLine(mapper)) MapSlowly(mapper);
    } else if (Tensors::kMayBlend && tensors.Blends()) {
      if constexpr (Tensors::kMayBlend) MapDirectly<true>(mapper, mask, Outputs{});
    } else {
      MapDirectly<false>(mapper, mask, Outputs{});
    }
  }

 private:
  struct Mapper {
    WAVEKIT_DEVICE Elements operator()(Elements elements) const {
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) Calls::Map(op, constants[i % Across], elements[i]);
      return elements;
    }

    const Op& op;
    const Tensors& tensors;
    const Rows& rows;
    const Constants& constants;
  };

  template <index_t... Is>
  WAVEKIT_HOST_DEVICE static constexpr bool AreDirect(Sequence<Is...> /*tensors*/) {
    return (Tensors::template Access<Is>::kIsDirect && ...);
  }

  template <class Self, class Visit>
  WAVEKIT_DEVICE static void ForEachInput(Self& self, const Visit& visit) {
    static_for<0, Inputs::Size()>{}(
        [&]<index_t I>(Number<I> i) { visit(self.fragments_.At(i), Number<Inputs::At(I)>{}); });
  }

  // With Unrolled, the item is known at compile time.
  template <bool Unrolled = true>
  WAVEKIT_DEVICE Elements ElementsOf(const Tensors& tensors, const Rows& rows, int item) const {
    Elements elements{};
    WAVEKIT_UNROLL
    for (int i = 0; i < kWidth; ++i) elements[i] = rows[i % Across];
    const auto set = [&]<index_t I, class T, int N>(Number<I> tensor, Vector<T, N> given) {
      const auto values = type_convert<typename Tensors::template Value<I>>(given);
      WAVEKIT_UNROLL
      for (int i = 0; i < kWidth; ++i) elements[i](tensor) = values[i % N];
    };
    ForEachInput(*this, [&](const auto& fragment, auto tensor) {
      if constexpr (Unrolled) {
        set(tensor, fragment[item]);
      } else {
        set(tensor, fragment.Pick(item));
      }
    });
    for_each_tensor<typename Tensors::Columns>([&](auto tensor) {
      set(tensor, load_columns<kAlong>(tensors[tensor], AddressOf(tensor, item)));
    });
    return elements;
  }

  WAVEKIT_DEVICE long_index_t AddressOf(int tensor, int item) const {
    return slice_.address[tensor] + item * slice_.step[tensor];
  }

  template <bool Blend, index_t... Is>
  WAVEKIT_DEVICE void MapDirectly(const Mapper& mapper, unsigned mask,
                                  Sequence<Is...> /*outputs*/) const {
    const auto write = [&](auto& cursor, const auto& results, long_index_t step) {
      if (mask == kAllRows) {
        store(cursor.access, cursor.address, results);
      } else {
        WAVEKIT_UNROLL
        for (int i = 0; i < Across; ++i) {
          if ((mask >> i & 1) != 0) store_one(cursor.access, cursor.address + i, results[i]);
        }
      }
      cursor.Advance(step);
    };
    [&](auto&&... cursors) {
      for_each_item<Shape>(slice_.count, [&](int item) {
        const Elements results = mapper(ElementsOf(mapper.tensors, mapper.rows, item));
        (write(cursors, Calls::template VectorOf<Is>(results), slice_.step[Is]), ...);
      });
    }(Cursor{mapper.tensors.template SinkAt<Blend>(Number<Is>{}), slice_.address[Is]}...);
  }

  // For one output whose transform takes the index. Usually one division finds the indices of the
  // whole slice. If it doesn't, this does nothing and says so.
  WAVEKIT_DEVICE bool MapAlongLine([[maybe_unused]] const Mapper& mapper) const {
    constexpr Number<Outputs::At(0)> kTensor;
    if constexpr (Outputs::Size() == 1 &&
                  Tensors::template Access<Outputs::At(0)>::kIsTransformed) {
      if (slice_.count == 0) return true;
      const auto& sink = mapper.tensors.template SinkAt<false>(kTensor);
      const long_index_t address = slice_.address[kTensor];
      const long_index_t step = slice_.step[kTensor];
      const auto line =
          sink.Order().template LineAt<kWidth, Shape.is_in_run>(address, step, slice_.count);
      const auto vectors = sink.template Find<kWidth, Shape.is_in_run>(address, step, slice_.count);
      if (!line.exists || !vectors.exist) return false;
      Cursor cursor{DirectMemory{sink.Data()}, vectors.first};
      for_each_item<Shape>(slice_.count, [&](int item) {
        const Elements results = mapper(ElementsOf(mapper.tensors, mapper.rows, item));
        cursor.access.Write(
            0, sink.Encode(Calls::template VectorOf<Outputs::At(0)>(results), line[item]));
        cursor.Advance(vectors.step);
      });
      return true;
    } else {
      return false;
    }
  }

  // The code for any index is long, so the items share one copy of it.
  WAVEKIT_DEVICE void MapSlowly(const Mapper& mapper) const {
    WAVEKIT_NO_UNROLL
    for (int item = 0; item < slice_.count; ++item)
      Store(mapper.tensors, mapper(ElementsOf<false>(mapper.tensors, mapper.rows, item)), item,
            Outputs{});
  }

  template <index_t... Is>
  WAVEKIT_DEVICE void Store(const Tensors& tensors, const Elements& results, int item,
                            Sequence<Is...> /*outputs*/) const {
    (store(tensors[Number<Is>{}], AddressOf(Is, item), Calls::template VectorOf<Is>(results)), ...);
  }

  WAVEKIT_DEVICE void KeepPacked() {
    ForEachInput(*this, [](auto& fragment, auto /*tensor*/) { fragment.KeepPacked(); });
  }

  template <index_t... Is>
  static Tuple<Fragment<typename Tensors::template Access<Is>, Shape>...> FragmentsOf(
      Sequence<Is...>);

  Slice slice_{};
  decltype(FragmentsOf(Inputs{})) fragments_;
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
