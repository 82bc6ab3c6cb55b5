// The pieces of a split or a concat, from a range or from braces, as checked operands.
#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "wavekit/ops/copy/copy.hpp"
#include "wavekit/ops/copy/piece_problem.hpp"

namespace wavekit::inline WAVEKIT_ABI::detail {

// Lets braces mix views of any ranks and descriptors with DeviceTensors. It refers to a plain
// strided tensor of T, const for an input, which outlives the call.
template <class T>
class PieceRef {
  using Stored = std::remove_const_t<T>;
  using Operand = std::conditional_t<std::is_const_v<T>, Input<DirectSource<Stored>>,
                                     Output<DirectSink<Stored>>>;

  template <class Given>
  static auto Make(const char* operation, const char* name, const void* address) {
    Given& tensor = *static_cast<Given*>(const_cast<void*>(address));
    if constexpr (std::is_const_v<T>) {
      return make_input(operation, name, tensor);
    } else {
      return make_output(operation, name, tensor);
    }
  }

 public:
  template <Tensor Given>
  PieceRef(Given&& tensor) : tensor_(&tensor) {  // NOLINT(bugprone-forwarding-reference-overload)
    constexpr auto kMake = Make<std::remove_reference_t<Given>>;
    static_assert(std::is_same_v<decltype(kMake(nullptr, nullptr, nullptr)), Operand>,
                  "Pieces in braces are either views of one type, or plain strided tensors with "
                  "the whole's element type. Pass a DeviceTensor of another type as .View().");
    make_ = kMake;
  }

  Operand ToOperand(const char* operation, const char* name) const {
    return make_(operation, name, tensor_);
  }

 private:
  const void* tensor_;
  Operand (*make_)(const char*, const char*, const void*);
};

template <class Whole>
using InputBraces = std::initializer_list<PieceRef<const element_of_t<Whole>>>;

template <class Whole>
using OutputBraces = std::initializer_list<PieceRef<element_of_t<Whole>>>;

template <class T>
concept CopyableTensor = Tensor<T> && std::is_copy_constructible_v<T>;

template <class Operand>
struct PieceList {
  PieceInfos Infos() const {
    PieceInfos infos;
    infos.reserve(operands.size());
    for (const Operand& operand : operands) infos.push_back(&operand);
    return infos;
  }

  std::deque<std::string> names;  // which the operands point into
  std::vector<Operand> operands;
};

// Names them name[0], name[1] and so on. `make(name, tensor)` gives a tensor's operand.
template <class Pieces, class Make>
auto make_piece_list(const char* operation, const char* name, Pieces& pieces, Make make) {
  static_assert(
      requires { requires Tensor<decltype(*std::begin(pieces))>; } ||
          requires { std::begin(pieces)->ToOperand(operation, name); },
      "The pieces are tensors, in braces or in a range such as a std::vector.");
  const auto operand_of = [&](const char* piece_name, auto& piece) {
    if constexpr (Tensor<decltype(piece)>) {
      return make(piece_name, piece);
    } else {
      return piece.ToOperand(operation, piece_name);
    }
  };
  using Given = std::remove_reference_t<decltype(*std::begin(pieces))>;
  PieceList<decltype(operand_of(name, std::declval<Given&>()))> list;
  for (auto&& piece : pieces) {
    list.names.push_back(join_text(name, "[", list.names.size(), "]"));
    list.operands.push_back(operand_of(list.names.back().c_str(), piece));
  }
  return list;
}

}  // namespace wavekit::inline WAVEKIT_ABI::detail
