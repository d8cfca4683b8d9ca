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

// Some rows of a batch, which they keep alive.
struct ArrowSlice {
  ArrowBatch whole;
  ArrowArray rows{};
};

// Cuts long batches, so that a slice and its cells stay in cache, and threads can share the work.
class SlicedStream {
 public:
  SlicedStream(const ArrowSource& source, std::span<const std::size_t> columns, const std::string& name)
      : stream_(source.open(columns)) {
    if (stream_.leaves.size() != columns.size())
      refuse("{} does not have the columns that it lists; copy or export it again", name);
  }

  [[nodiscard]] std::span<const ArrowLeaf> leaves() const { return stream_.leaves; }
  void blank_out(std::size_t leaf) { stream_.leaves[leaf].type = {ArrowKind::Null}; }

  // False at the end.
  bool next(ArrowSlice& slice) {
    for (; !batch_ || taken_ == batch_->length; taken_ = 0) {
      if (batch_ = stream_.next(); !batch_) return false;
    }
    slice = {batch_, *batch_};
    slice.rows.offset += taken_;
    taken_ += slice.rows.length = std::min(batch_->length - taken_, std::exchange(most_rows_, kMaxRows));
    return true;
  }

 private:
  static constexpr std::int64_t kMaxRows = 4096;

  ArrowStream stream_;
  ArrowBatch batch_;
  std::int64_t taken_ = 0;
  std::int64_t most_rows_ = 32;  // few at first, since a table's first batch is decoded row by row
};

const ArrowType& value_type(const ArrowType& type) {
  return type.kind == ArrowKind::Dictionary ? type.children[1] : type;
}
bool is_date(const ArrowType& type) {
  return type.kind == ArrowKind::Date || type.kind == ArrowKind::Timestamp;
}

// Types tell all, but for numbers and dates that were stored as text.
std::vector<ColumnEvidence> evidence_of(std::span<const ArrowLeaf> leaves, const ArrowSource& source,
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
  SlicedStream stream(source, texts, binding.table.table);
  ArrowSlice slice;
  CellColumn cells;
  std::string storage;
  for (; std::ranges::any_of(texts, [&](std::size_t column) { return evidence[column].needs_more(); }) &&
         stream.next(slice);
       context.check()) {
    for (std::size_t at = 0; at < texts.size(); ++at) {
      ArrowColumn(stream.leaves()[at], slice.rows).copy_texts(cells, storage);
      for (const std::string_view cell : cells.texts) {
        if (!missing.has_text(cell)) evidence[texts[at]].add(cell);
      }
    }
  }
  return evidence;
}

// A column that is only profiled or copied need not stop the reading. Returns a note on each such one.
std::vector<std::string> blank_out_unknown_types(SlicedStream& stream, const Binding& binding) {
  std::vector<std::string> notes;
  for (std::size_t at = 0; at < binding.needed.size(); ++at) {
    const ArrowLeaf& leaf = stream.leaves()[at];
    if (has_text(leaf.type)) continue;
    const std::string fault = fmt::format("column {} has the Arrow type {}, which cannot be read",
                                          in_quotes(leaf.name), in_quotes(leaf.type.format));
    if (std::ranges::binary_search(binding.used, binding.needed[at]))
      refuse("{}: {}; export it as text", binding.table.table, fault);
    notes.push_back(fault + ", so it counts as empty");
    stream.blank_out(at);
  }
  return notes;
}

// Python spells them with a capital.
void fold_truth_values(std::span<const ArrowLeaf> leaves, Binding& binding) {
  for (std::vector<BoundColumn>* group : {&binding.columns, &binding.filters}) {
    for (auto& [request, cells] : *group) {
      if (cells.empty() || cells[0] >= leaves.size() || leaves[cells[0]].type.kind != ArrowKind::Boolean)
        continue;
      for (const char* truth : {"true", "false"}) {
        if (equal_folded(request.condition.value, truth)) request.condition.value = truth;
      }
    }
  }
}

class ArrowTable final : public ChunkedSource {
 public:
  ArrowTable(CellParser parser, SlicedStream stream, TableFormat format, const TableRequest& request,
             bool is_live)
      : ChunkedSource(is_live),
        parser_(std::move(parser)),
        schema_(parser_.schema(std::move(format))),
        stream_(std::move(stream)),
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
    ArrowSlice slice;
    CellBatch cells;
    std::vector<std::string> storage;  // by leaf, and last for the rows
  };

  [[nodiscard]] std::unique_ptr<Chunk> make_chunk() const override { return std::make_unique<ArrowChunk>(); }

  bool read(Chunk& chunk, Deadline /*deadline*/) override {
    return stream_.next(static_cast<ArrowChunk&>(chunk).slice);
  }

  void parse(Chunk& chunk) const override {
    auto& own = static_cast<ArrowChunk&>(chunk);
    CellBatch& cells = own.cells;
    cells.columns.resize(binding_.table.names.size());
    cells.lines.resize(static_cast<std::size_t>(own.slice.rows.length));
    std::iota(cells.lines.begin(), cells.lines.end(), 0U);
    own.storage.resize(binding_.needed.size() + 1);
    for (std::size_t at = 0; at < binding_.needed.size(); ++at) copy_column(at, own);
    if (wants_rows_) write_rows(cells, own.storage.back());
    parser_.parse(cells, *chunk.batch);
  }

  void copy_column(std::size_t leaf, ArrowChunk& chunk) const {
    const std::size_t column = binding_.needed[leaf];
    const ArrowType& type = stream_.leaves()[leaf].type;
    const ArrowColumn values(stream_.leaves()[leaf], chunk.slice.rows);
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
    next_row_ += static_cast<std::uint64_t>(static_cast<ArrowChunk&>(chunk).slice.rows.length);
    return false;
  }

  CellParser parser_;
  const Binding& binding_ = parser_.binding();
  TableSchema schema_;
  SlicedStream stream_;
  bool wants_rows_;
  std::vector<Wanted> wanted_;  // by column
  std::uint64_t next_row_ = schema_.counts_from_zero() ? 0 : 1;
};

}  // namespace

[[gnu::cold]] std::unique_ptr<BatchSource> open_arrow_table(const ArrowSource& source, TableFormat format,
                                                            const InputFile& file, const ReadOptions& options,
                                                            const TableRequest& request,
                                                            const Context& context) {
  std::vector<ArrowLeaf> leaves = source.leaves;
  Binding binding({file.name(), names_of(leaves), leaves.size()}, file, options, request);
  if (request.row_text != RowText::None) {
    binding.needed.resize(leaves.size());
    std::iota(binding.needed.begin(), binding.needed.end(), 0U);
  }
  SlicedStream stream(source, binding.needed, file.name());
  const std::vector<std::string> notes = blank_out_unknown_types(stream, binding);
  for (std::size_t at = 0; at < binding.needed.size(); ++at) leaves[binding.needed[at]] = stream.leaves()[at];
  fold_truth_values(leaves, binding);
  format.has_durations = binding.time.size() == 1 && binding.time[0] < leaves.size() &&
                         leaves[binding.time[0]].type.kind == ArrowKind::Duration;
  TableStyle style =
      settle_style(binding, evidence_of(leaves, source, binding, options, context), std::nullopt, options);
  style.assumptions.insert(style.assumptions.end(), notes.begin(), notes.end());
  return std::make_unique<ArrowTable>(CellParser(std::move(binding), std::move(style), options, request),
                                      std::move(stream), std::move(format), request,
                                      options.chunking.is_live);
}

}  // namespace spillway
