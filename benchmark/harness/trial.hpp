// What an operation's benchmark is written against: declare tensors, time a call, check it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/case.hpp"
#include "harness/memory.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace bench {

// A packed tensor in the arena.
struct Operand {
  int type_id;
  Shape lengths;
  std::int64_t position;

  const Element& Type() const { return kElements[type_id]; }
};

template <class T>
struct Tensor : Operand {};

class Trial;
using Runner = void (*)(Trial&);

class Trial {
 public:
  Trial(const Case& spec, wk::Context& ctx, Arena& arena);

  const Case& Spec() const { return spec_; }
  wk::Context& Context() const { return ctx_; }

  // Goes on with the runner that an argument names; with the one called "" if it is absent.
  void RunChoice(const std::string& key, const std::map<std::string, Runner>& choices);

  // Filled with the case's kind of data, or another. Each tensor counts as read or written once.
  template <class T>
  Tensor<T> Input(const Shape& lengths, const std::string& kind = "") {
    return {AddInput(kTypeId<T>, lengths, kind.empty() ? spec_.DataKind() : kind)};
  }

  template <class T>
  Tensor<T> Output(const Shape& lengths) {
    return {AddOutput(kTypeId<T>, lengths)};
  }

  // Declaring another tensor invalidates pointers and views, so take them where they are used.
  // Until Time, they may be used to give an input other contents.
  template <class T>
  T* Data(const Tensor<T>& tensor) const {
    return reinterpret_cast<T*>(arena_.At(set_ * set_bytes_ + tensor.position));
  }

  template <class T>
  auto View(const Tensor<T>& tensor) const {
    return wk::make_tensor_view(Data(tensor), tensor.lengths);
  }

  // Runs `call` many times. Between calls, Data and View move on to another copy of the tensors,
  // which keeps them out of the cache.
  void Time(const std::function<void()>& call);

  // Elements [first, first + count) of a slice, by default all of it.
  std::vector<double> Read(const Operand& tensor, const Slice& slice, std::int64_t first = 0,
                           std::int64_t count = -1) const;
  // The same in batches, for slices that can be gigabytes long.
  void Stream(const Operand& tensor, const Slice& slice,
              const std::function<void(const std::vector<double>&)>& visit) const;

  double Seconds() const { return seconds_; }
  std::int64_t Bytes() const { return bytes_; }

 private:
  Operand Add(int type_id, const Shape& lengths);
  Operand AddInput(int type_id, const Shape& lengths, const std::string& kind);
  Operand AddOutput(int type_id, const Shape& lengths);
  void PoisonOutputs();

  const Case& spec_;
  wk::Context& ctx_;
  Arena& arena_;
  std::vector<std::pair<std::int64_t, std::int64_t>> output_ranges_;
  std::int64_t set_bytes_ = 0;
  int set_ = 0;
  std::int64_t bytes_ = 0;
  double seconds_ = 0;
};

std::map<std::string, Runner>& runners();

// A constant of this type adds an operation to whichever program its file is linked into.
struct Registration {
  Registration(const std::string& op, Runner runner) { runners()[op] = runner; }
};

}  // namespace bench
