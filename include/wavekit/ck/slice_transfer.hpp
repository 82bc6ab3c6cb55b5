// Composable Kernel's copies of one thread's slice of a tensor, between memory and registers.
//
// A window of SliceLengths lies on a descriptor of the memory. A copy walks it in DimAccessOrder,
// slowest dimension first, taking a vector at a time along one dimension. A vector is one access if
// its elements are valid, consecutive and aligned, and is otherwise moved an element at a time.
//
// Run never moves the window, so the parameters about resetting a coordinate have no effect. The
// parameter for the stride within a vector is ignored too, since the descriptor gives that stride.
#pragma once

#include <type_traits>

#include "wavekit/ck/vocabulary.hpp"
#include "wavekit/collective/index_run.hpp"

namespace ck::inline WAVEKIT_ABI {

namespace detail {

// What the two directions share.
template <class MemoryDesc, class Lengths, class Order, index_t VectorDim, index_t VectorSize>
class SliceWindow {
  using Desc = std::remove_cvref_t<MemoryDesc>;
  static constexpr index_t kRank = Lengths::kSize;
  static_assert(Desc::GetNumOfDimension() == kRank,
                "The slice needs a length for each of the descriptor's dimensions.");
  static_assert(
      Lengths::At(Number<VectorDim>{}) % VectorSize == 0,
      "The slice's length along the vector's dimension must be a multiple of the vector's size.");

  using Zeros = uniform_sequence_gen<kRank, 0>::type;
  using Ones = uniform_sequence_gen<kRank, 1>::type;
  using VectorLengths = decltype(Ones::Modify(Number<VectorDim>{}, Number<VectorSize>{}));
  using VectorCounts = decltype(Lengths{} / VectorLengths{});
  using Index = Array<typename Desc::Index, kRank>;

 public:
  static constexpr index_t kVectors =
      reduce_on_sequence(VectorCounts{}, math::multiplies{}, Number<1>{});

  template <class Origin>
  WAVEKIT_HOST_DEVICE constexpr explicit SliceWindow(const Origin& origin) {
    static_assert(Origin::Size() == kRank, "The origin needs one value for each dimension.");
    origin_ = to_multi_index(origin);
  }

  template <class Step>
  WAVEKIT_HOST_DEVICE constexpr void Move(const Step& step) {
    origin_ += step;
  }

  // Calls `visit(number, first)` for each vector, with the Sequence of its first element in the
  // slice.
  template <class Visit>
  WAVEKIT_DEVICE static void ForEachVector(const Visit& visit) {
    static_ford<VectorCounts, std::remove_cv_t<Order>>{}([&](auto vector) {
      using Numbering = decltype(make_naive_tensor_descriptor_packed(VectorCounts{}));
      visit(Number<Numbering::CalculateOffset(decltype(vector){})>{}, vector * VectorLengths{});
    });
  }

  template <class First>
  WAVEKIT_DEVICE auto InMemory(const Desc& desc, First first) const {
    return wavekit::detail::IndexRun<VectorSize, VectorDim, Desc, Index>{desc, origin_ + first};
  }

  // Calls `visit(lane, offset)` with the constant offset in registers of each lane that has one.
  template <class RegisterDesc, class Origin, class First, class Visit>
  WAVEKIT_DEVICE static void ForEachRegister(Origin, First, const Visit& visit) {
    static_assert(wavekit::KnownAtCompileTime<Origin>,
                  "The origin in registers is a Sequence, or a Tuple of Numbers.");
    static_for<0, VectorSize>{}([&](auto lane) {
      using Step = decltype(First{} + Zeros::Modify(Number<VectorDim>{}, lane));
      using Registers = std::remove_cvref_t<RegisterDesc>;
      constexpr auto kIndex = to_multi_index(Origin{}) + Step{};
      using Unpadded = decltype(make_naive_tensor_descriptor_packed(Registers{}.GetLengths()));
      static_assert(Unpadded::IsValidIndex(kIndex),
                    "The slice reaches outside the descriptor of the registers.");
      constexpr index_t kOffset = wavekit::detail::StaticLayout<Registers>::Locate(kIndex);
      if constexpr (kOffset != wavekit::detail::kInvalidOffset) visit(lane, Number<kOffset>{});
    });
  }

 private:
  Index origin_{};
};

}  // namespace detail

// From a DynamicBuffer to a static one, converting as type_convert does. An invalid element reads
// as the buffer's invalid value, or as NaN.
template <class SrcData, class DstData, class SrcDesc, class DstDesc, class SliceLengths,
          class DimAccessOrder, index_t SrcVectorDim, index_t SrcScalarPerVector,
          index_t SrcScalarStrideInVector, bool SrcResetCoordinateAfterRun,
          bool InvalidElementAsNaN = false>
class ThreadwiseTensorSliceTransfer_v2 {
  static_assert(!InvalidElementAsNaN || !std::is_integral_v<DstData>, "An integer can't be NaN.");
  using Window = detail::SliceWindow<SrcDesc, std::remove_cv_t<SliceLengths>, DimAccessOrder,
                                     SrcVectorDim, SrcScalarPerVector>;
  using Element = std::remove_cv_t<SrcData>;
  using Elements = Vector<Element, SrcScalarPerVector>;

