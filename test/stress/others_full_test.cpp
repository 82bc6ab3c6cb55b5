// The further types that operations.cpp lists for a full build: top-k, gradients and copies.
#include "ops/topk/call_definitions.hpp"
#include "stress/call_definitions.hpp"

namespace wavekit_test {

template struct TopkOf<float, std::int32_t>;
template struct SoftmaxTopkOf<float, std::int32_t>;

namespace stress {

template struct ReduceGradientOf<float>;
template struct TopkGradientsOf<float, std::int32_t>;
template void call_move(wk::Context&, const CopyArguments<std::uint16_t, std::uint16_t>&);
template void call_move(wk::Context&, const CopyArguments<std::uint32_t, std::uint32_t>&);
template void call_move(wk::Context&, const CopyArguments<std::uint64_t, std::uint64_t>&);
template void call_cast(wk::Context&, const CopyArguments<std::uint8_t, wk::half_t>&);
template void call_cast(wk::Context&, const CopyArguments<double, std::int64_t>&);
template void call_copy_backward(wk::Context&, const CopyArguments<wk::bhalf_t, float>&);

}  // namespace stress
}  // namespace wavekit_test
