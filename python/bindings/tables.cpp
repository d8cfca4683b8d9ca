#include <algorithm>
#include <optional>

#include <spillway/harness/formats/arrow/arrow_column.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/python/bindings/tables.hpp>

namespace spillway {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";

// The stream's producer may wait, or need the interpreter's lock on another thread.
ArrowSource hold_stream(nb::handle capsule, const std::string& name, const Context& context) {
  auto* given = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (given == nullptr || given->release == nullptr) {
    PyErr_Clear();
    refuse("{}: its __arrow_c_stream__ gave no stream that can be read; convert it to a pyarrow table", name);
  }
  const nb::gil_scoped_release unlocked;
  const ArrowStream stream = read_arrow_stream([&](ArrowArrayStream& own) { std::swap(own, *given); }, name);
  return hold_in_memory({stream.leaves, [&] {
                           context.check();
                           return stream.next();
                         }});
}

// A table whose columns are converted only when they are asked for.
class LazyColumns {
 public:
  LazyColumns(nb::handle source, std::string name, std::vector<ArrowLeaf> leaves, const Context& context)
      : source_(share_across_threads<nb::object>(nb::borrow(source))),
        name_(std::move(name)),
        leaves_(std::move(leaves)),
        context_(context) {}

  ArrowStream open(std::span<const std::size_t> wanted) {
    std::vector<std::size_t> columns;
    for (const std::size_t leaf : wanted) columns.push_back(leaves_[leaf].path[0]);
    columns.erase(std::ranges::unique(columns).begin(), columns.end());
    if (!converted_.open || !std::ranges::includes(columns_, columns)) {
      const nb::gil_scoped_acquire lock;
      converted_ = hold_stream(source_->attr("select")(columns), name_, context_);
      columns_ = columns;
    }
    std::vector<std::size_t> places;
    for (const std::size_t leaf : wanted) {
      std::vector<std::size_t> path = leaves_[leaf].path;
      path[0] = static_cast<std::size_t>(std::ranges::find(columns_, path[0]) - columns_.begin());
      const auto found = std::ranges::find(converted_.leaves, path, &ArrowLeaf::path);
      if (found == converted_.leaves.end())
        refuse("{}: column {} has changed while it was read; give a copy", name_,
               in_quotes(leaves_[leaf].name));
      places.push_back(static_cast<std::size_t>(found - converted_.leaves.begin()));
    }
    ArrowStream stream = converted_.open(places);
    for (std::size_t at = 0; at < wanted.size(); ++at) stream.leaves[at].name = leaves_[wanted[at]].name;
    return stream;
  }

 private:
  std::shared_ptr<nb::object> source_;
  std::string name_;
  std::vector<ArrowLeaf> leaves_;
  const Context& context_;
  std::vector<std::size_t> columns_;  // that were last converted, in order
  ArrowSource converted_;
};

ArrowSource source_of(nb::handle source, const std::string& name, const Context& context) {
  ArrowSource whole = hold_stream(source.attr("stream")(), name, context);
  if (!nb::hasattr(source, "select")) return whole;
  const auto lazy = std::make_shared<LazyColumns>(source, name, whole.leaves, context);
  return {whole.leaves, [lazy](std::span<const std::size_t> leaves) { return lazy->open(leaves); }};
}

nb::capsule stream_capsule(const Columns& columns) {
  auto stream = std::make_unique<ArrowArrayStream>();
  export_table(columns.table, *stream);
  return {stream.release(), kStreamCapsule, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> own(static_cast<ArrowArrayStream*>(pointer));
            if (own->release != nullptr) own->release(own.get());
          }};
}

nb::object value_of(const ArrowValues* values, std::int64_t row) {
  if (values == nullptr) return nb::none();
  const ArrowType& type = values->type;
  if (type.kind == ArrowKind::Boolean) return nb::bool_(values->bit(1, row));
  if (type.kind == ArrowKind::Signed) return nb::int_(values->integer(row));
  if (type.kind == ArrowKind::Unsigned) return nb::int_(static_cast<std::uint64_t>(values->integer(row)));
  if (type.kind == ArrowKind::Float && type.size == 8) return nb::float_(values->fixed<double>(row));
  std::string text;
  values->append_text(row, text);
  if (type.kind == ArrowKind::Float) return nb::float_(to_python(text.empty() ? "nan" : text));
  return to_python(text);
}

// Some rows of every column, as Python's own values.
std::vector<nb::list> lists_of(const Columns& columns, std::int64_t first, std::int64_t end,
                               const std::vector<std::size_t>& wanted) {
  const ArrowStream stream =
      read_arrow_stream([&](ArrowArrayStream& own) { export_table(columns.table, own); }, "");
  const ArrowBatch whole = stream.next();
  ArrowArray rows = *whole;
  rows.offset = std::clamp<std::int64_t>(first, 0, whole->length);
  rows.length = std::clamp(end, rows.offset, whole->length) - rows.offset;
  std::vector<nb::list> lists(wanted.size());
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    ArrowColumn(stream.leaves.at(wanted[at]), rows)
        .for_each_value(
            [&](const ArrowValues* values, std::int64_t row) { lists[at].append(value_of(values, row)); });
  }
  return lists;
}

// A column's name, its Arrow format, its width or 0 for text, and each value's bytes or None.
using ColumnCells = std::tuple<std::string, std::string, std::size_t, nb::list>;

Columns columns_from(const std::vector<ColumnCells>& all) {
  BuiltTable table;
  for (const auto& [name, format, width, cells] : all) {
    BuiltColumn& column = table.emplace_back(name, BuiltType{format, width});
    for (const nb::handle cell : cells) {
      const std::string bytes = cell.is_none() ? "" : from_python(nb::cast<nb::bytes>(cell));
      column.append(cell.is_none() ? Cell() : bytes);
    }
  }
  return Columns(std::move(table));
}

std::vector<ColumnCells> cells_of(const Columns& columns) {
  std::vector<ColumnCells> all;
  for (const BuiltColumn& column : *columns.table) {
    nb::list cells;
    for (std::size_t row = 0; row < column.size(); ++row) {
      const Cell cell = column[row];
      cells.append(cell ? nb::object(nb::bytes(cell->data(), cell->size())) : nb::none());
    }
    all.emplace_back(column.name(), column.type().format, column.type().width, cells);
  }
  return all;
}

}  // namespace

std::shared_ptr<const GivenTables> given_tables(const nb::dict& sources, const Context& context) {
  auto tables = std::make_shared<GivenTables>();
  for (const auto [key, source] : sources) {
    const auto name = nb::cast<std::string>(key);
    tables->by_operand[name] = source_of(source, name, context);
  }
  tables->read_parquet = [&context](const std::string& path) {
    const nb::gil_scoped_acquire lock;
    const nb::object open = nb::module_::import_("spillway._sources").attr("ParquetSource");
    return source_of(open(nb::bytes(path.data(), path.size())), path, context);
  };
  return tables;
}

void bind_tables(nb::module_& module) {
  nb::class_<Columns>(module, "Columns")
      .def_static("of", &columns_from)
      .def("cells", &cells_of)
      .def("stream", &stream_capsule)
      .def("lists", &lists_of)
      .def("rows", [](const Columns& self) { return self.table->empty() ? 0 : self.table->front().size(); })
      .def("names", [](const Columns& self) {
        nb::list names;
        for (const BuiltColumn& column : *self.table) names.append(to_python(column.name()));
        return names;
      });
}

}  // namespace spillway
