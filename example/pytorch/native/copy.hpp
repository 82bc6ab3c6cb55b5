#pragma once

#include "boundary.hpp"

namespace binding {

// Copies between two layouts of one shape and type.
void copy(wk::Context& ctx, const In& x, const Out& y);

}  // namespace binding
