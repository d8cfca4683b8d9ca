#pragma once

#include <cmath>
#include <string>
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
  [[gnu::cold]] AnswerWriter(const AggregateSpec& spec, BatchSink& writer) : writer_(writer) {
    for (const char* name : {"window", "group", "estimate", "low", "high", "count", "kept"}) add_field(name);
    fields_[1].is_text = true;
    if (spec.quality.is_given()) {
      for (const char* name : {"accuracy", "confidence", "completeness"}) add_field(name);
      for (const ColumnSelector& named : spec.quality.named) add_field("quality_" + named.columns.front());
      dimensions_ = kBuiltInDimensions + spec.quality.named.size();
    }
    add_field("seen");
    const QuerySpec& query = spec.queries.front();
    for (const Statistic& statistic : query.statistics()) {
      names_.push_back(query.column_of(statistic));
      names_.push_back(function_name(statistic));
    }
    if (names_.size() > 2) {
      add_field("value").is_text = true;
      add_field("function").is_text = true;
    }
    writer_.begin_fields(fields_);
  }

  void write(const Answer& answer, const TimeAxis& axis, std::string_view group) {
    auto field = fields_.begin();
    const auto set = [&](std::string value) { (field++)->value = std::move(value); };
    const auto set_number = [&](bool is_known, double number) {
      set(is_known ? writer_.format_number(number) : "");
    };
    const bool has_value = !std::isnan(answer.value);
    field->is_text = axis.is_calendar;
    set(axis.format_time(answer.window));
    set(format_group(group));
    set_number(has_value, answer.value);
    set_number(answer.margin.has_value(), answer.low);
    set_number(answer.margin.has_value(), answer.high);
    set_number(true, answer.count);
    set(std::to_string(answer.kept));
    for (std::size_t dimension = 0; dimension < dimensions_; ++dimension)
      set_number(has_value, answer.quality[dimension]);
    set(std::to_string(answer.seen));
    for (std::size_t name = std::size_t{2} * answer.statistic; field != fields_.end(); ++name)
      set(names_[name]);
    writer_.write_fields(fields_);
  }

 private:
  [[gnu::noinline]] OutputField& add_field(const std::string& name) {
    return fields_.emplace_back(OutputField{name});
  }

  BatchSink& writer_;
  std::vector<OutputField> fields_;
  std::size_t dimensions_ = 0;
  std::vector<std::string> names_;  // of each statistic's column and function
};

}  // namespace spillway
