// The part of a problem that reaches a kernel at run time even when its plan is a constant.
#pragma once

#include "wavekit/core/array.hpp"
#include "wavekit/tensor/address_range.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// These are all that depend on the outermost length.
template <int Inputs>
struct RowExtent {
  long_index_t rows;                  // or for StagedRowsKernel, units
  Array<AddressRange, Inputs> valid;  // of each input
};

}  // namespace wavekit::inline WAVEKIT_ABI::detail
