// A covering set of types. softmax_full_test.cpp has the others.
#include "ops/softmax/checks.hpp"

namespace wavekit_test {

template struct Forward<float>;
template struct Forward<wk::bhalf_t>;
template struct Forward<double>;
template struct Forward<wk::f8_t, wk::half_t>;
template struct Backward<float>;
template struct CrossEntropy<float>;

}  // namespace wavekit_test
