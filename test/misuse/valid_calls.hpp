// One valid call of each form of each operation.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "misuse/call.hpp"

namespace wavekit_test {

enum Trait : unsigned {
  kAxes = 1 << 0,
  kAxis = 1 << 1,
  kPermutes = 1 << 2,
  kCuts = 1 << 3,
  kJoins = 1 << 4,
  kSelects = 1 << 5,
  kIndices = 1 << 6,  // the last output holds positions
  kInPlace = 1 << 7,  // the last output may be an input of its shape
  kRowLengths = 1 << 8,
  kFiniteScale = 1 << 9,
  kSmoothing = 1 << 10,
  kSharded = 1 << 11,
};

inline const Extents kFull{2, 5};
inline const Extents kKept{2, 3};
inline const Extents kPerRow{2};

inline std::vector<Call> valid_calls() {
  using enum wk::ReduceTensorOp;
  std::vector<Call> calls;
  const auto add = [&](const char* label, const char* operation, unsigned traits,
                       std::vector<Argument> arguments, const std::vector<Argument>& outputs,
                       Call::Invoke invoke) {
    const std::size_t inputs = arguments.size();
    arguments.insert(arguments.end(), outputs.begin(), outputs.end());
    for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i].address = (i + 1) << 40;
    calls.push_back({label, operation, traits, std::move(arguments), inputs, invoke});
    if ((traits & kPermutes) != 0) calls.back().axes = {1, 0};
  };
  add("softmax", "softmax", kAxes | kInPlace, {{"x", kFull}}, {{"y", kFull}},
      [](Call& c) { wk::softmax(*c.ctx, c.View(0), c.View(1), {.axes = c.axes}); });
  add("sharded_softmax", "softmax", kAxes | kInPlace | kSharded, {{"x", kFull}}, {{"y", kFull}},
      [](Call& c) {
        wk::sharded::softmax(*c.ctx, *c.comm, c.View(0), c.offset, c.View(1), {.axes = c.axes});
      });
  add("softmax_backward", "softmax_backward", kAxes | kInPlace, {{"y", kFull}, {"dy", kFull}},
      {{"dx", kFull}}, [](Call& c) {
        wk::softmax_backward(*c.ctx, c.View(0), c.View(1), c.View(2), {.axes = c.axes});
      });
  add("log_softmax", "log_softmax", kAxes | kInPlace, {{"x", kFull}}, {{"y", kFull}},
      [](Call& c) { wk::log_softmax(*c.ctx, c.View(0), c.View(1), {.axes = c.axes}); });
  add("sharded_log_softmax", "log_softmax", kAxes | kInPlace | kSharded, {{"x", kFull}},
      {{"y", kFull}}, [](Call& c) {
        wk::sharded::log_softmax(*c.ctx, *c.comm, c.View(0), c.offset, c.View(1), {.axes = c.axes});
      });
  add("log_softmax_backward", "log_softmax_backward", kAxes | kInPlace,
      {{"y", kFull}, {"dy", kFull}}, {{"dx", kFull}}, [](Call& c) {
        wk::log_softmax_backward(*c.ctx, c.View(0), c.View(1), c.View(2), {.axes = c.axes});
      });
  add("cross_entropy", "cross_entropy", kAxis | kSmoothing,
      {{"logits", kFull}, {"labels", kPerRow}}, {{"loss", kPerRow}}, [](Call& c) {
        wk::cross_entropy(*c.ctx, c.View(0), c.View<int>(1), c.View(2),
                          {.axis = c.axes[0], .label_smoothing = c.real});
      });
  add("sharded_cross_entropy", "cross_entropy", kAxis | kSmoothing | kSharded,
      {{"logits", kFull}, {"labels", kPerRow}}, {{"loss", kPerRow}}, [](Call& c) {
        wk::sharded::cross_entropy(*c.ctx, *c.comm, c.View(0), c.offset, c.View<int>(1), c.View(2),
                                   {.axis = c.axes[0], .label_smoothing = c.real});
      });
  add("cross_entropy_with_dlogits", "cross_entropy", kAxis | kSmoothing | kInPlace,
      {{"logits", kFull}, {"labels", kPerRow}}, {{"loss", kPerRow}, {"dlogits", kFull}},
      [](Call& c) {
        wk::cross_entropy(*c.ctx, c.View(0), c.View<int>(1), c.View(2), c.View(3),
                          {.axis = c.axes[0], .label_smoothing = c.real});
      });
  add("sharded_cross_entropy_with_dlogits", "cross_entropy",
      kAxis | kSmoothing | kInPlace | kSharded, {{"logits", kFull}, {"labels", kPerRow}},
      {{"loss", kPerRow}, {"dlogits", kFull}}, [](Call& c) {
        wk::sharded::cross_entropy(*c.ctx, *c.comm, c.View(0), c.offset, c.View<int>(1), c.View(2),
                                   c.View(3), {.axis = c.axes[0], .label_smoothing = c.real});
      });
  add("sum", "reduce_tensor", kAxes, {{"x", kFull}}, {{"y", kPerRow}},
      [](Call& c) { wk::reduce_tensor<ADD>(*c.ctx, c.View(0), c.View(1), {.axes = c.axes}); });
  add("sharded_sum", "reduce_tensor", kAxes | kSharded, {{"x", kFull}}, {{"y", kPerRow}},
      [](Call& c) {
        wk::sharded::reduce_tensor<ADD>(*c.ctx, *c.comm, c.View(0), c.offset, c.View(1),
                                        {.axes = c.axes});
      });
  add("arg_max", "reduce_tensor", kAxes | kIndices, {{"x", kFull}},
      {{"y", kPerRow}, {"indices", kPerRow}}, [](Call& c) {
        wk::reduce_tensor<MAX>(*c.ctx, c.View(0), c.View(1), c.View<int>(2), {.axes = c.axes});
      });
  add("sharded_arg_max", "reduce_tensor", kAxes | kIndices | kSharded, {{"x", kFull}},
      {{"y", kPerRow}, {"indices", kPerRow}}, [](Call& c) {
        wk::sharded::reduce_tensor<MAX>(*c.ctx, *c.comm, c.View(0), c.offset, c.View(1),
                                        c.View<int>(2), {.axes = c.axes});
      });
  add("own_reduction", "reduce_tensor", kAxes, {{"x", kFull}}, {{"y", kPerRow}}, [](Call& c) {
    wk::reduce_tensor(*c.ctx, c.View(0), c.View(1), wk::reduce::Max{}, {.axes = c.axes});
  });
  add("sharded_own_reduction", "reduce_tensor", kAxes | kSharded, {{"x", kFull}}, {{"y", kPerRow}},
      [](Call& c) {
        wk::sharded::reduce_tensor(*c.ctx, *c.comm, c.View(0), c.offset, c.View(1),
                                   wk::reduce::Max{}, {.axes = c.axes});
      });
  add("reduce_tensor_backward", "reduce_tensor_backward", kAxes,
      {{"x", kFull}, {"y", kPerRow}, {"dy", kPerRow}}, {{"dx", kFull}}, [](Call& c) {
        wk::reduce_tensor_backward<MAX>(*c.ctx, c.View(0), c.View(1), c.View(2), c.View(3),
                                        {.axes = c.axes});
      });
  add("topk", "topk", kAxis | kSelects | kIndices | kRowLengths, {{"x", kFull}},
      {{"values", kKept}, {"indices", kKept}}, [](Call& c) {
        wk::topk(*c.ctx, c.View(0), c.View(1), c.View<int>(2),
                 {.axis = c.axes[0], .row_lengths = c.row_lengths});
      });
  add("sharded_topk", "topk", kAxis | kSelects | kIndices | kRowLengths | kSharded, {{"x", kFull}},
      {{"values", kKept}, {"indices", kKept}}, [](Call& c) {
        wk::sharded::topk(*c.ctx, *c.comm, c.View(0), c.offset, c.View(1), c.View<int>(2),
                          {.axis = c.axes[0], .row_lengths = c.row_lengths});
      });
  add("topk_with_ids", "topk", kAxis | kSelects | kRowLengths, {{"x", kFull}, {"ids", kFull}},
      {{"values", kKept}, {"out_ids", kKept}}, [](Call& c) {
        wk::topk(*c.ctx, c.View(0), c.View<int>(1), c.View(2), c.View<int>(3),
                 {.axis = c.axes[0], .row_lengths = c.row_lengths});
      });
  add("topk_backward", "topk_backward", kAxis | kSelects, {{"dvalues", kKept}, {"indices", kKept}},
      {{"dx", kFull}}, [](Call& c) {
        wk::topk_backward(*c.ctx, c.View(0), c.View<int>(1), c.View(2), {.axis = c.axes[0]});
      });
  add("softmax_topk", "softmax_topk", kAxis | kSelects | kIndices | kRowLengths | kFiniteScale,
      {{"x", kFull}}, {{"values", kKept}, {"indices", kKept}}, [](Call& c) {
        wk::softmax_topk(*c.ctx, c.View(0), c.View(1), c.View<int>(2),
                         {.axis = c.axes[0], .scale = c.real, .row_lengths = c.row_lengths});
      });
  add("softmax_topk_backward", "softmax_topk_backward",
      kAxis | kSelects | kRowLengths | kFiniteScale,
      {{"x", kFull}, {"indices", kKept}, {"dvalues", kKept}}, {{"dx", kFull}}, [](Call& c) {
        wk::softmax_topk_backward(
            *c.ctx, c.View(0), c.View<int>(1), c.View(2), c.View(3),
            {.axis = c.axes[0], .scale = c.real, .row_lengths = c.row_lengths});
      });
  add("transpose", "transpose", kPermutes, {{"x", kFull}}, {{"y", {5, 2}}},
      [](Call& c) { wk::transpose(*c.ctx, c.View(0), c.View(1), c.axes); });
  add("transpose_backward", "transpose_backward", kPermutes, {{"dy", {5, 2}}}, {{"dx", kFull}},
      [](Call& c) { wk::transpose_backward(*c.ctx, c.View(0), c.View(1), c.axes); });
  add("cast", "cast", kInPlace, {{"x", kFull}}, {{"y", kFull}},
      [](Call& c) { wk::cast(*c.ctx, c.View(0), c.View(1)); });
  add("cast_backward", "cast_backward", kInPlace, {{"dy", kFull}}, {{"dx", kFull}},
      [](Call& c) { wk::cast_backward(*c.ctx, c.View(0), c.View(1)); });
  add("split", "split", kAxis | kCuts, {{"x", kFull}}, {{"y[0]", kKept}, {"y[1]", {2, 2}}},
      [](Call& c) { wk::split(*c.ctx, c.View(0), {c.View(1), c.View(2)}, c.axes[0]); });
  add("concat_backward", "concat_backward", kAxis | kCuts, {{"dy", kFull}},
      {{"dx[0]", kKept}, {"dx[1]", {2, 2}}},
      [](Call& c) { wk::concat_backward(*c.ctx, c.View(0), {c.View(1), c.View(2)}, c.axes[0]); });
  add("concat", "concat", kAxis | kJoins, {{"x[0]", kKept}, {"x[1]", {2, 2}}}, {{"y", kFull}},
      [](Call& c) { wk::concat(*c.ctx, {c.View(0), c.View(1)}, c.View(2), c.axes[0]); });
  add("split_backward", "split_backward", kAxis | kJoins, {{"dy[0]", kKept}, {"dy[1]", {2, 2}}},
      {{"dx", kFull}},
      [](Call& c) { wk::split_backward(*c.ctx, {c.View(0), c.View(1)}, c.View(2), c.axes[0]); });
  add("AddClassification", "AddClassification", kAxis, {{"logits", kFull}, {"labels", kPerRow}}, {},
      [](Call& c) {
        c.metrics->AddClassification(c.View(0), c.View<int>(1), {.axis = c.axes[0]});
      });
  add("AddRegression", "AddRegression", 0, {{"predictions", kFull}, {"targets", kFull}}, {},
      [](Call& c) { c.metrics->AddRegression(c.View(0), c.View(1)); });
  return calls;
}

}  // namespace wavekit_test
