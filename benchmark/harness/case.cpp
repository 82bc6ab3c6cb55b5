#include "harness/case.hpp"

#include <charconv>
#include <sstream>

namespace bench {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::int64_t to_integer(const std::string& text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) {
    throw std::invalid_argument("'" + text + "' is not an integer");
  }
  return value;
}

Shape to_integers(const std::string& text, char separator) {
  Shape values;
  for (const std::string& part : split(text, separator)) values.push_back(to_integer(part));
  if (values.empty()) throw std::invalid_argument("a list of integers is empty");
  return values;
}

}  // namespace

Case::Case(const std::string& spelling) {
  const std::vector<std::string> fields = split(spelling, '/');
  if (fields.size() != 5) throw std::invalid_argument("expected op/dtype/shape/args/data");
  op_ = fields[0];
  dtype_ = fields[1];
  lengths_ = to_integers(fields[2], 'x');
  data_kind_ = fields[4];
  for (const std::int64_t length : lengths_) {
    if (length < 1) throw std::invalid_argument("the lengths of a case must be positive");
  }
  for (const std::string& arg : split(fields[3], ',')) {
    const std::vector<std::string> sides = split(arg, '=');
    if (sides.size() != 2) throw std::invalid_argument("expected key=value, not '" + arg + "'");
    args_[sides[0]] = sides[1];
  }
}

std::string Case::Text(const std::string& key) const {
  if (!Has(key)) throw std::invalid_argument(op_ + " needs the argument " + key + "=");
  read_.insert(key);
  return args_.at(key);
}

std::string Case::Text(const std::string& key, const std::string& fallback) const {
  return Has(key) ? Text(key) : fallback;
}

std::int64_t Case::Integer(const std::string& key) const { return to_integer(Text(key)); }

std::int64_t Case::Integer(const std::string& key, std::int64_t fallback) const {
  return Has(key) ? Integer(key) : fallback;
}

Shape Case::List(const std::string& key) const { return to_integers(Text(key), ':'); }

std::vector<int> Case::Axes() const {
  const auto rank = static_cast<std::int64_t>(lengths_.size());
  std::vector<int> axes;
  for (const std::int64_t axis : Has("axes") ? List("axes") : Shape{Integer("axis", -1)}) {
    if (axis < -rank || axis >= rank) {
      throw std::invalid_argument("the shape has no axis " + std::to_string(axis));
    }
    axes.push_back(static_cast<int>((axis + rank) % rank));
  }
  return axes;
}

void Case::RequireEveryArgumentRead() const {
  for (const auto& [key, value] : args_) {
    if (!read_.contains(key)) throw std::invalid_argument(op_ + " has no argument " + key + "=");
  }
}

}  // namespace bench
