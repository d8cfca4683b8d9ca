#pragma once

#include <set>
#include <span>
#include <string>

#include <spillway/harness/input/record_reader.hpp>

namespace spillway {

// A --where applies to each file that has its column. This says where it did not, and refuses one that
// applied nowhere.
class FilterUse {
 public:
  explicit FilterUse(std::span<const Filter> filters) : filters_(filters) {}

  void add(const RecordReader& reader, Console& console);
  void check() const;

 private:
  std::span<const Filter> filters_;
  std::set<std::string> applied_;
  std::set<std::string> columns_;
};

}  // namespace spillway
