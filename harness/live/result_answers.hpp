#pragma once

#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/harness/live/rows/recent_names.hpp>
#include <spillway/harness/query/join_rules.hpp>
#include <spillway/harness/table/batch_sink.hpp>
#include <spillway/harness/trace/event.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {

// Aggregates a live join's results. In place of its text, each row is held as its value and its groups.
class ResultAnswers {
 public:
  static std::vector<OutputField> fields() { return {{"window"}, {"group", "", true}, {"value"}, {"count"}}; }

  // Is given each answer as its window closes, with its fields but for the value.
  using Write = std::function<void(std::vector<OutputField>, double value)>;

  ResultAnswers(const ResultQuery& query, const TimeAxis& axis, bool has_budget, Write write)
      : query_(query),
        write_(std::move(write)),
        axis_(axis),
        aggregate_(query.spec.functions[0].function, windows_on(axis, query.spec.windows, query.zone)),
        groups_(has_budget ? std::optional(kNameBytes) : std::nullopt) {
    aggregate_.set_drain([this] { write_answers(); });
  }
  ResultAnswers(const ResultAnswers&) = delete;
  ResultAnswers& operator=(const ResultAnswers&) = delete;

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
    const std::string_view group = std::string_view(text_).substr(0, text_.size() - 1);
    aggregate_.add({time, value, groups_.number_of({group, hash_key(group)}, time)});
    if (groups_.is_crowded())
      groups_.forget_idle([&](std::uint32_t /*group*/, Time last) { return last < answered_up_to_; });
  }

  void advance(Time time) {
    aggregate_.advance(time, answers_);
    if (!answers_.empty()) write_answers();
  }

  void finish() {
    if (first_time_) aggregate_.finish(answers_);
    write_answers();
  }

  void serialize(StateArchive& archive) { archive(aggregate_, groups_, answered_up_to_, first_time_); }

 private:
  // Of the groups whose windows have closed, which no footprint counts.
  static constexpr std::size_t kNameBytes = std::size_t{8} << 20U;

  [[gnu::noinline]] void write_answers() {
    for (const Answer& answer : answers_) {
      answered_up_to_ = answer.window;
      std::vector<OutputField> row = fields();
      row[0] = {row[0].name,
                axis_.format_time(query_.spec.windows.every ? answer.window : first_time_.value_or(0)),
                axis_.is_calendar};
      row[1].value = format_group(groups_.text(answer.group));
      row[3].value = std::to_string(answer.kept);
      write_(std::move(row), answer.value);
    }
    answers_.clear();
  }

  const ResultQuery& query_;
  Write write_;
  TimeAxis axis_;
  Aggregate aggregate_;
  std::vector<Answer> answers_;
  RecentNames groups_;
  Time answered_up_to_ = kEarliest;  // the start of the last window that was answered
  std::optional<Time> first_time_;
  std::string text_;
};

}  // namespace spillway
