#include <algorithm>
#include <optional>

#include <spillway/baselines/offline/static_join.hpp>
#include <spillway/harness/experiment/bound_static.hpp>
#include <spillway/harness/experiment/no_results.hpp>
#include <spillway/harness/input/filter_use.hpp>
#include <spillway/harness/input/paths.hpp>
#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Counts each relation's rows by key. It holds the rows themselves only if some are to be written.
class Relations {
 public:
  Relations(const StaticSpec& spec, Console& console) : spec_(spec) {
    FilterUse filters(spec.read.where);
    for (std::uint32_t relation = 0; relation < spec.relations.size(); ++relation) {
      const auto& [operand, key] = spec.relations[relation];
      const std::uint64_t before = counts_.events;
      console.begin("reading " + operand, 1);
      for (const std::string& path : expand_path(operand)) {
        RecordReader reader(path, spec.read, {.labels = {key}});
        filters.add(reader, console);
        files_.push_back({reader.name(), relation});
        reader.read([&](const RecordBlock& block) { add(block, relation); }, console);
        counts_.filtered += reader.filtered();
        counts_.bad += reader.bad();
      }
      if (counts_.events == before)
        refuse("{} has no events: no row with a key was read; check the file, --key and any --where",
               operand);
    }
    filters.check();
    if (counts_.empty_key > 0)
      console.note("skipped " + count_of(counts_.empty_key, "row") + " with an empty key");
    if (counts_.filtered > 0) console.note("--where left out " + count_of(counts_.filtered, "row"));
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
                               csv_text(spell_key(keys_.text(row.key))), csv_text(text)));
    }
    output.commit();
  }

 private:
  struct File {
    std::string name;
    std::uint32_t relation;
  };

  struct HeldRow {
    std::uint64_t line;
    std::size_t text_end;
    std::uint32_t key;
    std::uint32_t file;
  };

  void add(const RecordBlock& block, std::uint32_t relation) {
    for (std::size_t at = 0; at < block.records.size(); ++at) {
      const Label& label = block.labels[at];
      if (label.text.empty()) {
        ++counts_.empty_key;
        continue;
      }
      const std::uint32_t key = keys_.intern(label.text, label.hash);
      if (key == components_.size()) components_.emplace_back(spec_.relations.size());
      if (++counts_.events == UINT32_MAX)
        refuse("bound static takes fewer than 2^32 rows; keep fewer with --where");
      ++components_[key][relation];
      if (spec_.keep_path.empty()) continue;
      const Row& row = block.rows.rows[block.records[at].row];
      texts_.append(row.text.data(), row.text.size());
      rows_.push_back(
          {block.first_line + row.line, texts_.size(), key, static_cast<std::uint32_t>(files_.size() - 1)});
    }
  }

  const StaticSpec& spec_;
  InputCounts counts_;
  KeyTable keys_;
  std::vector<offline::Component> components_;
  std::vector<File> files_;
  GrowingArray<HeldRow> rows_;
  GrowingArray<char> texts_;
};

}  // namespace

StaticBounds bound_static(const StaticSpec& spec, Console& console) {
  std::optional<Output> keep_file;
  if (!spec.keep_path.empty()) keep_file.emplace(spec.keep_path);
  const Relations relations(spec, console);
  const auto components = relations.components();
  StaticBounds bounds{relations.counts(), spec.relations.size(), components.size()};
  try {
    bounds.exact_results = offline::join_size(components);
  } catch (const std::overflow_error& error) {
    refuse("{}, which is the limit; join fewer relations, or fewer rows with --where", error.what());
  }
  if (bounds.exact_results == 0) {
    console.warn(
        "the join has no results: no key is in every relation; check --key, and note that keys are text");
  }

  console.begin("finding the optimum", 1);
  bounds.memories = sizes_in_tuples(spec.memories, bounds.input.events);
  const std::size_t most = std::min<std::size_t>(std::ranges::max(bounds.memories), bounds.input.events);
  bounds.optimum = offline::static_curve(components, most);
  bounds.greedy = offline::greedy_curve(components, most);
  bounds.random = offline::random_curve(components, most, spec.seed);
  if (keep_file) relations.write(offline::best_subset(components, most), *keep_file);
  return bounds;
}

}  // namespace spillway