 public:
  template <wavekit::Container Origin>
  WAVEKIT_HOST_DEVICE constexpr ThreadwiseTensorSliceTransfer_v2(SrcDesc /*desc*/, Origin origin)
      : window_(origin) {}

  template <wavekit::Container Origin>
  WAVEKIT_DEVICE void SetSrcSliceOrigin(SrcDesc /*desc*/, Origin origin) {
    window_ = Window{origin};
  }

  template <wavekit::Container Step>
  WAVEKIT_DEVICE void MoveSrcSliceWindow(SrcDesc /*desc*/, Step step) {
    window_.Move(step);
  }

  template <class SrcBuffer, class DstOrigin, class DstBuffer>
  WAVEKIT_DEVICE void Run(SrcDesc src_desc, const SrcBuffer& src, DstDesc /*dst_desc*/,
                          DstOrigin dst_origin, DstBuffer& dst) const {
    // All loads are issued before the first conversion, so that they are in flight together.
    StaticBuffer<AddressSpaceEnum::Vgpr, Elements, Window::kVectors> loaded;
    Window::ForEachVector([&](auto number, auto first) {
      loaded(number) = Load(window_.InMemory(src_desc, first), src);
    });
    Window::ForEachVector([&](auto number, auto first) {
      Window::template ForEachRegister<DstDesc>(dst_origin, first, [&](auto lane, auto offset) {
        auto value = type_convert<DstData>(loaded[number][lane]);
        if (InvalidElementAsNaN && !window_.InMemory(src_desc, first).Has(lane))
          value = type_convert<DstData>(NumericLimits<float>::QuietNaN());
        dst(offset) = value;
      });
    });
  }

 private:
  template <class Indices, class SrcBuffer>
  WAVEKIT_DEVICE static Elements Load(const Indices& run, const SrcBuffer& src) {
    if (run.IsAllOrNothing()) return src.template Get<Elements>(run.OffsetOf(0), run.Has(0));
    Elements elements{};
    WAVEKIT_UNROLL
    for (index_t lane = 0; lane < SrcScalarPerVector; ++lane) {
      elements.Set(lane, src.template Get<Element>(run.OffsetOf(lane), run.Has(lane)));
    }
    return elements;
  }

  Window window_;
};

// From a static buffer to a DynamicBuffer, through `op(y, x)`. An invalid element isn't written.
template <class SrcData, class DstData, class SrcDesc, class DstDesc, class ElementwiseOperation,
          class SliceLengths, class DimAccessOrder, index_t DstVectorDim,
          index_t DstScalarPerVector, InMemoryDataOperationEnum DstInMemOp,
          index_t DstScalarStrideInVector, bool DstResetCoordinateAfterRun>
class ThreadwiseTensorSliceTransfer_v1r3 {
  using Window = detail::SliceWindow<DstDesc, std::remove_cv_t<SliceLengths>, DimAccessOrder,
                                     DstVectorDim, DstScalarPerVector>;
  using Elements = Vector<DstData, DstScalarPerVector>;

 public:
  template <wavekit::Container Origin>
  WAVEKIT_HOST_DEVICE constexpr ThreadwiseTensorSliceTransfer_v1r3(DstDesc /*desc*/, Origin origin,
                                                                   ElementwiseOperation op)
      : window_(origin), op_(op) {}

  template <wavekit::Container Origin>
  WAVEKIT_DEVICE void SetDstSliceOrigin(DstDesc /*desc*/, Origin origin) {
    window_ = Window{origin};
  }

  template <wavekit::Container Step>
  WAVEKIT_DEVICE void MoveDstSliceWindow(DstDesc /*desc*/, Step step) {
    window_.Move(step);
  }

  template <class SrcOrigin, class SrcBuffer, class DstBuffer>
  WAVEKIT_DEVICE void Run(SrcDesc /*src_desc*/, SrcOrigin src_origin, const SrcBuffer& src,
                          DstDesc dst_desc, const DstBuffer& dst) const {
    Window::ForEachVector([&](auto /*number*/, auto first) {
      Elements elements{};
      Window::template ForEachRegister<SrcDesc>(src_origin, first, [&](auto lane, auto offset) {
        elements.Set(lane, Apply(src[offset]));
      });
      Store(window_.InMemory(dst_desc, first), elements, dst);
    });
  }

 private:
  // An operation that takes only one type works in the source's, and its result is then converted.
  WAVEKIT_DEVICE DstData Apply(const SrcData& x) const {
    std::conditional_t<std::is_invocable_v<const ElementwiseOperation&, DstData&, const SrcData&>,
                       DstData, std::remove_cv_t<SrcData>>
        y{};
    op_(y, x);
    return type_convert<DstData>(y);
  }

  template <class Indices, class DstBuffer>
  WAVEKIT_DEVICE static void Store(const Indices& run, Elements elements, const DstBuffer& dst) {
    if (run.IsAllOrNothing())
      return dst.template Update<DstInMemOp>(run.OffsetOf(0), run.Has(0), elements);
    WAVEKIT_UNROLL
    for (index_t lane = 0; lane < DstScalarPerVector; ++lane) {
      dst.template Update<DstInMemOp>(run.OffsetOf(lane), run.Has(lane), elements[lane]);
    }
  }

  Window window_;
  ElementwiseOperation op_;
};

}  // namespace ck::inline WAVEKIT_ABI
