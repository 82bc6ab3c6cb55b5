// A block's part of every input and output in shared memory. An element has the same index in all.
#pragma once

#include <type_traits>

#include "wavekit/collective/optimization_barrier.hpp"
#include "wavekit/engine/resident/analysis.hpp"
#include "wavekit/engine/resident/traits.hpp"
#include "wavekit/platform/shared_address.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::resident {

// Results are encoded before they are staged, or `Early`, where that takes less room or runs a
// transform. Those that are to be blended can't be, nor those whose sink needs their address.
template <class Op, class Tensors>
class StagedTensors {
  static constexpr int kCount = Tensors::kCount;
  using Calls = RowCalls<Op, Tensors>;
  using Element = Calls::Element;
  using Outputs = Tensors::Outputs;
  template <index_t I>
  using Access = Tensors::template Access<I>;
  template <index_t I>
  using Value = Tensors::template Value<I>;

  template <index_t I>
  static constexpr bool kEncodesEarly =
      Access<I>::kIsDirect &&
      (Access<I>::kIsTransformed || sizeof(typename Access<I>::stored_type) < sizeof(Value<I>));

  template <bool Early, index_t I>
  using Result =
      std::conditional_t<Early && kEncodesEarly<I>, typename Access<I>::stored_type, Value<I>>;

  template <index_t... Is>
  static std::bool_constant<(kEncodesEarly<Is> || ...)> AnyEncodesEarly(Sequence<Is...>);

 public:
  using Places = Array<int, kCount>;  // in bytes
  static constexpr bool kUsuallyEarly = decltype(AnyEncodesEarly(Outputs{}))::value;

  // The shared memory for one element of an output: none where it can replace the first input.
  template <index_t I>
  static constexpr int ResultBytes(bool blends, const Analysis& analysis) {
    using First = Access<Tensors::kFirstInput>;
    const bool lines_up = I == Outputs::At(0) && analysis.same_alignment &&
                          kVectorWidth<First> == kTraitsOf<Op, Tensors>.width &&
                          kVectorWidth<Access<I>> == kVectorWidth<First>;
    const auto bytes_as = [&]<class T>(std::type_identity<T>) {
      return lines_up && std::is_same_v<T, staging_t<First>> ? 0 : static_cast<int>(sizeof(T));
    };
    return blends ? bytes_as(std::type_identity<Result<false, I>>{})
                  : bytes_as(std::type_identity<Result<true, I>>{});
  }

  static constexpr int ElementBytes(bool blends, const Analysis& analysis) {
    int bytes = kTraitsOf<Op, Tensors>.staged_input_bytes;
    for_each_tensor<Outputs>(
        [&]<index_t I>(Number<I>) { bytes += ResultBytes<I>(blends, analysis); });
    return bytes;
  }

  // Makes room for `length` elements of each tensor, and returns the bytes that all take.
  static constexpr int Place(bool blends, const Analysis& analysis, int length, Places& places) {
    int bytes = 0;
    for_each_tensor<typename Tensors::InputsAndOutputs>([&]<index_t I>(Number<I>) {
      int element_bytes = 0;
      if constexpr (Source<Access<I>>) {
        element_bytes = sizeof(staging_t<Access<I>>);
      } else {
        element_bytes = ResultBytes<I>(blends, analysis);
      }
      places[I] = element_bytes > 0 ? bytes : 0;
      bytes += static_cast<int>(staging_bytes(length, kVectorWidth<Access<I>>, element_bytes));
    });
    return bytes;
  }

  WAVEKIT_DEVICE StagedTensors(const Tensors& tensors, const Places& places,
                               const Offsets<kCount>& origin)
      : tensors_(tensors), places_(places), origin_(origin) {
    for_each_tensor<typename Tensors::Inputs>(
        [&]<index_t I>(Number<I>) { FindStart<staging_t<Access<I>>, I>(); });
  }

  // The whole block calls it together. `for_each_range(move)` calls `move(offset, at, lanes)` for
  // ranges of `length` elements, and `may_over_read(input, tensor)` is as for stage_range.
  template <class ForEachRange, class MayOverRead>
  WAVEKIT_DEVICE void Load(int length, const ForEachRange& for_each_range,
                           const MayOverRead& may_over_read) const {
    Stage<StagingStep::kStart>(length, for_each_range, may_over_read);
    platform::wait_for_copies();
    Stage<StagingStep::kFinish>(length, for_each_range, may_over_read);
    block_sync_lds();
  }

