#pragma once

#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/harness/query/join_rules.hpp>
#include <spillway/harness/table/batch_sink.hpp>
#include <spillway/harness/trace/event.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {

// Aggregates a live join's results. In place of its text, each row is held as its value and its groups.
class ResultAnswers {
 public:
  static std::vector<OutputField> fields() { return {{"window"}, {"group", "", true}, {"value"}, {"count"}}; }

  ResultAnswers(const ResultQuery& query, const TimeAxis& axis)
      : query_(query),
        axis_(axis),
        aggregate_(query.spec.function, windows_on(axis, query.spec.every, query.spec.over, query.zone)) {}

  // It lasts until the next call.
  std::string_view pack(const RowEvent& event) {
    if (!first_time_) first_time_ = event.time;
    const double value = query_.value ? event.number(query_.value->slot) : 1;
    text_.assign(reinterpret_cast<const char*>(&value), sizeof value);
    for (const auto& [side, slot] : query_.group) {
      if (side == event.side()) (text_ += event.text(slot)) += kKeyPartSeparator;
    }
    return text_;
  }

  void add(Time time, PerSide<std::string_view> rows) {
    double value = 0;
    std::memcpy(&value, rows[query_.value ? query_.value->side : Side::Left].data(), sizeof value);
    for (std::string_view& row : rows.values) row.remove_prefix(sizeof value);
    text_.clear();
    for (const auto& [side, slot] : query_.group) {
      const std::size_t size = rows[side].find(kKeyPartSeparator);
      if (size == 0) return;
      text_ += rows[side].substr(0, size + 1);
      rows[side].remove_prefix(size + 1);
    }
    if (std::isnan(value)) return;
    advance(time);
    aggregate_.add({time, value, groups_.intern(std::string_view(text_).substr(0, text_.size() - 1))});
  }

  void advance(Time time) { aggregate_.advance(time, answers_); }
  void finish() {
    if (first_time_) aggregate_.finish(answers_);
  }

  // Calls `write(fields)` for each answer of the windows that have closed.
  template <class Write>
  void take_answers(const BatchSink& sink, Write write) {
    for (const Answer& answer : answers_) {
      std::vector<OutputField> row = fields();
      row[0] = {row[0].name, axis_.format_time(query_.spec.every ? answer.window : first_time_.value_or(0)),
                axis_.is_calendar};
      row[1].value = format_group(groups_.text(answer.group));
      row[2].value = sink.format_number(answer.value);
      row[3].value = std::to_string(answer.kept);
      write(row);
    }
    answers_.clear();
  }

 private:
  const ResultQuery& query_;
  TimeAxis axis_;
  Aggregate aggregate_;
  std::vector<Answer> answers_;
  KeyTable groups_;
  std::optional<Time> first_time_;
  std::string text_;
};

}  // namespace spillway
