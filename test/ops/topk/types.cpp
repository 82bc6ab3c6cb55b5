// With float, these cover each width of key and of vector.
#include "ops/topk/call_definitions.hpp"
#include "ops/topk/check.hpp"

namespace wavekit_test {

void check_bhalf(wk::Context& ctx, const TopkCase& c) { check_topk<wk::bhalf_t>(ctx, c); }
void check_int8(wk::Context& ctx, const TopkCase& c) { check_topk<std::int8_t>(ctx, c); }
void check_double(wk::Context& ctx, const TopkCase& c) { check_topk<double>(ctx, c); }

template struct TopkOf<wk::bhalf_t, std::int32_t>;
template struct TopkOf<std::int8_t, std::int64_t>;
template struct TopkOf<double, std::int32_t>;
template struct SoftmaxTopkOf<wk::half_t, std::int32_t>;
template struct SoftmaxTopkOf<wk::half_t, std::int64_t>;

}  // namespace wavekit_test