  // Comes before Write and Store.
  template <bool Early>
  WAVEKIT_DEVICE void PlaceResults() {
    for_each_tensor<Outputs>([&]<index_t I>(Number<I>) { FindStart<Result<Early, I>, I>(); });
  }

  // Sets the inputs of the elements at some distances from `at`.
  template <index_t Count>
  WAVEKIT_DEVICE void Read(int at, const Array<int, Count>& distances,
                           Array<Element, Count>& batch) const {
    for_each_tensor<typename Tensors::Inputs>([&]<index_t I>(Number<I> tensor) {
      const auto* const first = At<staging_t<Access<I>>>(I, at);
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) {
        const auto staged =
            Vector<staging_t<Access<I>>, 1>::Filled(element_at(first + distances[i]));
        batch[i](tensor) = type_convert<Value<I>>(decode_staged(tensors_[tensor], staged)[0]);
      }
    });
  }

  template <bool Early, index_t Count>
  WAVEKIT_DEVICE void Write(int at, const Array<int, Count>& distances,
                            const Array<Element, Count>& batch, int count) const {
    for_each_tensor<Outputs>([&]<index_t I>(Number<I> tensor) {
      auto* const first = At<Result<Early, I>>(I, at);
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i >= count) continue;
        if constexpr (Early && kEncodesEarly<I>) {
          first[distances[i]] = tensors_.template SinkAt<false>(tensor).Encode(
              Vector<Value<I>, 1>{batch[i][tensor]}, long_index_t{0})[0];
        } else {
          first[distances[i]] = batch[i][tensor];
        }
      }
    });
  }

  // The caller passes a barrier between Write and this.
  template <bool Early>
  WAVEKIT_DEVICE void Store(long_index_t offset, int at, int length, CopyLanes lanes) const {
    for_each_tensor<Outputs>([&]<index_t I>(Number<I> tensor) {
      const auto* const results = At<Result<Early, I>>(I, at);
      if constexpr (Early && kEncodesEarly<I>) {
        stage_out(make_direct_sink(tensors_[tensor].Data()), origin_[I] + offset, length, results,
                  lanes);
      } else {
        stage_out(tensors_[tensor], origin_[I] + offset, length, results, lanes);
      }
    });
  }

 private:
  // Hiding the sum leaves the compiler one instruction for each distance from there.
  template <class T>
  WAVEKIT_DEVICE T* At(int tensor, int at) const {
    return &platform::shared_at<T>(
        optimization_barrier(starts_[tensor] + at * static_cast<int>(sizeof(T))));
  }

  template <class T, index_t I>
  WAVEKIT_DEVICE void FindStart() {
    const int skipped =
        staging_offset(tensors_[Number<I>{}], origin_[I]) * static_cast<int>(sizeof(T));
    starts_[I] = optimization_barrier(platform::first_shared_address() + places_[I] + skipped);
  }

  template <StagingStep Step, class ForEachRange, class MayOverRead>
  WAVEKIT_DEVICE void Stage(int length, const ForEachRange& for_each_range,
                            const MayOverRead& may_over_read) const {
    static_for<0, Tensors::Inputs::Size()>{}([&]<index_t Input>(Number<Input>) {
      constexpr index_t kTensor = Tensors::Inputs::At(Input);
      if (Step == StagingStep::kFinish && !kFinishesStaging<Access<kTensor>>) return;
      const bool over_read = may_over_read(Input, kTensor);
      for_each_range([&](long_index_t offset, int at, CopyLanes lanes) {
        stage_range<Step>(tensors_[Number<kTensor>{}], origin_[kTensor] + offset, length,
                          At<staging_t<Access<kTensor>>>(kTensor, at), lanes, over_read);
      });
    });
  }

  const Tensors& tensors_;
  const Places& places_;
  Offsets<kCount> origin_;
  Array<int, kCount> starts_{};  // as addresses in shared memory
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::resident
