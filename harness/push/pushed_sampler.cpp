#include <algorithm>

#include <spillway/harness/push/pushed_sampler.hpp>
#include <spillway/harness/push/pushed_settings.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

namespace spillway {
namespace {

constexpr double kLeastRate = 1e-9;

AggregateSpec read_pushed_sampler(Request& request) {
  Options& settings = request.settings;
  if (settings.has("rate") == settings.has("load"))
    refuse("say how much to keep with one of `rate`, such as 0.1, and `load`, such as 10");
  if (settings.has("rate")) settings.add("load", "1");
  request.operands = {"<table>"};
  AggregateSpec spec = read_shed_aggregate_spec(request, Context()).aggregate;
  settle_columns(spec, {});
  if (spec.quality.is_given() && !(spec.quality.confidence && spec.quality.completeness))
    refuse(
        "a sampler that decides at once cannot wait to derive quality; give `confidence` and `completeness`");
  read_as_batches(spec.trace);
  return spec;
}

}  // namespace

class PushedSampler::TableReadings : public EventConsumer {
 public:
  TableReadings(PushedSampler& owner, const std::function<void()>& poll) : owner_(owner), poll_(poll) {}

  bool take(const RowEvent& event) {
    const RoleSlot group = owner_.roles_.queries.front().group;
    if ((group && event.text(group).empty()) ||
        !owner_.cells_.has_any_value([&](std::size_t slot) { return event.number(slot); })) {
      ++skipped;
      return true;
    }
    readings.push_back({.time = event.time, .group = groups.intern(event.text(group))});
    rows.push_back(static_cast<std::int64_t>(event.batch->line(event.row)));
    numbers.resize(numbers.size() + owner_.slots_);
    for (const std::size_t slot : owner_.number_slots_)
      numbers[numbers.size() - owner_.slots_ + slot] = event.number(slot);
    return true;
  }
  void end_batch(const ColumnBatch& /*batch*/) const { poll_(); }

  KeyTable groups;  // of this table alone, in case it is refused
  std::vector<Reading> readings;
  std::vector<std::int64_t> rows;
  std::vector<double> numbers;
  std::uint64_t skipped = 0;

 private:
  PushedSampler& owner_;
  const std::function<void()>& poll_;
};

PushedSampler::PushedSampler(Request request)
    : spec_(read_pushed_sampler(request)),
      roles_(roles_of(spec_)),
      clock_(roles_.trace),
      cells_(roles_, spec_, 0),
      carried_(request.settings.list("carry"), "", "carry"),
      rate_(request.settings.number("rate", 1 / spec_.loads.front(), kLeastRate, 1)) {
  const Roles& roles = roles_.trace.sources.front().roles;
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    if (roles.roles[slot]->type == ColumnType::Number) number_slots_.push_back(slot);
  }
  for (const std::string& name : request.settings.list("carry")) {
    if (name == "row" || name == "weight")
      refuse("`carry`: the result has its own column {}; rename yours", in_quotes(name));
  }
  const SamplerChoice policy = choose_samplers(spec_, clock_.axis()).front();
  if (rebuilds_series(policy.entry->info.design))
    refuse("`policy` {}: it keeps the corners of a series, and so cannot decide at once; choose another",
           policy.label);
  const QuerySpec& query = spec_.queries.front();
  SamplerSetup setup =
      setup_of(spec_, query, windows_on(clock_.axis(), query.windows, spec_.trace.read.calendar.zone), rate_,
               spec_.seed, policy.parameters);
  setup.group_names = [this](std::uint32_t group) { return groups_.text(group); };
  aggregate_ = policy.entry->make(setup);
}

std::vector<std::string> PushedSampler::number_columns() const {
  std::vector<std::string> names;
  names.reserve(number_slots_.size());
  for (const std::size_t slot : number_slots_)
    names.push_back(roles_.trace.sources.front().roles.columns[slot].selector.columns.front());
  return names;
}

