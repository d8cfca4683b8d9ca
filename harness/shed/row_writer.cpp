#include <algorithm>
#include <array>

#include <spillway/harness/shed/row_writer.hpp>
#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::size_t kFlushBytes = 1U << 16U;

std::string line_end_of(std::string_view rows) {
  const std::size_t end = rows.find_first_of("\r\n");
  if (end == std::string_view::npos || rows[end] == '\n') return "\n";
  return rows.substr(end).starts_with("\r\n") ? "\r\n" : "\r";
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

// What is between the braces of a valid JSON object.
std::string_view members_of(std::string_view object) {
  const std::size_t start = object.find('{') + 1;
  return object.substr(start, object.rfind('}') - start);
}

// Calls `visit` with the place of the opening quote of each member's name, leaving out nested ones.
template <class Visit>
void for_each_name(std::string_view members, Visit visit) {
  int depth = 0;
  bool expects_name = true;
  for (std::size_t at = 0; at < members.size(); ++at) {
    const char letter = members[at];
    if (letter == '"') {
      if (std::exchange(expects_name, false)) visit(at);
      for (++at; at < members.size() && members[at] != '"';) at += members[at] == '\\' ? 2U : 1U;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if (letter == '}' || letter == ']') {
      --depth;
    } else if (letter == ',') {
      expects_name = depth == 0;
    }
  }
}

}  // namespace

std::string csv_cell(std::string_view text, char delimiter) {
  const std::array special{'"', '\r', '\n', delimiter};
  if (text.find_first_of(special.data(), 0, special.size()) == std::string_view::npos &&
      trimmed(text) == text)
    return std::string(text);
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

RowWriter::RowWriter(const TableFile& file, DecimalMark mark)
    : dialect_(file.dialect()),
      input_name_(file.source().name),
      line_end_(line_end_of(file.first_rows())),
      has_decimal_comma_(mark == DecimalMark::Comma && !dialect_.is_json && dialect_.delimiter != ',') {}

void RowWriter::begin_pairs() {
  if (!dialect_.has_header) return;
  for (const std::string prefix : {"left_", "right_"}) {
    for (const std::string& column : dialect_.columns) add_cell(prefix + column);
  }
  rows_.pop_back();
  end_row();
}

void RowWriter::write_pair(std::string_view left, std::string_view right) {
  if (dialect_.is_json) {
    rows_ += '{';
    add_members(left, "left_");
    rows_ += ',';
    add_members(right, "right_");
    rows_ += '}';
  } else {
    rows_ += left;
    rows_ += dialect_.delimiter;
    rows_ += right;
  }
  end_row();
}

void RowWriter::begin_weighted(const std::string& column) {
  weight_column_ = column;
  weight_key_ = json_string(column);
  if (std::ranges::any_of(dialect_.columns, [&](const std::string& name) { return same_name(name, column); }))
    refuse_weight_column();
  if (!dialect_.has_header) return;
  rows_ += dialect_.header;
  rows_ += dialect_.delimiter;
  rows_ += csv_cell(column, dialect_.delimiter);
  end_row();
}

void RowWriter::write_weighted(std::string_view row, double weight) {
  if (weight != weight_) {
    weight_ = weight;
    weight_text_ = dialect_.is_json ? fmt::format("{}:{}", weight_key_, weight) : spell(weight);
  }
  if (!dialect_.is_json) {
    rows_ += row;
    rows_ += dialect_.delimiter;
    rows_ += weight_text_;
    return end_row();
  }
  const std::string_view members = members_of(row);
  // Any line may bring a field that the first ones lacked.
  if (members.find(weight_key_) != std::string_view::npos) {
    for_each_name(members, [&](std::size_t at) {
      if (!members.substr(at).starts_with(weight_key_)) return;
      flush();
      refuse_weight_column();
    });
  }
  const std::size_t end = row.rfind('}');
  rows_ += row.substr(0, end);
  if (!trimmed(members).empty()) rows_ += ',';
  rows_ += weight_text_;
  rows_ += row.substr(end);
  end_row();
}

void RowWriter::begin_fields(std::span<const Field> fields) {
  if (dialect_.is_json) return;
  for (const Field& field : fields) add_cell(field.name);
  rows_.pop_back();
  end_row();
}

void RowWriter::write_fields(std::span<const Field> fields) {
  if (dialect_.is_json) {
    rows_ += '{';
    for (const auto& [name, value, is_text] : fields) {
      rows_ += json_string(name);
      rows_ += ':';
      if (value.empty()) {
        rows_ += "null";
      } else {
        rows_ += is_text ? json_string(value) : value;
      }
      rows_ += ',';
    }
    rows_.back() = '}';
  } else {
    for (const Field& field : fields) add_cell(field.is_text ? inert_text(field.value) : field.value);
    rows_.pop_back();
  }
  end_row();
}

std::string RowWriter::spell(double number) const {
  std::string text = fmt::format("{}", number);
  if (has_decimal_comma_) std::ranges::replace(text, '.', ',');
  return text;
}

void RowWriter::flush() {
  output_.write(rows_);
  rows_.clear();
  output_.flush();
}

void RowWriter::add_cell(std::string_view text) {
  rows_ += csv_cell(text, dialect_.delimiter);
  rows_ += dialect_.delimiter;
}

void RowWriter::add_members(std::string_view object, std::string_view prefix) {
  const std::string_view members = members_of(object);
  std::size_t copied = 0;
  for_each_name(members, [&](std::size_t quote) {
    rows_ += members.substr(copied, quote + 1 - copied);
    rows_ += prefix;
    copied = quote + 1;
  });
  rows_ += members.substr(copied);
}

void RowWriter::end_row() {
  for (const char letter : line_end_) rows_ += letter;
  if (rows_.size() >= kFlushBytes) flush();
}

void RowWriter::refuse_weight_column() const {
  refuse("{} already has a column {}; give the added one another name with --weight-column", input_name_,
         in_quotes(weight_column_));
}

}  // namespace spillway
