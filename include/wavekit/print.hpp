// Descriptors, static tensors and plans as text. No other header includes this one.
#pragma once

#include "wavekit/core/push_macros.hpp"

#include <cstdint>
#include <cstdio>
#include <string>
#include <type_traits>

#include "wavekit/runtime/call_plan.hpp"
#include "wavekit/tensor/layout.hpp"
#include "wavekit/tensor/plain_strides.hpp"
#include "wavekit/vocabulary.hpp"

namespace wavekit::inline WAVEKIT_ABI {
namespace detail {

struct Printer {
  template <class T>
  WAVEKIT_HOST_DEVICE void Put(const char* format, T value) {
    printf(format, value);
  }
};

struct TextBuilder {
  WAVEKIT_CALLS_ANY_FUNCTION
  template <class T>
  WAVEKIT_HOST_DEVICE void Put(const char* format, T value) {
    char part[64];
    std::snprintf(part, sizeof(part), format, value);
    *text += part;
  }

  std::string* text;
};

template <class Out, class T>
WAVEKIT_HOST_DEVICE void write_value(Out& out, const T& value) {
  if constexpr (std::is_pointer_v<std::decay_t<T>>) {
    out.Put("%s", static_cast<const char*>(value));
  } else if constexpr (std::is_unsigned_v<T>) {
    out.Put("%llu", static_cast<unsigned long long>(value));
  } else if constexpr (Integer<T>) {
    out.Put("%lld", static_cast<long long>(value));
  } else if constexpr (FloatingElement<T>) {
    out.Put("%g", type_convert<double>(value));
  } else {
    for (int lane = 0; lane < T::kSize; ++lane) {
      write_value(out, lane == 0 ? "(" : ", ");
      write_value(out, value[lane]);
    }
    write_value(out, ")");
  }
}

template <class Out, class... Parts>
WAVEKIT_HOST_DEVICE void write_parts(Out& out, const Parts&... parts) {
  (write_value(out, parts), ...);
}

template <class Out, class Values>
WAVEKIT_HOST_DEVICE void write_list(Out& out, const char* label, const Values& values, int count) {
  write_parts(out, label, " {");
  for (int i = 0; i < count; ++i) write_parts(out, i > 0 ? ", " : "", values[i]);
  write_parts(out, "}");
}

// `write_element(index)` for every index, in nested braces. A long axis is cut short.
template <int Axis = 0, class Out, int Rank, class WriteElement>
WAVEKIT_HOST_DEVICE void write_nested(Out& out, const LongMultiIndex<Rank>& lengths,
                                      long_index_t most, const WriteElement& write_element,
                                      LongMultiIndex<Rank> index = {}) {
  if constexpr (Axis == Rank) {
    write_element(index);
  } else {
    write_parts(out, "{");
    for (; index[Axis] < math::min(lengths[Axis], most); ++index[Axis]) {
      write_parts(out, index[Axis] > 0 ? ", " : "");
      write_nested<Axis + 1>(out, lengths, most, write_element, index);
    }
    write_parts(out, lengths[Axis] > most ? ", ...}" : "}");
  }
}

template <class Out, int Rank>
WAVEKIT_HOST_DEVICE void write_object(Out& out, const StridedLayout<Rank>& layout) {
  write_list(out, "lengths", layout.lengths, layout.rank);
  write_list(out, ", strides", layout.strides, layout.rank);
}

// Strides if they tell all, and otherwise the first offsets, with _ for padding.
template <class Out, Descriptor Desc>
WAVEKIT_HOST_DEVICE void write_object(Out& out, const Desc& desc) {
  constexpr int kRank = Desc::GetNumOfDimension();
  if constexpr (Desc::IsStrided()) {
    write_object(out, to_strided_layout(desc));
    const long_index_t first = desc.CalculateOffset(LongMultiIndex<kRank>{});
    if (first != 0) write_parts(out, ", first offset ", first);
  } else {
    const LongMultiIndex<kRank> lengths = to_multi_index(desc.GetLengths());
    write_list(out, "lengths", lengths, kRank);
    write_parts(out, ", offsets ");
    write_nested(out, lengths, 16, [&](const LongMultiIndex<kRank>& index) {
      if (!desc.IsValidIndex(index)) return write_parts(out, "_");
      write_parts(out, desc.CalculateOffset(index));
    });
  }
  write_parts(out, ", space ", desc.GetElementSpaceSize());
}

template <class Out, class Buffer, class Desc, bool InvalidIsZero>
WAVEKIT_HOST_DEVICE void write_object(Out& out,
                                      const StaticTensorBase<Buffer, Desc, InvalidIsZero>& tensor) {
  constexpr int kRank = Desc::GetNumOfDimension();
  const LongMultiIndex<kRank> lengths = to_multi_index(Desc{}.GetLengths());
  write_nested(out, lengths, INT64_MAX, [&](const LongMultiIndex<kRank>& index) {
    if (!Desc{}.IsValidIndex(index)) return write_parts(out, "_");
    write_parts(out, tensor.GetBuffer()[static_cast<index_t>(Desc{}.CalculateOffset(index))]);
  });
}

}  // namespace detail

template <class T>
concept Printable =
    requires(detail::Printer& out, const T& object) { detail::write_object(out, object); };

// A descriptor, a StridedLayout, a static tensor or a thread's part of a tile, on one line.
template <Printable T>
std::string to_string(const T& object) {
  std::string text;
  detail::TextBuilder out{&text};
  detail::write_object(out, object);
  return text;
}

// The same to the standard output, from the host or from one thread of a kernel.
template <Printable T>
WAVEKIT_HOST_DEVICE void print(const T& object) {
  detail::Printer out;
  detail::write_object(out, object);
  detail::write_parts(out, "\n");
}

// A line for each launch, and one for the scratch memory.
inline std::string to_string(const CallPlan& plan) {
  std::string text;
  for (const PlannedLaunch& launch : plan.launches) {
    text += detail::join_text(launch.kernel, ": grid ", launch.grid, ", block ", launch.block,
                              ", cluster ", launch.cluster, ", shared ", launch.shared_bytes,
                              " bytes\n");
  }
  return detail::join_text(text, "scratch ", plan.scratch_bytes, " bytes");
}

inline void print(const CallPlan& plan) { std::puts(to_string(plan).c_str()); }

}  // namespace wavekit::inline WAVEKIT_ABI

#include "wavekit/core/pop_macros.hpp"
