#include <string>
#include <vector>

#include <spillway/harness/workloads/kinds.hpp>

namespace spillway {

void require_known_parameters(const Options& given, std::span<const WorkloadParameter> known) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const WorkloadParameter& parameter : known) names.emplace_back(parameter.name);
  require_known(given, names);
}

std::uint64_t read_count(const Options& given, const WorkloadParameter& parameter, std::uint64_t least,
                         std::uint64_t most) {
  return given.count(parameter.name, parse_count(parameter.otherwise).value_or(least), least, most);
}

double read_number(const Options& given, const WorkloadParameter& parameter, double least, double most) {
  return given.number(parameter.name, parse_quantity(parameter.otherwise).value_or(least), least, most);
}

}  // namespace spillway
