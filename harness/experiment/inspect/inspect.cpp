#include <spillway/harness/experiment/inspect/inspect.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

namespace spillway {
namespace {

struct Profiler : EventConsumer {
  static constexpr bool kTakesOnlyBatches = true;

  Profiler(const TraceSpec& spec, bool counts_keys) : counters(counts_keys ? spec.sources.size() : 0) {
    for (const SourceSpec& source : spec.sources) tables.emplace_back(source, spec);
  }

  void open(std::size_t source, const TableSchema& schema) { tables[current = source].begin_file(schema); }
  void prepare_batch(const ColumnBatch& batch, std::size_t slot) {
    if (!counters.empty()) counters[current].prepare(batch.columns.back().texts, slot);
  }
  void take_batch(const ColumnBatch& batch, std::size_t slot) {
    if (!counters.empty()) counters[current].add(batch.columns.back().texts, slot);
  }
  void end_batch(const ColumnBatch& batch) { tables[current].add(batch); }

  std::vector<TableProfile> finish(Context& context) {
    for (const TableProfile& table : tables) {
      if (table.leaping == 0) continue;
      context.warn(
          message("{}: the time of {} leaps far ahead and then returns, first on line {}; shed and "
                  "`lateness` set such rows aside",
                  table.name, count_of(table.leaping, "row"), table.first_leaping_line));
    }
    return std::move(tables);
  }

  std::vector<TableProfile> tables;
  std::vector<KeyCounter> counters;  // of the last column
  std::size_t current = 0;
};

}  // namespace

Inspection inspect_tables(TraceSpec spec, bool counts_keys, Context& context) {
  for (SourceSpec& source : spec.sources) {
    const ColumnSelector time = source.roles.selector(role::kTime);
    ColumnSelector key = source.roles.selector(role::kKey);
    key.is_optional = true;
    (source.roles = {}).add(role::kTime, time);
    if (counts_keys) source.roles.add(role::kKey, key);
  }
  Profiler profiler(spec, counts_keys);
  EventDecoder(spec, context, RowText::None, /*wants_profiles=*/true).read_all(profiler);
  for (std::size_t at = 0; at < profiler.counters.size(); ++at)
    profiler.tables[at].keys = profiler.counters[at].totals();
  return {profiler.finish(context)};
}

Inspection inspect_join(const JoinSpec& spec, Context& context) {
  Profiler profiler(spec.trace, /*counts_keys=*/false);
  const JoinJob job = prepare_join(
      spec, context,
      {std::bind_front(&Profiler::open, &profiler), std::bind_front(&Profiler::end_batch, &profiler)});
  return {profiler.finish(context), profile_join(job)};
}

}  // namespace spillway
