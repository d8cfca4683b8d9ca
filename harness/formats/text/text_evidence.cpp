#include <algorithm>

#include <spillway/harness/formats/text/row_splitter.hpp>
#include <spillway/harness/formats/text/text_evidence.hpp>

namespace spillway {
namespace {

Binding needing(Binding binding, std::vector<std::size_t> columns) {
  std::erase_if(columns, [&](std::size_t column) { return column >= binding.table.own(); });
  binding.needed = std::move(columns);
  return binding;
}

// Sees the rows as the parser will, so under their own headers.
class EvidenceReader {
 public:
  EvidenceReader(const Dialect& dialect, Binding binding, std::vector<std::size_t> columns,
                 const ReadOptions& options, std::vector<ColumnEvidence>& evidence)
      : binding_(needing(std::move(binding), std::move(columns))),
        missing_(options.missing),
        evidence_(evidence),
        splitter_(dialect, binding_, RowText::None, /*trusts_quotes=*/true) {}

  // Past the first rows a column stops once it is settled, so that it cannot matter where a chunk ends.
  void read_on(std::string text) {
    stops_when_settled_ = true;
    look_at(std::move(text));
  }

  void look_at(std::string text, std::size_t most_rows = SIZE_MAX) {
    std::vector<RowFault> faults;
    if (binding_.needed.empty()) return;
    chunk_.text = std::move(text);
    splitter_.split(chunk_, faults);
    chunk_.layout_before = chunk_.layout_after;
    for (const std::size_t column : binding_.needed) {
      const std::span<const std::string_view> cells = chunk_.cells.columns[column].texts;
      for (const std::string_view cell : cells.first(std::min(most_rows, cells.size()))) {
        if (stops_when_settled_ && !evidence_[column].needs_more()) break;
        if (!missing_.has_text(cell)) evidence_[column].add(cell);
      }
    }
  }

 private:
  Binding binding_;
  MissingValues missing_;
  std::vector<ColumnEvidence>& evidence_;
  RowSplitter splitter_;
  TextChunk chunk_;
  bool stops_when_settled_ = false;
};

}  // namespace

std::vector<ColumnEvidence> gather_evidence(TableFile& file, const InputFile& input,
                                            const WantedNames& wanted, const Binding& binding,
                                            const ReadOptions& options, Context& context) {
  constexpr std::size_t kRowsForAllColumns = 200;
  constexpr std::size_t kBytesInCell = 32;
  const Dialect& dialect = file.dialect();
  std::vector<ColumnEvidence> evidence = first_evidence(binding.table);
  EvidenceReader all(dialect, binding, binding.table.listed(), options, evidence);
  all.look_at(file.first_rows(kRowsForAllColumns * kBytesInCell * binding.table.own()), kRowsForAllColumns);
  EvidenceReader(dialect, binding, binding.styled, options, evidence).look_at(file.first_rows());

  // Where a pipe pauses must not decide whether its first rows can be read.
  const auto is_unreadable = [&](std::size_t column) {
    const ColumnEvidence& seen = evidence[column];
    return seen.is_in_doubt() &&
           (seen.has_ambiguous_date ||
            settle_style(binding, evidence, delimiter_of(dialect), options).columns[column].mark ==
                DecimalMark::Unknown);
  };
  const auto has_no_time_yet = [&] {
    return binding.time.size() == 1 && options.calendar.format.empty() &&
           evidence[binding.time[0]].cells == 0;
  };
  while (file.may_add_first_rows() &&
         (has_no_time_yet() || std::ranges::any_of(binding.styled, is_unreadable))) {
    context.note(
        message("{}: waiting for a row that shows how dates or numbers are written; `time-format` and "
                "`decimal` say so at once",
                file.source().name));
    all.look_at(file.await_first_rows());
  }

  const auto needs_more = [&] {
    return std::ranges::any_of(binding.styled, [&](std::size_t column) {
      return column < binding.table.own() && evidence[column].needs_more();
    });
  };
  if (!needs_more() || !file.source().can_reopen) return evidence;
  TableFile again(input, options, wanted, context);
  EvidenceReader styled(dialect, binding, binding.styled, options, evidence);
  for (std::string chunk; needs_more() && again.next(chunk);) styled.read_on(chunk);
  return evidence;
}

}  // namespace spillway
