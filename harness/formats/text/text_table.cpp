#include <mutex>

#include <spillway/harness/formats/cells/cell_parser.hpp>
#include <spillway/harness/formats/cells/chunked_source.hpp>
#include <spillway/harness/formats/text/header_rows.hpp>
#include <spillway/harness/formats/text/row_splitter.hpp>
#include <spillway/harness/formats/text/text_evidence.hpp>
#include <spillway/harness/formats/text/text_table.hpp>
#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/rate_limit.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

CellParser make_parser(TableFile& file, const InputFile& input, const WantedNames& wanted,
                       const ReadOptions& options, const TableRequest& request, Context& context) {
  Binding binding(file.dialect().columns, input, options, request);
  const std::vector<ColumnEvidence> evidence =
      gather_evidence(file, input, wanted, binding, options, context);
  TableStyle style = settle_style(binding, evidence, delimiter_of(file.dialect()), options);
  return {std::move(binding), std::move(style), options, request};
}

class TextTable final : public ChunkedSource {
 public:
  TextTable(const InputFile& input, const WantedNames& wanted, const ReadOptions& options,
            const TableRequest& request, Context& context)
      : ChunkedSource(options.chunking.is_live),
        file_(input, options, wanted, context),
        parser_(make_parser(file_, input, wanted, options, request, context)),
        splitter_(dialect_, parser_.binding(), request.row_text, options.quote.has_value()),
        schema_(parser_.schema({dialect_.is_json ? "jsonl" : "csv", delimiter_of(dialect_),
                                dialect_.syntax.is_aligned, dialect_.has_header, dialect_.rows_above,
                                file_.source().layers})),

        context_(context),
        writes_rows_(request.row_text == RowText::Padded),
        passed_{.had_stray_bytes = file_.began_with_stray_bytes()} {}

  [[nodiscard]] const TableSchema& schema() const override { return schema_; }

