// With the other folders' instantiations, these give every operation at least one type.
#include "stress/call_definitions.hpp"

namespace wavekit_test::stress {

using wk::bhalf_t;
using wk::half_t;

template struct ReduceGradientOf<half_t>;
template struct TopkGradientsOf<half_t, std::int64_t>;
template void call_move(wk::Context&, const CopyArguments<std::uint8_t, std::uint8_t>&);
template void call_cast(wk::Context&, const CopyArguments<float, wk::f8_t>&);
template void call_cast(wk::Context&, const CopyArguments<bhalf_t, half_t>&);
template void call_copy_backward(wk::Context&, const CopyArguments<half_t, bhalf_t>&);

}  // namespace wavekit_test::stress
