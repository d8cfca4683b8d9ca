#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include <fast_float/fast_float.h>
#include <simdjson.h>

#include <spillway/harness/formats/jsonl/json_rows.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

namespace json = simdjson::ondemand;

// Whether or not a double can hold it.
bool is_json_number(std::string_view token) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(token.data(), token.data() + token.size(), value);
  return end == token.data() + token.size() &&
         (std::isinf(value) || token.find_first_of("eE") != std::string_view::npos) && is_digit(token.back());
}

class Flattener {
 public:
  struct Leaf {
    const std::string& path;
    std::string_view text;  // which may last no longer than the visit
    bool is_in_string;
    const char* fault;
  };
  using Visit = std::function<void(const Leaf&)>;
  // Whether to look into a string that seems to hold an object, given the start of its paths.
  using Enters = std::function<bool(const std::string&)>;

  Flattener(Visit visit, Enters enters) : visit_(std::move(visit)), enters_(std::move(enters)) {}

  // False if the line is no object.
  bool flatten(std::string_view line) {
    path_.clear();
    broken_strings_.clear();
    return walk_document(line, 1);
  }

  // The paths of the last line's strings that were entered, but held no valid object.
  [[nodiscard]] std::span<const std::string> broken_strings() const { return broken_strings_; }

 private:
  bool walk_document(std::string_view text, std::size_t depth) {
    json::document document;
    json::object object;
    auto error = parsers_.at(level_)
                     .iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING)
                     .get(document);
    if (error == simdjson::SUCCESS) error = document.get_object().get(object);
    if (error == simdjson::SUCCESS) error = walk(object, depth);
    return error == simdjson::SUCCESS && document.current_location().error() != simdjson::SUCCESS;
  }

  simdjson::error_code walk(json::object object, std::size_t depth) {
    const std::size_t prefix = path_.size();
    for (auto field : object) {
      std::string_view name;
      json::value value;
      if (field.unescaped_key().get(name) != simdjson::SUCCESS) name = "\uFFFD";
      SIMDJSON_TRY(field.value().get(value));
      path_.resize(prefix);
      path_ += name;
      SIMDJSON_TRY(visit(value, depth));
    }
    return simdjson::SUCCESS;
  }

  simdjson::error_code visit(json::value value, std::size_t depth) {
    std::string_view text = trimmed(value.raw_json_token());
    // JSON has no such numbers, but Python writes them.
    if (text == "NaN" || text == "Infinity" || text == "-Infinity") return leaf(text == "NaN" ? "" : text);
    json::json_type type = json::json_type::null;
    SIMDJSON_TRY(value.type().get(type));
    switch (type) {
      case json::json_type::object: {
        json::object object;
        SIMDJSON_TRY(value.get_object().get(object));
        if (depth < kMaxJsonDepth) {
          path_ += '.';
          return walk(object, depth + 1);
        }
        SIMDJSON_TRY(object.raw_json().get(text));
        return leaf(text.substr(0, text.rfind('}') + 1));
      }
      case json::json_type::array: {
        json::array array;
        SIMDJSON_TRY(value.get_array().get(array));
        SIMDJSON_TRY(array.raw_json().get(text));
        return leaf(text.substr(0, text.rfind(']') + 1));
      }
      case json::json_type::string:
        return visit_string(value, text, depth);
      case json::json_type::number:
        return value.get_double().error() == simdjson::SUCCESS || is_json_number(text)
                   ? leaf(text)
                   : simdjson::NUMBER_ERROR;
      default:
        if (text != "null" && text != "true" && text != "false") return simdjson::INCORRECT_TYPE;
        return leaf(text == "null" ? "" : text);
    }
  }

  simdjson::error_code visit_string(json::value value, std::string_view token, std::size_t depth) {
    std::string_view text;
    if (value.get_string().get(text) != simdjson::SUCCESS)
      return leaf(token,
                  "a value in use has an escape that is no character, such as half of a surrogate pair");
    leaf(text,
         text.find('\0') != std::string_view::npos ? "a value in use holds the character \\u0000" : nullptr);
    if (!trimmed(text).starts_with('{') || level_ + 1 == parsers_.size()) return simdjson::SUCCESS;
    path_ += '.';
    if (!enters_(path_)) return simdjson::SUCCESS;
    const std::string prefix = path_;
    std::string padded(text);
    padded.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    ++level_;
    if (!walk_document(padded, depth + 1)) broken_strings_.push_back(prefix);
    --level_;
    return simdjson::SUCCESS;
  }

  simdjson::error_code leaf(std::string_view text, const char* fault = nullptr) {
    visit_({path_, text, level_ > 0, fault});
    return simdjson::SUCCESS;
  }

  Visit visit_;
  Enters enters_;
  std::array<json::parser, 4> parsers_;  // for the line, and for strings within strings
  std::size_t level_ = 0;
  std::string path_;
  std::vector<std::string> broken_strings_;
};

