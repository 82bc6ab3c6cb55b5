// Random shapes, strides, axes, tunings and devices against the reference.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "ops/reduce/check.hpp"

namespace wavekit_test {
namespace {

using enum wk::ReduceTensorOp;

std::int64_t pick(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

bool one_in(int count) { return pick(1, count) == 1; }

ReduceCase any_case() {
  ReduceCase test;
  const std::int64_t rank = pick(1, 5);
  std::int64_t room = 20000;
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t length = pick(1, std::min(room, std::int64_t{2} << pick(0, 12)));
    test.x.lengths.insert(test.x.lengths.begin() + pick(0, axis), length);
    room /= length;
    if (one_in(2)) test.axes.push_back(axis);
  }
  // Mostly packed; otherwise padded, reversed, repeated or out of order.
  std::vector<int> order(rank);
  for (int axis = 0; axis < rank; ++axis) order[axis] = axis;
  if (one_in(5)) std::swap(order[pick(0, rank - 1)], order[pick(0, rank - 1)]);
  test.x.strides.resize(rank);
  for (std::int64_t i = rank - 1, stride = 1; i >= 0; --i) {
    if (one_in(6)) stride += pick(1, 9);
    test.x.strides[order[i]] = one_in(20) ? 0 : one_in(12) ? -stride : stride;
    stride *= test.x.lengths[order[i]];
  }
  test.x.misalignment = static_cast<int>(pick(0, 15));
  test.skips_nan = one_in(3);
  test.with_indices = one_in(2);
  test.tuning = kTunings[pick(0, std::ssize(kTunings) - 1)];
  if (one_in(2)) {
    test.tuning.block_size = 64 << pick(0, 4);
    test.tuning.tile_bytes = static_cast<int>(pick(1024, 1024 << pick(0, 5)));
    test.tuning.strip_bytes = 1 << pick(0, 12);
    test.tuning.long_column_length = 1 << pick(0, 6);
    test.tuning.short_row_bytes = 1 << pick(0, 12);
  }
  return test;
}

template <class X, class Y>
void check_any_case(const Reduce<X, Y>& reduce) {
  wk::Context ctx{nullptr, {.limits = {.multiprocessors = pick(1, 8)}}};
  const ReduceCase test = any_case();
  std::vector<X> values = values_for<X>(reduce.op, test.x, pick(0, 1000));
  for (std::int64_t count = pick(0, 3); count > 0; --count) {
    const double special = *rc::gen::element(kNan, kInf, -kInf, 1e30, 1e-30);
    values[pick(0, std::ssize(values) - 1)] = wk::type_convert<X>(special);
  }
  const auto result = reduces(ctx, reduce, test, values);
  if (!result) RC_FAIL(result.message());
}

RC_GTEST_PROP(ReduceProperty, SumsOfFloats, ()) { check_any_case(kReduce<ADD, float>); }
RC_GTEST_PROP(ReduceProperty, NormsOfDoubles, ()) { check_any_case(kReduce<NORM2, double>); }
RC_GTEST_PROP(ReduceProperty, MinimaOfHalves, ()) { check_any_case(kReduce<MIN, wk::half_t>); }
RC_GTEST_PROP(ReduceProperty, MaximaOfBytes, ()) { check_any_case(kReduce<MAX, std::int8_t>); }

}  // namespace
}  // namespace wavekit_test
