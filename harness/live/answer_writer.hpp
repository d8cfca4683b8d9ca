#pragma once

#include <string_view>
#include <vector>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/harness/query/aggregate_spec.hpp>
#include <spillway/harness/table/batch_sink.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// Lays out the rows of answers.
class AnswerWriter {
 public:
  // Writes the header.
  AnswerWriter(const AggregateSpec& spec, BatchSink& writer)
      : writer_(writer), fields_{{"window"}, {"group", "", true}, {"estimate"}, {"low"},
                                 {"high"},   {"count"},           {"kept"}} {
    if (spec.quality.is_given())
      fields_.insert(fields_.end(), {{"accuracy"}, {"confidence"}, {"completeness"}});
    fields_.reserve(fields_.size() + spec.quality.named.size());
    for (const ColumnSelector& named : spec.quality.named)
      fields_.push_back({"quality_" + named.columns.front()});
    writer_.begin_fields(fields_);
  }

  void write(const Answer& answer, const TimeAxis& axis, std::string_view group) {
    auto field = fields_.begin();
    const auto set = [&](std::string value) { (field++)->value = std::move(value); };
    field->is_text = axis.is_calendar;
    set(axis.format_time(answer.window));
    set(format_group(group));
    set(writer_.format_number(answer.value));
    set(answer.margin ? writer_.format_number(answer.value - *answer.margin) : "");
    set(answer.margin ? writer_.format_number(answer.value + *answer.margin) : "");
    set(writer_.format_number(answer.count));
    set(std::to_string(answer.kept));
    for (std::size_t dimension = 0; field != fields_.end(); ++dimension)
      set(writer_.format_number(answer.quality[dimension]));
    writer_.write_fields(fields_);
  }

 private:
  BatchSink& writer_;
  std::vector<OutputField> fields_;
};

}  // namespace spillway
