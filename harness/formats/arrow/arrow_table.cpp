#include <algorithm>
#include <numeric>

#include <spillway/harness/formats/arrow/arrow_column.hpp>
#include <spillway/harness/formats/arrow/arrow_table.hpp>
#include <spillway/harness/formats/cells/cell_parser.hpp>
#include <spillway/harness/formats/cells/chunked_source.hpp>
#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Some of a table's columns, batch by batch.
class LeafStream {
 public:
  LeafStream(const OpenArrowStream& open, std::span<const std::size_t> columns, std::string name)
      : name_(std::move(name)) {
    open(columns, *stream_.reset());
    ArrowOwned<ArrowSchema> schema;
    check(stream_->get_schema(&*stream_, schema.reset()));
    leaves_ = leaves_of(*schema);
    if (leaves_.size() != columns.size())
      refuse("{} does not have the columns that it lists; copy or export it again", name_);
    for (const ArrowLeaf& leaf : leaves_) {
      if (!has_text(leaf.type))
        refuse("{}: column {} has the Arrow type {}, which cannot be read; export it as text", name_,
               in_quotes(leaf.name), in_quotes(leaf.type.format));
    }
  }

  [[nodiscard]] std::span<const ArrowLeaf> leaves() const { return leaves_; }

  // False at the end.
  bool next(ArrowOwned<ArrowArray>& batch) {
    check(stream_->get_next(&*stream_, batch.reset()));
    return batch->release != nullptr;
  }

 private:
  void check(int status) {
    if (status == 0) return;
    const char* why = stream_->get_last_error(&*stream_);
    refuse("{} is damaged ({}); copy or export it again", name_,
           printable(split(why != nullptr ? why : "?", '\n').at(0)));
  }

  std::string name_;
  ArrowOwned<ArrowArrayStream> stream_;
  std::vector<ArrowLeaf> leaves_;
};

const ArrowType& value_type(const ArrowType& type) {
  return type.kind == ArrowKind::Dictionary ? type.children[1] : type;
}
bool is_date(const ArrowType& type) {
  return type.kind == ArrowKind::Date || type.kind == ArrowKind::Timestamp;
}

// Types tell all, but for numbers and dates that were stored as text.
std::vector<ColumnEvidence> evidence_of(std::span<const ArrowLeaf> leaves, const OpenArrowStream& open,
                                        const Binding& binding, const ReadOptions& options,
                                        const Context& context) {
  std::vector<ColumnEvidence> evidence = first_evidence(binding.table);
  std::vector<std::size_t> texts;
  for (std::size_t column = 0; column < leaves.size(); ++column) {
    const ArrowType& type = value_type(leaves[column].type);
    if (type.kind != ArrowKind::String && type.kind != ArrowKind::Binary) {
      evidence[column] = {.mark = DecimalMark::Point,
                          .is_calendar = is_date(type) || type.kind == ArrowKind::TimeOfDay,
                          .is_typed = true,
                          .has_zone = type.has_zone};
    } else if (std::ranges::binary_search(binding.styled, column)) {
      texts.push_back(column);
    }
  }
  if (texts.empty()) return evidence;
  const MissingValues missing(options.missing);
  LeafStream stream(open, texts, binding.table.table);
  ArrowOwned<ArrowArray> batch;
  CellColumn cells;
  std::string storage;
  for (; std::ranges::any_of(texts, [&](std::size_t column) { return evidence[column].needs_more(); }) &&
         stream.next(batch);
       context.check()) {
    for (std::size_t at = 0; at < texts.size(); ++at) {
      ArrowColumn(stream.leaves()[at], *batch).copy_texts(cells, storage);
      for (const std::string_view cell : cells.texts) {
        if (!missing.has_text(cell)) evidence[texts[at]].add(cell);
      }
    }
  }
  return evidence;
}

CellParser make_arrow_parser(const ArrowSchema& schema, const OpenArrowStream& open, const InputFile& file,
                             const ReadOptions& options, const TableRequest& request,
                             const Context& context) {
  const std::vector<ArrowLeaf> leaves = leaves_of(schema);
  Binding binding({file.name(), names_of(leaves), leaves.size()}, file, options, request);
  if (request.row_text != RowText::None) {
    binding.needed.resize(leaves.size());
    std::iota(binding.needed.begin(), binding.needed.end(), 0U);
  }
  TableStyle style =
      settle_style(binding, evidence_of(leaves, open, binding, options, context), std::nullopt, options);
  return {std::move(binding), std::move(style), options, request};
}

class ArrowTable final : public ChunkedSource {
 public:
  ArrowTable(CellParser parser, const OpenArrowStream& open, TableFormat format, const TableRequest& request)
      : ChunkedSource(/*is_live=*/false),
        parser_(std::move(parser)),
        schema_(parser_.schema(std::move(format))),
        stream_(open, binding_.needed, schema_.name),
        wants_rows_(request.row_text != RowText::None),
        wanted_(binding_.table.names.size()) {
    for (const std::vector<BoundColumn>* group : {&binding_.columns, &binding_.filters}) {
      for (const auto& [asked, cells] : *group) {
        for (const std::size_t cell : cells) {
          const bool is_time = asked.type == ColumnType::Timestamp && cells.size() == 1;
          (asked.type == ColumnType::Number ? wanted_[cell].numbers
           : is_time                        ? wanted_[cell].times
                                            : wanted_[cell].texts) = true;
        }
      }
    }
    for (Wanted& wanted : wanted_) wanted.texts = wanted.texts || wants_rows_ || request.wants_profiles;
  }

