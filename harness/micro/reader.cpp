#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include <benchmark/benchmark.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/trace/load_trace.hpp>
#include <spillway/harness/trace/side_names.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

// A file that lasts as long as this does.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view extension)
      : path_(std::filesystem::temp_directory_path() /
              fmt::format("spillway-micro-{}.{}", getpid(), extension)) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The operator benchmarks' workload. Further columns have in turn a count, an amount, a code and a date.
class ZipfFile : public TemporaryFile {
 public:
  explicit ZipfFile(std::string_view events = "4M", int further_columns = 0, std::string_view quote = "")
      : TemporaryFile("csv") {
    Output file(path());
    file.write("time,side,key");
    for (int column = 0; column < further_columns; ++column) file.write(fmt::format(",c{}", column));
    Random random(1);
    generate(parse_named_options(fmt::format("zipf:events={}:domain=10000:skew=1", events)), 1,
             [&](std::span<const GeneratedEvent> batch) {
               for (const GeneratedEvent& event : batch) {
                 file.write(fmt::format("\n{},{},{}", event.time, name_of(event.side), event.key));
                 for (int column = 0; column < further_columns; ++column)
                   file.write(further_cell(column, random.below(100'000), quote));
               }
             });
    file.write("\n");
    file.commit();
  }

 private:
  static std::string further_cell(int column, std::uint64_t draw, std::string_view quote) {
    if (column % 4 == 0) return fmt::format(",{}", draw);
    if (column % 4 == 1) return fmt::format(",{}.{:02}", draw / 100, draw % 100);
    return column % 4 == 2 ? fmt::format(",{0}code-{1}{0}", quote, draw % 500)
                           : fmt::format(",2024-{:02}-{:02}", 1 + draw % 12, 1 + draw % 28);
  }
};

// The usual way to read CSV in C++: getline for the rows, and again for the cells.
std::vector<TraceEvent> read_with_getline(const std::string& path) {
  std::vector<TraceEvent> events;
  std::unordered_map<std::string, std::uint32_t> keys;
  std::ifstream file(path);
  std::istringstream cells;
  std::string line;
  std::string time;
  std::string side;
  std::string key;
  std::getline(file, line);
  while (std::getline(file, line)) {
    cells.clear();
    cells.str(line);
    std::getline(std::getline(std::getline(cells, time, ','), side, ','), key, ',');
    const std::uint32_t number = keys.try_emplace(key, static_cast<std::uint32_t>(keys.size())).first->second;
    events.push_back({std::stoll(time), number, side == "left" ? Side::Left : Side::Right});
  }
  return events;
}

void reader_getline(benchmark::State& state) {
  const ZipfFile file;
  std::size_t events = 0;
  while (state.KeepRunning()) events += read_with_getline(file.path()).size();
  state.SetItemsProcessed(static_cast<std::int64_t>(events));
}

std::size_t load_events(const TemporaryFile& file, std::int64_t threads) {
  TraceSpec spec;
  spec.sources = {{file.path()}};
  for (const Role* own : {&role::kTime, &role::kKey, &role::kSide})
    spec.sources[0].roles.add(*own, {{std::string(own->name)}});
  Context context;
  return tbb::task_arena(static_cast<int>(threads)).execute([&] {
    return load_trace(spec, context).events.size();
  });
}

void time_loading(benchmark::State& state, const TemporaryFile& file) {
  std::size_t events = 0;
  while (state.KeepRunning()) events += load_events(file, state.range(0));
  state.SetItemsProcessed(static_cast<std::int64_t>(events));
}

// Two loads that share nothing show the most that this machine's second core can add.
void reader_two_apart(benchmark::State& state) {
  const ZipfFile file;
  std::size_t events = 0;
  while (state.KeepRunning()) {
    std::future<std::size_t> other = std::async(std::launch::async, [&] { return load_events(file, 1); });
    events += load_events(file, 1);
    events += other.get();
  }
  state.SetItemsProcessed(static_cast<std::int64_t>(events));
}

void reader_spillway(benchmark::State& state) { time_loading(state, ZipfFile()); }

void reader_wide_csv(benchmark::State& state) { time_loading(state, ZipfFile("2M", 17)); }

// pyarrow and R put every text in quotes.
void reader_wide_quoted_csv(benchmark::State& state) { time_loading(state, ZipfFile("2M", 17, "\"")); }

#ifdef SPILLWAY_CSV_TO_PARQUET
void reader_wide_parquet(benchmark::State& state) {
  const TemporaryFile file("parquet");
  if (std::system(fmt::format("{} {} {}", shell_word(SPILLWAY_CSV_TO_PARQUET),
                              shell_word(ZipfFile("2M", 17).path()), shell_word(file.path()))
                      .c_str()) != 0)
    return state.SkipWithError("the table could not be written");
  time_loading(state, file);
}

BENCHMARK(reader_wide_parquet)
    ->ArgName("threads")
    ->Arg(1)
    ->Arg(2)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
#endif

BENCHMARK(reader_wide_csv)->ArgName("threads")->Arg(1)->Arg(2)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(reader_wide_quoted_csv)->ArgName("threads")->Arg(1)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(reader_two_apart)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(reader_getline)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(reader_spillway)->ArgName("threads")->Arg(1)->Arg(2)->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace spillway
