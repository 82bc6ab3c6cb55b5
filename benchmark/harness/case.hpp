// One workload, spelled op/dtype/shape/args/data: topk/f32/64x128256/axis=1,k=50/normal.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

using Shape = std::vector<std::int64_t>;

// Thrown for a case that a program leaves out on purpose. It isn't counted as a failure.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Case {
 public:
  explicit Case(const std::string& spelling);

  const std::string& Op() const { return op_; }
  const std::string& Dtype() const { return dtype_; }
  const Shape& Lengths() const { return lengths_; }
  const std::string& DataKind() const { return data_kind_; }

  bool Has(const std::string& key) const { return args_.contains(key); }
  std::string Text(const std::string& key) const;
  std::string Text(const std::string& key, const std::string& fallback) const;
  std::int64_t Integer(const std::string& key) const;
  std::int64_t Integer(const std::string& key, std::int64_t fallback) const;
  Shape List(const std::string& key) const;

  // From `axis` or `axes`, counted from the front; the last axis if the case has neither.
  std::vector<int> Axes() const;
  int Axis() const { return Axes().back(); }

  // A misspelt argument would otherwise time something else than was asked for.
  void RequireEveryArgumentRead() const;

 private:
  std::string op_;
  std::string dtype_;
  Shape lengths_;
  std::map<std::string, std::string> args_;
  std::string data_kind_;
  mutable std::set<std::string> read_;
};

}  // namespace bench
