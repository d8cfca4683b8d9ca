#include <algorithm>

#include <spillway/harness/push/pushed_settings.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::vector<Setting> some_of(const std::vector<SettingGroup>& groups, const std::string& names) {
  const std::vector<std::string> wanted = split(
      names + " policy plugin seed time where skip-bad decimal missing time-unit time-format zone", ' ');
  std::vector<Setting> settings;
  for (const SettingGroup& group : groups) {
    for (const Setting& one : group.settings) {
      if (std::ranges::find(wanted, one.name) != wanted.end()) settings.push_back(one);
    }
  }
  return settings;
}

}  // namespace

std::vector<Setting> pushed_join_settings() {
  std::vector<Setting> settings = some_of(
      shed_join_settings(),
      "memory row-bytes window between step split match outer weight-of side sides right-time key right-key "
      "weight right-weight class right-class completeness right-completeness size right-size");
  settings.push_back({"carry", "COL[,COL]", "the columns of a batch that go into the results"});
  settings.push_back({"right-carry", "COL[,COL]", "where the right side differs"});
  return settings;
}

std::vector<Setting> pushed_sampler_settings() {
  std::vector<Setting> settings = some_of(
      shed_aggregate_settings(),
      "load value function group every over offset prior-weight accuracy confidence completeness quality "
      "quality-weights");
  settings.insert(settings.begin(),
                  {"rate", "SHARE", message("the share of readings to keep, in place of `load`")});
  settings.push_back({"carry", "COL[,COL]", "the columns of a batch that go into the result"});
  return settings;
}

void require_no_filters(const TraceSpec& trace) {
  if (!trace.read.where.empty() || !trace.read.missing.empty())
    refuse(
        "`where` and `missing` apply only to batches; leave them out, and pass on only the events that you "
        "want");
}

void require_allowed(const Role& role, double number) {
  if (!role.rule.allows(number))
    refuse("{} must be a number from {:g} to {:g}, and is {}", setting(role.name), role.rule.least,
           role.rule.most, number);
}

}  // namespace spillway
