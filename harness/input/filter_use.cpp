#include <spillway/harness/input/filter_use.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

void FilterUse::add(const RecordReader& reader, Console& console) {
  const std::vector<std::string>& columns = reader.file().dialect().columns;
  for (const Filter& filter : filters_) {
    if (reader.decoder().applies(filter)) {
      applied_.insert(filter.text());
    } else if (!columns.empty()) {
      columns_.insert(columns.begin(), columns.end());
      console.note(fmt::format("{} has no column {}, so --where {} does not apply to it", reader.name(),
                               in_quotes(filter.column()), in_quotes(filter.text())));
    }
  }
}

void FilterUse::check() const {
  for (const Filter& filter : filters_) {
    if (applied_.contains(filter.text())) continue;
    refuse("--where {}: no file has a column {}; {}", in_quotes(filter.text()), in_quotes(filter.column()),
           suggest(filter.column(), std::vector(columns_.begin(), columns_.end()), "columns"));
  }
}

}  // namespace spillway
