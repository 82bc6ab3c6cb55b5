#include "harness/trial.hpp"

#include <algorithm>
#include <string_view>

#include "harness/fill.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

// Several times the last cache, which on AMD's Instinct GPUs has 256 MiB.
constexpr bool kOnAmd = std::string_view(wk::kBackendName) == "HIP";
constexpr std::int64_t kRotationBytes = kOnEmulator ? 1 : kOnAmd ? 1'024'000'000 : 256'000'000;
constexpr std::int64_t kMaxSets = 32;

}  // namespace

std::map<std::string, Runner>& runners() {
  static std::map<std::string, Runner> by_op;
  return by_op;
}

Trial::Trial(const Case& spec, wk::Context& ctx, Arena& arena)
    : spec_(spec), ctx_(ctx), arena_(arena) {}

void Trial::RunChoice(const std::string& key, const std::map<std::string, Runner>& choices) {
  const std::string choice = choices.contains("") ? spec_.Text(key, "") : spec_.Text(key);
  if (!choices.contains(choice)) throw Unsupported("not compiled for " + key + "=" + choice);
  choices.at(choice)(*this);
}

Operand Trial::Add(int type_id, const Shape& lengths) {
  const std::int64_t element_bytes = kElements[type_id].bytes;
  const std::int64_t bytes = volume({volume(lengths), element_bytes});
  const std::int64_t position = set_bytes_ + volume({spec_.Integer("offset", 0), element_bytes});
  bytes_ += bytes;
  set_bytes_ = (position + bytes + kAlignment - 1) / kAlignment * kAlignment;
  arena_.Reserve(set_bytes_);
  return {type_id, lengths, position};
}

Operand Trial::AddInput(int type_id, const Shape& lengths, const std::string& kind) {
  Operand input = Add(type_id, lengths);
  const int axis = std::min(spec_.Axis(), static_cast<int>(lengths.size()) - 1);
  fill(ctx_, arena_.At(input.position), type_id, lengths, axis, kind, input.position / kAlignment);
  return input;
}

Operand Trial::AddOutput(int type_id, const Shape& lengths) {
  const std::int64_t start = set_bytes_;
  Operand output = Add(type_id, lengths);
  output_ranges_.emplace_back(start, set_bytes_ - start);
  return output;
}

void Trial::PoisonOutputs() {
  for (const auto& [start, bytes] : output_ranges_) arena_.Poison(start, bytes);
}

void Trial::Time(const std::function<void()>& call) {
  const auto sets = static_cast<int>(std::min(kMaxSets, (kRotationBytes - 1) / bytes_ + 1));
  arena_.Reserve(sets * set_bytes_);
  PoisonOutputs();
  for (int set = 1; set < sets; ++set) arena_.Copy(0, set * set_bytes_, set_bytes_);
  const auto call_on = [&](int set) {
    set_ = set;
    call();
  };
  seconds_ = seconds_per_call(ctx_, sets, call_on, [&] { PoisonOutputs(); });
  set_ = 0;
}

std::vector<double> Trial::Read(const Operand& tensor, const Slice& slice, std::int64_t first,
                                std::int64_t count) const {
  if (count < 0) count = volume(slice.lengths) - first;
  std::vector<double> values;
  values.reserve(count);
  arena_.Read(tensor.type_id, tensor.position, slice, first, count,
              [&](const std::vector<double>& batch) {
                values.insert(values.end(), batch.begin(), batch.end());
              });
  return values;
}

void Trial::Stream(const Operand& tensor, const Slice& slice,
                   const std::function<void(const std::vector<double>&)>& visit) const {
  arena_.Read(tensor.type_id, tensor.position, slice, 0, volume(slice.lengths), visit);
}

}  // namespace bench
