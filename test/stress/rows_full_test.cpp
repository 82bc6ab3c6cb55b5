// The further types that operations.cpp lists for a full build: softmax and cross-entropy.
#include "ops/softmax/checks.hpp"

namespace wavekit_test {

template struct Backward<wk::bhalf_t>;
template struct CrossEntropy<wk::bhalf_t>;

}  // namespace wavekit_test
