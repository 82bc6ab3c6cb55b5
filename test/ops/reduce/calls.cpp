// A covering set: each reducer, and each size of element.
#include "ops/reduce/call_definition.hpp"

namespace wavekit_test {

#define INSTANTIATE(op, X, Y) \
  template void call_reduce<Op::op, X, Y>(wk::Context&, const ReduceArguments<X, Y>&)

INSTANTIATE(ADD, float, float);
INSTANTIATE(AVG, float, float);
INSTANTIATE(MUL, float, float);
INSTANTIATE(NORM2, float, float);
INSTANTIATE(MIN, float, float);
INSTANTIATE(MAX, float, float);
INSTANTIATE(AMAX, float, float);

INSTANTIATE(ADD, wk::half_t, wk::half_t);
INSTANTIATE(AVG, wk::half_t, wk::half_t);
INSTANTIATE(MIN, wk::half_t, wk::half_t);
INSTANTIATE(MAX, wk::half_t, wk::half_t);
INSTANTIATE(AMAX, wk::half_t, wk::half_t);
INSTANTIATE(NORM1, wk::bhalf_t, float);

INSTANTIATE(ADD, double, double);
INSTANTIATE(AVG, double, double);
INSTANTIATE(NORM2, double, double);

INSTANTIATE(MIN, std::int8_t, std::int8_t);
INSTANTIATE(MAX, std::int8_t, std::int8_t);
INSTANTIATE(ADD, std::int32_t, std::int64_t);
INSTANTIATE(AVG, std::int32_t, std::int64_t);
INSTANTIATE(AVG, std::int64_t, std::int64_t);

}  // namespace wavekit_test
