// Each documented error, for each operation and argument that it applies to.
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>
#include <string>

#include "misuse/valid_calls.hpp"

namespace wavekit_test {
namespace {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

std::string braced(const Extents& values) {
  std::string list;
  for (const std::int64_t value : values) list += text(list.empty() ? "" : ", ", value);
  return text("{", list, "}");
}

// Calls `check(call)` on a fresh copy of each valid call that has one of the traits.
template <class Check>
void for_each_call(unsigned traits, const Check& check) {
  int count = 0;
  for (Call& call : valid_calls()) {
    if (traits != 0 && !call.Has(traits)) continue;
    SCOPED_TRACE(call.label);
    check(call);
    ++count;
  }
  EXPECT_GT(count, 0);
}

// Calls `check(call, i)` on a fresh copy of each valid call, for each of its arguments.
template <class Check>
void for_each_argument(const Check& check) {
  for_each_call(0, [&](const Call& valid) {
    for (std::size_t i = 0; i < valid.arguments.size(); ++i) {
      Call call = valid;
      check(call, i);
    }
  });
}

Call call_labelled(const std::string& label) {
  const std::vector<Call> calls = valid_calls();
  return *std::ranges::find(calls, label, &Call::label);
}

TEST(Errors, AValidCallHasNone) {
  for_each_call(0, [](Call& call) {
    EXPECT_EQ(call.Error(), "no error");
    EXPECT_GT(device_work, 0);
  });
}

TEST(Errors, ANullPointerUnlessTheTensorIsEmpty) {
  for_each_argument([](Call& call, std::size_t i) {
    Argument& argument = call.arguments[i];
    argument.address = 0;
    EXPECT_EQ(call.Error(), text(argument.name, " is a null pointer, but has lengths ",
                                 braced(argument.lengths)));
  });
  for_each_call(0, [](Call& call) {
    for (Argument& argument : call.arguments) {
      *std::ranges::find(argument.lengths, 2) = 0;
      argument.address = 0;
    }
    EXPECT_EQ(call.Error(), "no error");
  });
}

TEST(Errors, AMisalignedPointer) {
  for_each_argument([](Call& call, std::size_t i) {
    call.arguments[i].address += 7;
    EXPECT_EQ(call.Error(),
              text(call.arguments[i].name, " is not aligned to its 4-byte elements: its address ",
                   "is 3 past a multiple of 4"));
  });
}

TEST(Errors, ANegativeLength) {
  for_each_argument([](Call& call, std::size_t i) {
    Argument& argument = call.arguments[i];
    argument.lengths.back() = -1;
    EXPECT_EQ(call.Error(),
              text(argument.name, " has a negative length: ", braced(argument.lengths)));
  });
}

TEST(Errors, ASizeThatOverflows) {
  for_each_argument([](Call& call, std::size_t i) {
    Argument& argument = call.arguments[i];
    const auto expect_overflow = [&] {
      EXPECT_EQ(call.Error(),
                text("the size of ", argument.name, " overflows: lengths ",
                     braced(argument.lengths), ", strides ", braced(argument.strides)));
    };
    argument.strides.assign(argument.lengths.size(), INT64_MIN);
    expect_overflow();
    argument.lengths = {1LL << 32, 1LL << 32};
    argument.strides = {0, 0};
    expect_overflow();
  });
}

TEST(Errors, AnOutputThatOverlapsItself) {
  for_each_argument([](Call& call, std::size_t i) {
    Argument& argument = call.arguments[i];
    argument.strides.assign(argument.lengths.size(), argument.lengths.size() > 1 ? 1 : 0);
    EXPECT_EQ(call.Error(),
              i < call.first_output
                  ? "no error"
                  : text(argument.name, " may overlap itself: lengths ", braced(argument.lengths),
                         ", strides ", braced(argument.strides)));
  });
}

std::string overlap(const Argument& output, const Argument& other, int distance) {
  return text(output.name, " may overlap ", other.name, ": their first elements are ", distance,
              " bytes apart, and they span ", 4 * product(output.lengths), " and ",
              4 * product(other.lengths));
}

TEST(Errors, AnOutputThatOverlapsAnotherArgumentUnlessInPlace) {
  for_each_argument([](Call& call, std::size_t i) {
    Argument& moved = call.arguments[i];
    for (std::size_t j = 0; j < i; ++j) {
      const Argument& other = call.arguments[j];
      for (const int distance : {0, 4}) {
        moved.address = other.address + distance;
        const bool in_place =
            call.Has(kInPlace) && distance == 0 && moved.lengths == kFull && other.lengths == kFull;
        EXPECT_EQ(call.Error(),
                  i < call.first_output || in_place ? "no error" : overlap(moved, other, distance));
      }
    }
  });
}

TEST(Errors, ColumnsOfOneBufferDoNotOverlap) {
  for_each_call(0, [](Call& call) {
    std::uintptr_t address = 1 << 20;
    for (Argument& argument : call.arguments) {
      argument.address = std::exchange(address, address + 4 * 5);
      argument.strides = argument.lengths.size() > 1 ? Extents{20, 1} : Extents{20};
    }
    EXPECT_EQ(call.Error(), "no error");
  });
}

TEST(Errors, AWrongLengthOrRankInAnyArgument) {
  for_each_argument([](Call& call, std::size_t i) {
    Argument& argument = call.arguments[i];
    Extents longer = argument.lengths;
    Extents deeper = argument.lengths;
    longer[0] = 7;
    deeper.insert(deeper.end(), {1, 7});
    for (const Extents& lengths : {longer, deeper}) {
      if (call.Has(kPermutes)) call.axes = {};
      argument.lengths = lengths;
      const std::string error = call.Error();
      EXPECT_NE(error.find(argument.name), std::string::npos) << error;
      EXPECT_NE(error.find(braced(lengths)), std::string::npos) << error;
    }
  });
}

TEST(Errors, AWrongShapeIsSetBesideTheRightOne) {
  const auto error = [](const std::string& label, std::size_t i, const Extents& lengths) {
    Call call = call_labelled(label);
    call.arguments[i].lengths = lengths;
    return call.Error();
  };
  for (const std::string prefix : {"", "sharded_"}) {
    EXPECT_EQ(error(prefix + "softmax", 1, {10}), "y has lengths {10}, but x has {2, 5}");
    EXPECT_EQ(error(prefix + "cross_entropy", 1, {5}),
              "labels has lengths {5}, but one element for each row of logits {2, 5} gives {2} or "
              "{2, 1}");
    EXPECT_EQ(
        error(prefix + "arg_max", 2, {}),
        "indices has lengths {}, but one element for each row of x {2, 5} gives {2} or {2, 1}");
    EXPECT_EQ(error(prefix + "topk", 1, {3, 3}),
              "values has lengths {3, 3}, but x has {2, 5}: they may differ only on axis 1");
    EXPECT_EQ(error(prefix + "topk", 2, {2, 4}),
              "indices has lengths {2, 4}, but values has {2, 3}");
  }
  EXPECT_EQ(error("transpose", 1, {2, 5}),
            "y has lengths {2, 5}, but x, {2, 5}, permuted by {1, 0} has {5, 2}");
  EXPECT_EQ(error("transpose_backward", 0, {2, 5}),
            "dy has lengths {2, 5}, but dx, {2, 5}, permuted by {1, 0} has {5, 2}");
  EXPECT_EQ(error("split", 2, {3, 2}),
            "y[1] has lengths {3, 2}, but x has {2, 5}, and only axis 1 may differ");
  EXPECT_EQ(error("arg_max", 0, {2, 0}),
            "there are no indices over an empty axis: x has lengths {2, 0}");
  EXPECT_EQ(error("AddClassification", 0, {2, 0}), "logits has no classes on axis 1");
}

TEST(Errors, AnAxisThatTheTensorLacks) {
  for_each_call(kAxes | kAxis | kPermutes, [](Call& call) {
    const char* option = call.Has(kAxes)   ? "axes has "
                         : call.Has(kAxis) ? "axis has "
                                           : "perm has ";
    for (const std::int64_t axis : Extents{2, -3, (1LL << 32) + 1, INT64_MIN}) {
      call.axes = {axis, 0};
      EXPECT_EQ(call.Error(), text(option, axis, ", but a tensor of rank 2 has axes -2 to 1"));
    }
  });
}

TEST(Errors, ARepeatedAxis) {
  for_each_call(kAxes | kPermutes, [](Call& call) {
    call.axes = {1, -1};
    EXPECT_EQ(call.Error(), text(call.Has(kAxes) ? "axes" : "perm", " has axis 1 twice"));
  });
}

TEST(Errors, APermutationOfAnotherRank) {
  for_each_call(kPermutes, [](Call& call) {
    const char* plain = call.label == "transpose" ? "x" : "dx";
    call.axes = {1, 0, 2};
    EXPECT_EQ(call.Error(), text("perm has 3 axes, but ", plain, " has rank 2"));
    call.axes = Extents(100);
    EXPECT_EQ(call.Error(), text("perm has at least 33 axes, but ", plain, " has rank 2"));
  });
}

TEST(Errors, PiecesThatDoNotMakeTheWhole) {
  for_each_call(kCuts | kJoins, [](Call& call) {
    Argument& whole = call.arguments[call.Has(kCuts) ? 0 : 2];
    for (const int length : {4, 6}) {
      whole.lengths = {2, length};
      EXPECT_EQ(call.Error(), text("the pieces' lengths on axis 1 add up to 5, but ", whole.name,
                                   " has ", length));
    }
    whole.lengths = {};
    EXPECT_EQ(call.Error(), text(whole.name, " has rank 0, and so no axis"));
  });
}

TEST(Errors, AKPastTheRowUnlessItIsAShard) {
  for_each_call(kSelects, [](Call& call) {
    for (Argument& argument : call.arguments) {
      if (argument.lengths == kKept) argument.lengths = {2, 6};
    }
    EXPECT_EQ(call.Error(),
              call.Has(kSharded)
                  ? "no error"
                  : text("k = 6 (", call.label.ends_with("backward") ? "dvalues" : "values",
                         ", axis 1) exceeds the length of ",
                         call.label == "topk_backward" ? "dx" : "x", ", 5"));
  });
}

TEST(Errors, IndicesThatAreTooNarrow) {
  for_each_call(kIndices, [](Call& call) {
    std::int64_t& length = call.arguments[0].lengths[1];
    call.offset = call.Has(kSharded) ? 100 : 0;
    length = (1LL << 31) - call.offset;
    EXPECT_EQ(call.Error(), "no error");
    ++length;
    EXPECT_EQ(call.Error(),
              "indices is int32_t, too narrow for positions up to 2147483648: use int64_t");
  });
}

TEST(Errors, RowLengthsThatAreMisalignedOrOverwritten) {
  for_each_call(kRowLengths, [](Call& call) {
    call.row_lengths = reinterpret_cast<const std::int32_t*>(258);
    EXPECT_EQ(call.Error(),
              "row_lengths is not aligned to its 4-byte elements: its address is 2 past a multiple "
              "of 4");
    for (std::size_t i = call.first_output; i < call.arguments.size(); ++i) {
      call.row_lengths = reinterpret_cast<const std::int32_t*>(call.arguments[i].address + 8);
      EXPECT_EQ(call.Error(), overlap(call.arguments[i], {"row_lengths", kPerRow}, 8));
    }
  });
}

TEST(Errors, AScaleThatIsNotFinite) {
  for_each_call(kFiniteScale, [](Call& call) {
    for (const double scale : {kInf, -kInf, kNan}) {
      call.real = scale;
      EXPECT_EQ(call.Error(), text("scale = ", scale, " is not finite"));
    }
    call.real = -1e39;
    EXPECT_EQ(call.Error(), "scale = -1e+39 is too large for float");
  });
}

TEST(Errors, ALabelSmoothingOutsideItsRange) {
  for_each_call(kSmoothing, [](Call& call) {
    for (const double smoothing : {1.5, -1e-9, kNan}) {
      call.real = smoothing;
      EXPECT_EQ(call.Error(),
                text("label_smoothing = ", smoothing, " is outside the range 0 to 1"));
    }
  });
}

TEST(Errors, AShardOutsideItsAxisOrWithoutOne) {
  for_each_call(kSharded, [](Call& call) {
    for (const std::int64_t offset : Extents{-1, INT64_MAX}) {
      call.offset = offset;
      EXPECT_EQ(call.Error(), text("offset = ", offset, " is outside the range 0 to ", 1LL << 60));
    }
    if (!call.Has(kAxes)) return;
    call.offset = 0;
    call.axes = {};
    EXPECT_EQ(call.Error(), "axes must have the sharded axis");
  });
}

struct AddColumn {
  void operator()(float& y, float x, const wk::MultiIndex<2>& index) const { y = x + index[1]; }
};

TEST(Errors, AViewThatItsTransformOrDescriptorCannotServe) {
  wk::Context ctx;
  const auto at = [](std::uintptr_t i) { return reinterpret_cast<float*>(i << 40); };
  const auto x = wk::make_tensor_view(at(1), {1, (1LL << 31) + 1});
  const auto y = wk::make_tensor_view(at(2), {1, (1LL << 31) + 1});
  const std::string too_long =
      " has lengths {1, 2147483649}, too long for the 32-bit MultiIndex that its transform takes";
  EXPECT_EQ(error_of([&] { wk::cast(ctx, wk::transform_input(x, AddColumn{}), y); }),
            "cast: x" + too_long);
  EXPECT_EQ(error_of([&] { wk::cast(ctx, x, wk::transform_output(y, AddColumn{})); }),
            "cast: y" + too_long);

  const auto axis = wk::make_tuple(wk::Sequence<0>{});
  const auto repeating =
      wk::transform_tensor_descriptor(wk::make_naive_tensor_descriptor_packed(wk::make_tuple(3)),
                                      wk::make_tuple(wk::make_modulo_transform(3, 6)), axis, axis);
  EXPECT_EQ(error_of([&] {
              wk::cast(ctx, wk::make_tensor_view(at(1), {6}),
                       wk::make_tensor_view(at(2), repeating));
            }),
            "cast: y may overlap itself: its descriptor can repeat an element");
}

TEST(Errors, MemoryThatTheDeviceCannotReach) {
  const std::string reason =
      " points to memory that device 0 can't reach: use its own, managed or pinned memory";
  for_each_argument([&](Call& call, std::size_t i) {
    call.arguments[i].address = kHostAddress;
    EXPECT_EQ(call.Error(), call.arguments[i].name + reason);
  });
  for_each_call(kRowLengths, [&](Call& call) {
    call.row_lengths = reinterpret_cast<const std::int32_t*>(kHostAddress);
    EXPECT_EQ(call.Error(), "row_lengths" + reason);
  });
}

}  // namespace
}  // namespace wavekit_test