double PushedSampler::offer(const PushedTime& time, std::string_view group, std::span<const double> numbers) {
  require_no_filters(roles_.trace);
  std::vector<double> by_slot(slots_);
  for (std::size_t at = 0; at < number_slots_.size(); ++at) by_slot[number_slots_[at]] = numbers[at];
  const Time ticks = clock_.time_of(time);
  if ((group.empty() && roles_.queries.front().group) ||
      !cells_.has_any_value([&](std::size_t slot) { return by_slot[slot]; }))
    return 0;
  for (const std::size_t slot : number_slots_)
    require_allowed(*roles_.trace.sources.front().roles.roles[slot], by_slot[slot]);
  std::array reading{Reading{.time = ticks, .group = groups_.intern(group, hash_key(group))}};
  sample(reading, by_slot);
  return log_.kept.empty() ? 0 : log_.kept.front().weight;
}

BuiltTable PushedSampler::offer_table(const std::string& name, std::shared_ptr<const GivenTables> tables,
                                      Context& context, const std::function<void()>& poll) {
  constexpr std::size_t kReadingsBetweenPolls = 4096;
  TraceSpec trace = roles_.trace;
  trace.sources.front().path = name;
  trace.follows = clock_.latest();
  trace.read.given = std::move(tables);
  EventDecoder decoder(trace, context);
  TableReadings table(*this, poll);
  decoder.read_all(table);
  if (!table.readings.empty()) clock_.require_suited(decoder.axis());
  carried_.begin_batch(carried_.read(trace.read.given->by_operand.at(name), name), 0);
  if (table.skipped > 0) context.note("skipped the rows with an empty group or no value");
  if (decoder.counts().moved > 0 && trace.window.billionths != 0)
    context.note(
        "a batch was not in time order; a row that goes back is sampled as part of the latest window");

  std::vector<std::uint32_t> groups(table.groups.size());
  for (std::uint32_t own = 0; own < groups.size(); ++own)
    groups[own] = groups_.intern(table.groups.text(own), table.groups.hash(own));
  for (Reading& reading : table.readings) reading.group = groups[reading.group];

  std::vector<std::int64_t> rows;
  BuiltColumn weights("weight", BuiltType::numbers());
  const std::uint64_t before = aggregate_->counts().offered;
  for (std::size_t at = 0; at < table.readings.size(); at += kReadingsBetweenPolls, poll()) {
    sample(std::span(table.readings).subspan(at, std::min(table.readings.size() - at, kReadingsBetweenPolls)),
           std::span(table.numbers).subspan(at * slots_));
    for (const auto [reading, weight] : log_.kept) {
      rows.push_back(table.rows[reading - before]);
      weights.append_value(weight);
    }
  }
  BuiltTable kept;
  kept.emplace_back("row", BuiltType::integers()).append_row_numbers(rows);
  kept.push_back(std::move(weights));
  carried_.gather(rows, kept);
  carried_.end_batch({}, {});
  return kept;
}

void PushedSampler::sample(std::span<Reading> readings, std::span<const double> numbers) {
  const std::size_t width = cells_.width();
  std::vector<double> cells(width * readings.size());
  std::vector<Quality> qualities(spec_.quality.is_given() ? readings.size() : 0);
  for (std::size_t at = 0; at < readings.size(); ++at) {
    Reading& reading = readings[at];
    const auto number = [&](std::size_t slot) { return numbers[at * slots_ + slot]; };
    reading.value = cells_.first_value(number);
    reading.source = reading.group;
    clock_.see(reading.time);
    if (width > 0) cells_.fill(reading, std::span(cells).subspan(at * width, width), number);
    if (qualities.empty()) continue;
    qualities[at] = quality_from(spec_.quality, roles_, reading.value, {}, number);
    reading.quality = &qualities[at];
  }
  log_.kept.clear();
  aggregate_->push(readings, log_);
}

void PushedSampler::set_rate(double rate) {
  if (std::isnan(rate) || rate < kLeastRate || rate > 1)
    refuse("`rate`: {} is not a number from {:g} to 1", rate, kLeastRate);
  aggregate_->set_rate(rate_ = rate);
}

void PushedSampler::forget(std::string_view group) {
  const std::uint32_t number = groups_.intern(group, hash_key(group));
  aggregate_->forget(number, log_);
  cells_.forget(number);
  groups_.release(number);
}

}  // namespace spillway
