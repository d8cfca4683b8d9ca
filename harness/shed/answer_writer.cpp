#include <spillway/harness/input/key_table.hpp>
#include <spillway/harness/shed/answer_writer.hpp>

namespace spillway {
namespace {

// The parts of several columns are joined as in CSV, as compare does.
std::string group_name(std::string_view rest, std::size_t columns) {
  if (columns < 2) return std::string(rest);
  std::string name;
  for (std::size_t end = 0; (end = rest.find(kKeyPartSeparator)) != std::string_view::npos;
       rest.remove_prefix(end + 1)) {
    name += csv_cell(rest.substr(0, end), ',');
    name += ',';
  }
  return name + csv_cell(rest, ',');
}

}  // namespace

AnswerWriter::AnswerWriter(const AggregateSpec& spec, RowWriter& writer)
    : writer_(writer),
      group_columns_(spec.queries.front().group.columns.size()),
      fields_{{"window"}, {"group", "", true}, {"estimate"}, {"low"}, {"high"}, {"count"}, {"kept"}} {
  if (spec.quality.is_given())
    fields_.insert(fields_.end(), {{"accuracy"}, {"confidence"}, {"completeness"}});
  fields_.reserve(fields_.size() + spec.quality.named.size());
  for (const Wanted& named : spec.quality.named) fields_.push_back({"quality_" + named.columns.front()});
  writer_.begin_fields(fields_);
}

void AnswerWriter::write(const Answer& answer, const TimeAxis& axis, std::string_view group) {
  auto field = fields_.begin();
  const auto set = [&](std::string value) { (field++)->value = std::move(value); };
  field->is_text = axis.is_calendar;
  set(axis.spell_time(answer.window));
  set(group_name(group, group_columns_));
  set(writer_.spell(answer.value));
  set(answer.margin ? writer_.spell(answer.value - *answer.margin) : "");
  set(answer.margin ? writer_.spell(answer.value + *answer.margin) : "");
  set(writer_.spell(answer.count));
  set(std::to_string(answer.kept));
  for (std::size_t dimension = 0; field != fields_.end(); ++dimension)
    set(writer_.spell(answer.quality[dimension]));
  writer_.write_fields(fields_);
}

}  // namespace spillway