  [[nodiscard]] const TableSchema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return parser_.style().assumptions; }

  [[nodiscard]] std::unique_ptr<BatchSink> make_sink(
      Output& output, std::optional<std::size_t> /*numbers_like*/) const override {
    std::string header;
    for (const std::string& name : binding_.table.names)
      append_cell(&name == binding_.table.names.data() ? header : header += ',', name, {});
    return make_csv_writer(schema_, {{}, "\n", header, binding_.table.names}, output);
  }

 private:
  struct Wanted {
    bool texts = false;
    bool numbers = false;
    bool times = false;
  };

  struct ArrowChunk : Chunk {
    ArrowOwned<ArrowArray> arrays;
    CellBatch cells;
    std::vector<std::string> storage;  // by leaf, and last for the rows
  };

  [[nodiscard]] std::unique_ptr<Chunk> make_chunk() const override { return std::make_unique<ArrowChunk>(); }

  bool read(Chunk& chunk, Deadline /*deadline*/) override {
    return stream_.next(static_cast<ArrowChunk&>(chunk).arrays);
  }

  void parse(Chunk& chunk) const override {
    auto& own = static_cast<ArrowChunk&>(chunk);
    CellBatch& cells = own.cells;
    cells.columns.resize(binding_.table.names.size());
    cells.lines.resize(static_cast<std::size_t>(own.arrays->length));
    std::iota(cells.lines.begin(), cells.lines.end(), 0U);
    own.storage.resize(binding_.needed.size() + 1);
    for (std::size_t at = 0; at < binding_.needed.size(); ++at) copy_column(at, own);
    if (wants_rows_) write_rows(cells, own.storage.back());
    parser_.parse(cells, *chunk.batch);
  }

  void copy_column(std::size_t leaf, ArrowChunk& chunk) const {
    const std::size_t column = binding_.needed[leaf];
    const ArrowType& type = stream_.leaves()[leaf].type;
    const ArrowColumn values(stream_.leaves()[leaf], *chunk.arrays);
    const Wanted& wanted = wanted_[column];
    CellColumn& cells = chunk.cells.columns[column];
    const bool is_moment = is_date(type) && (type.has_zone || parser_.style().columns[column].calendar.zone ==
                                                                  absl::UTCTimeZone());
    if (wanted.numbers) values.copy_numbers(cells.numbers);
    if (wanted.times && (schema_.time_is_calendar ? is_moment : type.kind == ArrowKind::Signed))
      values.copy_times(cells.times);
    cells.texts.clear();
    const bool needs_texts =
        wanted.texts || (wanted.numbers && cells.numbers.empty()) || (wanted.times && cells.times.empty());
    if (needs_texts && !values.copy_texts(cells, chunk.storage[leaf]) &&
        (wants_rows_ || std::ranges::binary_search(binding_.used, column)))
      refuse("{}: column {} holds the character \\u0000, which no text here can; remove it", schema_.name,
             in_quotes(binding_.table.names[column]));
  }

  void write_rows(CellBatch& cells, std::string& text) const {
    const TableColumns& table = binding_.table;
    std::vector<std::size_t> ends;
    ends.reserve(cells.lines.size());
    text.clear();
    for (const std::uint32_t row : cells.lines) {
      for (std::size_t column = 0; column < table.names.size(); ++column)
        append_cell(column == 0 ? text : text += ',',
                    column < table.own() ? cells.columns[column].texts[row]
                                         : table.folder_values[column - table.own()],
                    {});
      ends.push_back(text.size());
    }
    cells.rows.buffer = text;
    cells.rows.texts.clear();
    for (std::size_t start = 0; const std::size_t end : ends) {
      cells.rows.texts.push_back(cells.rows.buffer.substr(start, end - start));
      start = end;
    }
  }

  bool finish(Chunk& chunk) override {
    chunk.batch->first_line = next_row_;
    for (RowFault& fault : chunk.batch->faults) fault.line += next_row_;
    next_row_ += static_cast<std::uint64_t>(static_cast<ArrowChunk&>(chunk).arrays->length);
    return false;
  }

  CellParser parser_;
  const Binding& binding_ = parser_.binding();
  TableSchema schema_;
  LeafStream stream_;
  bool wants_rows_;
  std::vector<Wanted> wanted_;  // by column
  std::uint64_t next_row_ = 1;
};

}  // namespace

[[gnu::cold]] std::unique_ptr<BatchSource> open_arrow_table(const ArrowSchema& schema,
                                                            const OpenArrowStream& open, TableFormat format,
                                                            const InputFile& file, const ReadOptions& options,
                                                            const TableRequest& request,
                                                            const Context& context) {
  return std::make_unique<ArrowTable>(make_arrow_parser(schema, open, file, options, request, context), open,
                                      std::move(format), request);
}

}  // namespace spillway
