#include <spillway/harness/workloads/kinds.hpp>

namespace spillway {

std::uint64_t read_count(const Options& given, const WorkloadParameter& parameter, std::uint64_t least,
                         std::uint64_t most) {
  return given.count(parameter.name, parse_count(parameter.otherwise).value_or(least), least, most);
}

double read_number(const Options& given, const WorkloadParameter& parameter, double least, double most) {
  return given.number(parameter.name, parse_quantity(parameter.otherwise).value_or(least), least, most);
}

}  // namespace spillway