// Calls `visit(line, number)` for each line that is not blank, and returns the count of all.
template <class Visit>
std::uint32_t for_each_line(std::string& padded, Visit visit) {
  padded.reserve(padded.size() + simdjson::SIMDJSON_PADDING);
  const std::string_view text = padded;
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::uint32_t lines = 0;
  for (std::size_t start = 0; start < text.size(); ++lines) {
    const std::size_t end = std::min(text.find(line_end, start), text.size());
    std::string_view line = text.substr(start, end - start);
    if (line.ends_with('\r')) line.remove_suffix(1);
    while (line.starts_with("\uFEFF")) line.remove_prefix(3);
    if (!trimmed(line).empty()) visit(line, lines);
    start = end + 1;
  }
  return lines;
}

FieldUse use_of(std::span<const FieldUse> uses, std::size_t column) {
  return uses.empty() ? FieldUse::Shown : uses[column];
}

// For a.b.c, those of "a." and "a.b.".
std::unordered_map<std::string_view, FieldUse> uses_of_prefixes(std::span<const std::string> columns,
                                                                std::span<const FieldUse> uses) {
  std::unordered_map<std::string_view, FieldUse> prefixes;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::string_view path = columns[column];
    const FieldUse use = use_of(uses, column);
    for (std::size_t end = 0; use != FieldUse::None && (end = path.find('.', end) + 1) > 0;)
      prefixes[path.substr(0, end)] = std::max(prefixes[path.substr(0, end)], use);
  }
  return prefixes;
}

}  // namespace

std::vector<std::string> json_columns(std::string& text) {
  std::vector<std::string> columns;
  std::vector<std::string> within_strings;
  std::unordered_set<std::string> seen;
  Flattener flattener(
      [&](const Flattener::Leaf& leaf) {
        if (seen.insert(leaf.path).second)
          (leaf.is_in_string ? within_strings : columns).push_back(leaf.path);
      },
      [](const std::string& /*prefix*/) { return true; });
  for_each_line(text, [&](std::string_view line, std::uint32_t /*number*/) { flattener.flatten(line); });
  columns.insert(columns.end(), within_strings.begin(), within_strings.end());
  return columns;
}

void split_json(std::string& text, std::span<const std::string> columns, std::span<const FieldUse> uses,
                Rows& rows) {
  rows.clear();

  std::unordered_map<std::string_view, std::size_t> index;
  for (std::size_t column = 0; column < columns.size(); ++column) index.emplace(columns[column], column);
  std::unordered_map<std::string_view, FieldUse> prefixes = uses_of_prefixes(columns, uses);
  const auto keep = [&](std::string_view cell) {
    if (rows.rewritten.empty() ||
        rows.rewritten.back().size() + cell.size() > rows.rewritten.back().capacity())
      rows.rewritten.emplace_back().reserve(text.size());
    const std::string& kept = rows.rewritten.back() += cell;
    return std::string_view(kept).substr(kept.size() - cell.size());
  };

  Row row;
  std::size_t expected = 0;  // most files give the fields in the same order on every line
  const auto visit = [&](const Flattener::Leaf& leaf) {
    if (expected >= columns.size() || columns[expected] != leaf.path) {
      const auto found = index.find(leaf.path);
      if (found == index.end()) return;
      expected = found->second;
    }
    const FieldUse use = use_of(uses, expected);
    std::string_view& cell = rows.cells[row.first_cell + expected++];
    if (use == FieldUse::Used && leaf.fault != nullptr) row.fault = leaf.fault;
    if (use == FieldUse::Used && !cell.empty() && cell != leaf.text)
      row.fault = "a field in use is given twice, with different values";
    if (use != FieldUse::None) cell = keep(leaf.text);
  };
  Flattener flattener(visit, [&](const std::string& prefix) { return prefixes.contains(prefix); });
  rows.lines = for_each_line(text, [&](std::string_view line, std::uint32_t number) {
    if (trimmed(line) == "null") {
      ++rows.null_lines;
      return;
    }
    row = {line, static_cast<std::uint32_t>(rows.cells.size()), static_cast<std::uint32_t>(columns.size()),
           number};
    rows.cells.resize(rows.cells.size() + columns.size());
    expected = 0;
    if (!flattener.flatten(line))
      row.fault = "it is not one valid JSON object; JSON Lines has exactly one on each line";
    for (const std::string& prefix : flattener.broken_strings()) {
      if (prefixes[prefix] == FieldUse::Used)
        row.fault = "a string that should hold a field in use is not valid JSON";
    }
    rows.rows.push_back(row);
  });
}

}  // namespace spillway
