#include <algorithm>
#include <optional>

#include <spillway/baselines/offline/static_join.hpp>
#include <spillway/harness/experiment/bounds/bounds.hpp>
#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

namespace spillway {
namespace {

// Counts each relation's rows by key. It holds the rows themselves only if some are to be written.
class Relations : public EventConsumer {
 public:
  Relations(const StaticSpec& spec, Context& context) : spec_(spec) {
    EventDecoder decoder(spec.relations, context,
                         spec.keep_path.empty() ? RowText::None : RowText::AsWritten);
    decoder.read_all(*this);
    counts_ = decoder.counts();
  }

  void open(std::size_t source, const TableSchema& schema) { files_.push_back({schema.name, source}); }

  bool take(const RowEvent& event) {
    if (event.lacks_key) return true;
    const std::uint32_t key = keys_.intern(event.key.text);
    if (key == components_.size()) components_.emplace_back(spec_.relations.sources.size());
    if (++counts_.events == UINT32_MAX)
      refuse("bound static takes fewer than 2^32 rows; keep fewer with `where`");
    ++components_[key][event.stream];
    if (spec_.keep_path.empty()) return true;
    texts_.append(event.row_text().data(), event.row_text().size());
    rows_.push_back(
        {event.batch->line(event.row), texts_.size(), key, static_cast<std::uint32_t>(files_.size() - 1)});
    return true;
  }

  [[nodiscard]] const InputCounts& counts() const { return counts_; }
  [[nodiscard]] std::span<const offline::Component> components() const { return components_; }

  // Of each key and relation, the first rows.
  void write(std::vector<offline::Component> kept, Output& output) const {
    output.write("relation,file,line,key,row\n");
    std::size_t start = 0;
    for (const HeldRow& row : rows_) {
      const std::string_view text(texts_.begin() + start, row.text_end - start);
      start = row.text_end;
      const File& file = files_[row.file];
      std::uint32_t& to_keep = kept[row.key][file.relation];
      if (to_keep == 0) continue;
      --to_keep;
      output.write(fmt::format("{},{},{},{},{}\n", file.relation + 1, csv_text(file.name), row.line,
                               csv_text(format_key(keys_.text(row.key))), csv_text(text)));
    }
    output.commit();
  }

 private:
  struct File {
    std::string name;
    std::size_t relation;
  };

  struct HeldRow {
    std::uint64_t line;
    std::size_t text_end;
    std::uint32_t key;
    std::uint32_t file;
  };

  const StaticSpec& spec_;
  InputCounts counts_;
  KeyTable keys_;
  std::vector<offline::Component> components_;
  std::vector<File> files_;
  GrowingArray<HeldRow> rows_;
  GrowingArray<char> texts_;
};

}  // namespace

StaticBounds bound_static(const StaticSpec& spec, Context& context) {
  std::optional<Output> keep_file;
  if (!spec.keep_path.empty()) keep_file.emplace(spec.keep_path);
  const Relations relations(spec, context);
  const auto components = relations.components();
  StaticBounds bounds{relations.counts(), spec.relations.sources.size(), components.size()};
  try {
    bounds.exact_results = offline::join_size(components);
  } catch (const std::overflow_error& error) {
    refuse("{}, which is the limit; join fewer relations, or fewer rows with `where`", error.what());
  }
  if (bounds.exact_results == 0) {
    context.warn(message(
        "the join has no results: no key is in every relation; check `key`, and note that keys are text"));
  }

  context.begin("finding the optimum", 1);
  bounds.memories = sizes_in_tuples(spec.memories, bounds.input.events);
  const std::size_t most = std::min<std::size_t>(std::ranges::max(bounds.memories), bounds.input.events);
  bounds.optimum = offline::static_curve(components, most);
  bounds.greedy = offline::greedy_curve(components, most);
  bounds.random = offline::random_curve(components, most, spec.seed);
  if (keep_file) relations.write(offline::best_subset(components, most), *keep_file);
  return bounds;
}

}  // namespace spillway
