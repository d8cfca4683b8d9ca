// Feeds arbitrary bytes to the parsers. A finding is a crash, a sanitizer's report, any exception but
// UserError, or a trace that depends on where the chunks were cut.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <sys/mman.h>
#include <unistd.h>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/load_trace.hpp>

namespace spillway {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

template <class Parse>
void unless_refused(Parse parse) {
  try {
    parse();
  } catch (const UserError&) {
    return;
  }
}

void fuzz_values(std::string_view text) {
  for (const DecimalMark mark : {DecimalMark::Point, DecimalMark::Comma, DecimalMark::Unknown}) {
    const std::optional<double> number = parse_number(text, mark);
    const std::optional<Decimal> exact = parse_decimal(text, mark);
    if (number && exact) {
      require(std::abs(static_cast<double>(exact->in_billionths()) / 1e9 - *number) <=
              1e-9 + std::abs(*number) * 1e-14);
    }
  }
  const CalendarTime date = parse_calendar(text, {.order = DateOrder::DayFirst});
  if (date.fault == CalendarFault::None)
    require(parse_calendar(format_calendar(date.time), {}).time == date.time);
  unless_refused([&] {
    const std::size_t middle = std::min(text.find('\n'), text.size());
    parse_calendar(text.substr(middle).substr(middle < text.size() ? 1 : 0),
                   {.format = TimeFormat(std::string(text.substr(0, middle)))});
  });
  require(without_unit(text, unit_of(text)).size() + unit_of(text).size() <= text.size());
  offset_in_name(text);
  require(printable(printable(text)) == printable(text));
  parse_count(text);
  unless_refused([&] { parse_named_options(text); });
  unless_refused([&] {
    static_cast<void>(TimeAxis{false, false, kBillion}.ticks(parse_duration(text, "")));
  });
  unless_refused([&] {
    static_cast<void>(passes(parse_filter(text, "where"), "1,5", DecimalMark::Comma, MissingValues(), {}));
  });
}

std::optional<std::string> load(const TraceSpec& spec) {
  std::optional<std::string> events;
  unless_refused([&] {
    Context context;
    const Trace trace = load_trace(spec, context);
    require(std::ranges::is_sorted(trace.events, {}, &TraceEvent::time));
    std::string& text = events.emplace();
    for (const auto& [time, key, side] : trace.events) {
      text += fmt::format("{} {} {}\n", trace.axis.format_time(time), static_cast<int>(side),
                          trace.keys.text(key));
    }
  });
  return events;
}

void fuzz_file(unsigned switches, std::string_view text) {
  const int file = memfd_create("trace", 0);
  require(write(file, text.data(), text.size()) == std::ssize(text));
  TraceSpec spec;

  spec.read.skip_bad = (switches & 1U) != 0;
  if ((switches & 2U) != 0) spec.window = parse_duration("1h", "");
  if ((switches & 4U) != 0) spec.lateness = parse_duration("1s", "");
  if ((switches & 8U) != 0) spec.read.calendar.zone = load_zone("America/New_York");
  if ((switches & 16U) != 0) spec.read.where = {parse_filter("time>0", "where")};
  const bool by_number = spec.read.no_header = text.size() % 4 == 0;
  const std::size_t dialect = text.size() / 4 % 8;
  if (dialect == 1 || dialect == 2) spec.read.escape = '\\';
  if (dialect == 2 || dialect == 3) spec.read.quote = dialect == 2 ? '\0' : '\'';
  spec.read.is_aligned = dialect == 4;
  if (spec.read.is_aligned) spec.read.delimiter = ' ';
  if (dialect == 5 && !by_number) spec.read.header_line = 2;
  Roles& roles = spec.sources.emplace_back(SourceSpec{fmt::format("/proc/self/fd/{}", file)}).roles;
  roles.add(role::kTime, {{by_number ? "1" : "time"}});
  roles.add(role::kSide, {{by_number ? "2" : "side"}});
  roles.add(role::kKey, {{by_number ? "3" : "key"}});
  spec.read.chunking = {.bytes = 4096, .first_bytes = 64};
  const std::optional<std::string> whole = load(spec);
  spec.read.chunking.bytes = 1 + (switches >> 5U);
  require(load(spec) == whole);
  close(file);
}

}  // namespace
}  // namespace spillway

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  spillway::fuzz_values(text);
  spillway::fuzz_file(data[0], text);
  return 0;
}
