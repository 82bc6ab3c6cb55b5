// One call of one operation: its tensors, the call itself, and the check of its results.
#pragma once

#include <deque>
#include <string>

#include "stress/placements.hpp"
#include "support/tensor_image.hpp"
#include "wavekit/runtime/context.hpp"
#include "wavekit/tensor/tensor_view.hpp"

namespace wavekit_test::stress {

enum class Role { kInput, kOutput, kUpdated };

struct Operand {
  const char* name;
  Role role;
  ImageLayout layout;
  unsigned char poison;
  std::function<void(TensorImage&)> fill;  // empty for an output, which stays poisoned

  // These three are set when the case runs.
  std::optional<TensorImage> before = {};
  const unsigned char* after = nullptr;  // what became of that image
  unsigned char* origin = nullptr;       // on the device
};

template <class T>
class Typed {
 public:
  explicit Typed(const Operand& operand) : operand_(&operand) {}

  T* Data() const { return reinterpret_cast<T*>(operand_->origin); }
  const Extents& Lengths() const { return operand_->layout.placement.lengths; }

  auto View() const {
    return wk::make_tensor_view(Data(), Lengths(), operand_->layout.placement.strides);
  }

  std::vector<T> Before() const { return ElementsOf(operand_->before->Contents().data()); }
  std::vector<T> After() const { return ElementsOf(operand_->after); }

 private:
  std::vector<T> ElementsOf(const unsigned char* image) const {
    std::vector<T> elements(operand_->before->Size());
    operand_->before->Read(image, elements.data());
    return elements;
  }

  const Operand* operand_;
};

class Case : public Draw {
 public:
  // The devices that plans tell apart. Small ones are filled by small tensors.
  static constexpr wk::DeviceLimits kDevices[] = {
      {},
      {.multiprocessors = 1},
      {.multiprocessors = 4, .max_cluster_size = 8},
      {.multiprocessors = 2, .shared_bytes_per_block = 99 * 1024, .max_cluster_size = 1},
      {.multiprocessors = 19, .shared_bytes_per_block = 64 * 1024, .max_cluster_size = 1}};

  Case(std::uint64_t seed, const Scenario& scenario)
      : Draw(seed, scenario),
        device(
            Noted("device", OneIn(3) || scenario.plain ? 0 : Between(0, std::size(kDevices) - 1))),
        placer_(*this) {}

  // Tensors are filled in this order, so the values of one may depend on those before it.
  template <class T>
  Typed<T> Add(const char* name, Role role, const Placement& placement,
               const std::function<std::vector<T>()>& values) {
    Operand& operand =
        operands.emplace_back(Operand{name, role, {placement, sizeof(T)}, kPoison<T>, {}});
    if (role != Role::kOutput) {
      operand.fill = [values](TensorImage& image) { image.Write(values().data()); };
    }
    return Typed<T>{operand};
  }

  Placement Place(const Extents& lengths, Repeats repeats) {
    return placer_.Next(lengths, repeats);
  }

  template <class T>
  Typed<T> Input(const char* name, const Extents& lengths, const Numbers& numbers,
                 Repeats repeats = Repeats::kSometimes) {
    return Holding<T>(name, Role::kInput, Place(lengths, repeats), numbers);
  }

  // An input that the call writes over, if it works in place.
  template <class T>
  Typed<T> InputOrBoth(const char* name, const Extents& lengths, const Numbers& numbers,
                       bool in_place) {
    if (!in_place) return Input<T>(name, lengths, numbers);
    return Holding<T>(name, Role::kUpdated, Place(lengths, Repeats::kNever), numbers);
  }

  template <class T>
  Typed<T> Output(const char* name, const Extents& lengths, bool is_read = false) {
    return Holding<T>(name, is_read ? Role::kUpdated : Role::kOutput,
                      Place(lengths, Repeats::kNever), UniformIn(lengths, -1, 1));
  }

  // The lengths of a result for each row, which drops the axes or keeps them as 1.
  Extents PerRow(const RowShape& shape) {
    if (OneIn(2)) return shape.With(1);
    Extents lengths = shape.With(-1);
    std::erase(lengths, -1);
    return lengths;
  }

  std::int64_t Elements() const {
    std::int64_t most = 0;
    for (const Operand& operand : operands) {
      most = std::max(most, product(operand.layout.placement.lengths));
    }
    return most;
  }

  std::int64_t device;
  std::deque<Operand> operands;
  std::function<void(wk::Context&)> call;
  std::function<testing::AssertionResult()> check;

 private:
  template <class T>
  Typed<T> Holding(const char* name, Role role, const Placement& placement,
                   const Numbers& numbers) {
    return Add<T>(name, role, placement, [numbers] { return values_of<T>(numbers()); });
  }

  Placer placer_;
};

struct Operation {
  std::string name;
  std::string types;
  std::function<void(Case&)> draw;
};

// Each operation with each of its tested types.
const std::vector<Operation>& operations();

}  // namespace wavekit_test::stress
