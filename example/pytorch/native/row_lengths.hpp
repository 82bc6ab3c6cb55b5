#pragma once

#include <cstdint>
#include <optional>

#include "boundary.hpp"

namespace binding {

// The library takes a bare pointer, so the tensor's size is checked here.
inline const std::int32_t* checked_row_lengths(const std::optional<In>& lengths, const In& x,
                                               int axis) {
  if (!lengths) return nullptr;
  wk::Layout rows = x.GetLayout();
  rows.lengths[axis] = 1;
  const wk::Layout& given = lengths->GetLayout();
  if (lengths->Type() != wk::DataType::kInt32 || !given.IsPacked() ||
      given.ElementCount() != rows.ElementCount()) {
    throw wk::Error("row_lengths must be contiguous int32, with an entry for each of the " +
                    std::to_string(rows.ElementCount()) + " rows");
  }
  return lengths->As<std::int32_t>().Data();
}

}  // namespace binding
