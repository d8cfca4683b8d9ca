#include <concepts>

#include <spillway/harness/push/workload_table.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/workload_rows.hpp>

namespace spillway {
namespace {

class WorkloadColumns {
 public:
  explicit WorkloadColumns(const Context& context) : context_(context) {}

  void header(std::string_view names) { names_ = split(names, ','); }
  void row(const auto&... cells) {
    context_.check();
    if (table_.empty()) (table_.emplace_back(names_[table_.size()], type_of(cells)), ...);
    auto column = table_.begin();
    (append(*column++, cells), ...);
  }
  BuiltTable finish() {
    while (table_.size() < names_.size()) table_.emplace_back(names_[table_.size()], BuiltType::texts());
    return std::move(table_);
  }

 private:
  static BuiltType type_of(std::string_view /*text*/) { return BuiltType::texts(); }
  static BuiltType type_of(std::integral auto /*number*/) { return BuiltType::integers(); }
  static BuiltType type_of(std::optional<double> /*number*/) { return BuiltType::numbers(); }
  static BuiltType type_of(UtcTime /*time*/) { return {"tsn:UTC", 8}; }

  static void append(BuiltColumn& column, std::string_view text) {
    column.append(text.empty() ? Cell() : text);
  }
  static void append(BuiltColumn& column, std::integral auto number) {
    column.append_value(static_cast<std::int64_t>(number));
  }
  static void append(BuiltColumn& column, std::optional<double> number) {
    number ? column.append_value(*number) : column.append(std::nullopt);
  }
  static void append(BuiltColumn& column, UtcTime time) { column.append_value(time.nanoseconds); }

  const Context& context_;
  std::vector<std::string> names_;
  BuiltTable table_;
};

}  // namespace

BuiltTable workload_table(const NamedOptions& workload, std::uint64_t seed, const Context& context) {
  WorkloadColumns columns(context);
  write_workload(workload, seed, columns);
  return columns.finish();
}

}  // namespace spillway
