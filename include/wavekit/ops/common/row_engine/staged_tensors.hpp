// A block's part of every tensor in shared memory, where an element has one place in all of them.
#pragma once

#include <type_traits>

#include "wavekit/collective/staging.hpp"
#include "wavekit/ops/common/row_engine/geometry.hpp"
#include "wavekit/ops/common/row_engine/operation.hpp"
#include "wavekit/ops/common/row_engine/strand.hpp"
#include "wavekit/platform/shared_address.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail::row_engine {

template <Operation Op, class Tensors>
class StagedTensors {
  static constexpr int kInputs = Op::kInputs;
  using Real = Op::Real;
  using Output = Tensors::Output;
  using First = Tensors::First;

 public:
  using Inputs = Array<Real, kInputs>;
  using Places = Array<int, kInputs + 1>;  // in bytes

  // Results that are encoded at once take less shared memory. Those to be blended can't be.
  static constexpr bool kCanEncodeEarly =
      Output::kIsDirect &&
      (Output::kIsTransformed || sizeof(typename Output::stored_type) < sizeof(Real));

  template <bool Early>
  using Result = std::conditional_t<Early, typename Output::stored_type, Real>;

  // Calls `visit(early)` with the way that results are staged.
  template <class Visit>
  WAVEKIT_DEVICE void WithEncoding(const Visit& visit) const {
    if constexpr (kCanEncodeEarly) {
      if (Op::kHasMark || !tensors_.sink.Blends()) return visit(std::true_type{});
    }
    visit(std::false_type{});
  }

  // The shared memory that a result needs: none where it can replace the first input.
  static int ResultBytes(const Tensors& tensors, const Geometry& geometry) {
    const bool lines_up = geometry.same_phase && kVectorWidth<First> == Tensors::kWidth &&
                          kVectorWidth<Output> == Tensors::kWidth;
    const auto bytes_as = [&]<class T>(std::type_identity<T>) {
      const bool replaces = lines_up && std::is_same_v<T, staging_t<First>>;
      return replaces || !tensors.writes ? 0 : static_cast<int>(sizeof(T));
    };
    return !tensors.sink.Blends() ? bytes_as(std::type_identity<Result<kCanEncodeEarly>>{})
                                  : bytes_as(std::type_identity<Real>{});
  }

  // Adds room for `length` elements of each tensor to `bytes`.
  static Places Place(const Tensors& tensors, const Geometry& geometry, int length, int& bytes) {
    bytes = math::integer_least_multiple(bytes, kVectorBytes);
    Places places{};
    const auto place = [&](int tensor, int width, int element_bytes) {
      places[tensor] = element_bytes > 0 ? bytes : places[0];
      bytes += static_cast<int>(staging_bytes(length, width, element_bytes));
    };
    static_for<0, kInputs>{}([&](auto i) {
      using S = std::remove_cvref_t<decltype(tensors.sources[i])>;
      place(i, kVectorWidth<S>, sizeof(staging_t<S>));
    });
    place(kInputs, kVectorWidth<Output>, ResultBytes(tensors, geometry));
    return places;
  }

  WAVEKIT_DEVICE StagedTensors(const Tensors& tensors, const Places& places,
                               const Offsets<kTensorCount<Op>>& origin)
      : tensors_(tensors), places_(places), origin_(origin) {
    static_for<0, kInputs>{}([&](auto i) {
      using S = std::remove_cvref_t<decltype(tensors.sources[i])>;
      starts_[i] = Start<staging_t<S>>(tensors.sources[i], i);
    });
  }

  // The whole block calls it together. `for_each_piece(move)` calls `move(offset, at, workers)` for
  // pieces of `length` elements, and `may_overhang(input)` is as for stage_range.
  template <class ForEachPiece, class MayOverhang>
  WAVEKIT_DEVICE void Load(int length, const ForEachPiece& for_each_piece,
                           const MayOverhang& may_overhang) const {
    Stage<StagingStep::kStart>(length, for_each_piece, may_overhang);
    platform::wait_for_copies();
    Stage<StagingStep::kFinish>(length, for_each_piece, may_overhang);
    block_sync_lds();
  }

  // The elements at some distances from `at`.
  template <index_t Count>
  WAVEKIT_DEVICE Array<Inputs, Count> Read(int at, const Array<int, Count>& distances) const {
    Array<Inputs, Count> batch{};
    static_for<0, kInputs>{}([&](auto input) {
      const auto* const first = Input(input, at);
      WAVEKIT_UNROLL
      for (int i = 0; i < Count; ++i) {
        const Vector<std::remove_cvref_t<decltype(*first)>, 1> staged{first[distances[i]]};
        batch[i][input] = type_convert<Real>(decode_staged(tensors_.sources[input], staged)[0]);
      }
    });
    return batch;
  }

  template <bool Early>
  WAVEKIT_DEVICE int ResultsStart() const {
    return Start<Result<Early>>(tensors_.sink, kInputs);
  }

  // Hiding the sum leaves the compiler one instruction for each distance from there.
  template <class T>
  WAVEKIT_DEVICE static T* At(int start, int at) {
    return &platform::shared_at<T>(forgotten(start + at * static_cast<int>(sizeof(T))));
  }

  template <bool Early>
  WAVEKIT_DEVICE Result<Early> Encode(Real result) const {
    if constexpr (Early) {
      return tensors_.Unblended().Encode(Vector<Real, 1>{result}, long_index_t{0})[0];
    } else {
      return result;
    }
  }

  // The caller passes a barrier between writing results and this.
  template <bool Early>
  WAVEKIT_DEVICE void Store(long_index_t offset, int length, const Result<Early>* results,
                            Workers workers) const {
    if constexpr (Early) {
      const DirectSink<Result<Early>> sink{DirectMemory{tensors_.sink.Data()}};
      stage_out(sink, origin_[kInputs] + offset, length, results, workers);
    } else {
      stage_out(tensors_.sink, origin_[kInputs] + offset, length, results, workers);
    }
  }

 private:
  template <class T, class Access>
  WAVEKIT_DEVICE int Start(const Access& access, int tensor) const {
    const int skipped = staging_offset(access, origin_[tensor]) * static_cast<int>(sizeof(T));
    return forgotten(platform::first_shared_address() + places_[tensor] + skipped);
  }

  template <index_t I>
  WAVEKIT_DEVICE auto* Input(Number<I> input, int at) const {
    return At<staging_t<std::remove_cvref_t<decltype(tensors_.sources[input])>>>(starts_[I], at);
  }

  template <StagingStep Step, class ForEachPiece, class MayOverhang>
  WAVEKIT_DEVICE void Stage(int length, const ForEachPiece& for_each_piece,
                            const MayOverhang& may_overhang) const {
    static_for<0, kInputs>{}([&](auto i) {
      const auto& source = tensors_.sources[i];
      if (Step == StagingStep::kFinish && !kFinishesStaging<std::remove_cvref_t<decltype(source)>>)
        return;
      const bool overhang = may_overhang(i);
      for_each_piece([&](long_index_t offset, int at, Workers workers) {
        stage_range<Step>(source, origin_[i] + offset, length, Input(i, at), workers, overhang);
      });
    });
  }

  const Tensors& tensors_;
  const Places& places_;
  Offsets<kTensorCount<Op>> origin_;
  Array<int, kInputs> starts_{};  // of the inputs, as shared addresses
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail::row_engine