  [[nodiscard]] std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    const auto note_count = [&](std::uint64_t count, const char* what, const std::string& where = "") {
      if (count > 0) notes.push_back("passed over " + count_of(count, what) + where);
    };
    note_count(dialect_.rows_above, "title or comment row", " above the table");
    note_count(dialect_.unit_rows, "row",
               " of units below the header, from " + in_quotes(dialect_.first_unit_row));
    if (passed_.had_stray_bytes)
      notes.push_back(message("bytes that are not UTF-8 were read as Latin-1; `encoding` says otherwise"));
    const std::vector<std::string>& names = dialect_.columns.names;
    const std::vector<std::size_t>& time = parser_.binding().time;
    if (dialect_.has_header && (time.empty() ? std::ranges::any_of(names, is_number_or_date)
                                             : is_number_or_date(parser_.binding().table.names[time[0]])))
      notes.push_back(in_quotes(dialect_.header) +
                      message(" was taken as the header; if it is data, give `no-header`"));
    if (dialect_.has_more_fields)
      notes.push_back(
          fmt::format("only its first {} fields, and those asked for, are columns", kMaxUnaskedFields));
    notes.insert(notes.end(), parser_.style().assumptions.begin(), parser_.style().assumptions.end());
    note_count(passed_.repeated_headers, "repeated header");
    note_count(passed_.annotations, "row", " of titles, comments or units between tables");
    note_count(passed_.null_lines, "null line");
    if (passed_.other_headers > 0)
      notes.push_back(
          fmt::format("took the columns' order from {}", count_of(passed_.other_headers, "later header")));
    if (writes_rows_ && !passed_.added_column.empty())
      notes.push_back(fmt::format("rows were written in the first header's columns, so without {}",
                                  in_quotes(passed_.added_column)));
    return notes;
  }

  [[nodiscard]] std::unique_ptr<BatchSink> make_sink(Output& output,
                                                     std::optional<std::size_t> numbers_like) const override {
    if (dialect_.is_json) return make_json_writer(schema_, file_.line_end(), output);
    const Binding& binding = parser_.binding();
    const bool has_comma = numbers_like && dialect_.syntax.delimiter != ',' &&
                           std::ranges::any_of(binding.columns[*numbers_like].cells, [&](std::size_t cell) {
                             return parser_.style().columns[cell].mark == DecimalMark::Comma;
                           });
    return make_csv_writer(
        schema_, {dialect_.syntax, file_.line_end(), splitter_.header(), binding.table.names, has_comma},
        output);
  }

  [[gnu::cold]] bool serialize_position(StateArchive& archive) override {
    RowLayout layout = layout_ ? *layout_ : RowLayout{};
    archive(position_, next_line_, passed_.repeated_headers, passed_.other_headers, passed_.annotations,
            passed_.null_lines, passed_.had_stray_bytes, passed_.added_column, layout.cell_of, layout.width,
            layout.named, layout.lacked, layout.added);
    if (!archive.is_loading()) return true;
    if (!layout.cell_of.empty()) layout_ = std::make_shared<const RowLayout>(std::move(layout));
    return file_.skip_to(position_);
  }

 private:
  struct OwnChunk : Chunk, TextChunk {
    TableFile::Position end;
  };

  [[nodiscard]] std::unique_ptr<Chunk> make_chunk() const override { return std::make_unique<OwnChunk>(); }

  bool read(Chunk& chunk, Deadline deadline) override {
    auto& own = static_cast<OwnChunk&>(chunk);
    if (!file_.next(own.text, deadline)) return false;
    own.end = file_.position();
    if (file_.has_overdue_quote() && quote_warnings_.allows()) warn_of_open_quote();
    const std::scoped_lock lock(layout_mutex_);
    own.layout_before = layout_;
    return true;
  }

  void warn_of_open_quote() {
    context_.warn(
        message("{}: line {}: a quote is open, and later rows wait for it to close; give `quote` none if "
                "quotes are plain text",
                schema_.name, next_line_));
  }

  void parse(Chunk& chunk) const override {
    auto& own = static_cast<OwnChunk&>(chunk);
    splitter_.split(own, chunk.batch->faults);
    parser_.parse(own.cells, *chunk.batch);
  }

  bool finish(Chunk& chunk) override {
    auto& own = static_cast<OwnChunk&>(chunk);
    passed_.had_stray_bytes = passed_.had_stray_bytes || own.passed.had_stray_bytes;
    // It was parsed before an earlier chunk's header was seen.
    const bool is_stale = own.layout_before != layout_;
    if (is_stale) {
      own.layout_before = layout_;
      chunk.batch->faults.clear();
      parse(chunk);
    }
    chunk.batch->first_line = next_line_;
    for (RowFault& fault : chunk.batch->faults) fault.line += next_line_;
    next_line_ += own.lines;
    position_ = own.end;
    passed_.add(own.passed);
    const std::scoped_lock lock(layout_mutex_);
    layout_ = own.layout_after;
    return is_stale;
  }

  void check_end() const override {
    if (!file_.stopped_at_long_row()) return;
    refuse(
        "{}: line {}: the row is longer than {} MiB, which is the limit; look for a quote that is never "
        "closed, or give `quote` none",
        schema_.name, next_line_, kMaxRowBytes >> 20U);
  }

  TableFile file_;
  const Dialect& dialect_ = file_.dialect();
  CellParser parser_;
  RowSplitter splitter_;
  TableSchema schema_;

  Context& context_;
  RateLimit quote_warnings_;
  bool writes_rows_;
  PassedOver passed_;
  std::uint64_t next_line_ = dialect_.data_line;
  TableFile::Position position_ = file_.position();  // after the last batch, whereas the file is further
  std::mutex layout_mutex_;
  std::shared_ptr<const RowLayout> layout_;
};

}  // namespace

std::unique_ptr<BatchSource> open_text_table(const InputFile& file, const ReadOptions& options,
                                             const TableRequest& request, Context& context) {
  return std::make_unique<TextTable>(file, WantedNames(file, options, request), options, request, context);
}

}  // namespace spillway
