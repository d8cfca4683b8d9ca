#include <fmt/core.h>

#include <spillway/harness/formats/text_writer.hpp>

namespace spillway {
namespace {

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

class JsonWriter final : public TextWriter {
 public:
  using TextWriter::TextWriter;

  void convert_stream(std::size_t stream, const CsvStyle& style) override { csv_[stream] = style; }

  void begin_pairs() override {}

  void write_pair(std::string_view left, std::string_view right) override {
    rows() += '{';
    add_members(left, Side::Left);
    rows() += ',';
    add_members(right, Side::Right);
    rows() += '}';
    end_row();
  }

  void begin_outer_pairs() override {}

  void write_outer_pair(std::string_view left, std::string_view right, std::string_view match) override {
    rows() += '{';
    for (const auto& [row, side] : {std::pair(left, Side::Left), std::pair(right, Side::Right)}) {
      if (row.empty()) continue;
      add_members(row, side);
      rows() += ',';
    }
    rows() += fmt::format(R"("match":"{}"}})", match);
    end_row();
  }

  void begin_members(std::size_t /*streams*/) override {}

  void write_members(std::span<const std::string> members) override {
    for (std::size_t stream = 0; stream < members.size(); ++stream) {
      rows() += stream == 0 ? '{' : ',';
      add_members(members[stream], stream, prefix_of(stream));
    }
    rows() += '}';
    end_row();
  }

  void begin_weighted(const std::string& column) override {
    require_new_column(column);
    weight_column_ = column;
    weight_key_ = json_string(column);
  }

  void begin_reweighted(const std::string& column) override {
    weight_column_ = find_column(column).first;
    weight_key_ = json_string(weight_column_);
    replaces_weight_ = true;
  }

  void write_weighted(std::string_view row, double weight) override {
    if (replaces_weight_) return write_reweighted(row, weight);
    if (std::exchange(weight_, weight) != weight) weight_text_ = fmt::format("{}:{}", weight_key_, weight);
    const std::string_view members = members_of(row);
    // Any line may bring a field that the first ones lacked.
    if (members.find(weight_key_) != std::string_view::npos) {
      for_each_name(members, [&](std::size_t at) {
        if (!members.substr(at).starts_with(weight_key_)) return;
        flush();
        require_new_column(weight_column_, /*is_taken=*/true);
      });
    }
    const std::size_t end = row.rfind('}');
    rows() += row.substr(0, end);
    if (!trimmed(members).empty()) rows() += ',';
    (rows() += weight_text_) += row.substr(end);
    end_row();
  }

  void begin_fields(std::span<const OutputField> /*fields*/) override {}

  void write_fields(std::span<const OutputField> fields) override {
    rows() += '{';
    for (const auto& [name, value, is_text] : fields) {
      const std::string shown = is_text ? json_string(value) : value;
      rows() += fmt::format("{}:{},", json_string(name), value.empty() ? "null" : shown);
    }
    rows().back() = '}';
    end_row();
  }

  [[nodiscard]] std::string format_number(double number) const override { return fmt::format("{}", number); }

 private:
  void write_reweighted(std::string_view row, double weight) {
    const std::string_view members = members_of(row);
    std::size_t start = 0;
    std::size_t end = members.size();
    for_each_name(members, [&](std::size_t at) {
      if (start > 0 && end == members.size()) end = members.rfind(',', at);
      if (start == 0 && members.substr(at).starts_with(weight_key_))
        start = members.find(':', at + weight_key_.size()) + 1;
    });
    if (start == 0) {
      flush();
      refuse(
          "`prior-weight`: {} is not a member at the top of every object, so it cannot be replaced; move it "
          "there",
          in_quotes(weight_column_));
    }
    rows() += fmt::format("{{{}{}{}}}", members.substr(0, start), weight, members.substr(end));
    end_row();
  }

  // As strings, since CSV does not say which cells are numbers, and 007 is not 7.
  void add_cells(std::string_view row, const CsvStyle& style, const std::string& prefix) {
    const std::span<const std::string_view> cells = cells_of_row(row, style, split_);
    for (std::size_t at = 0; at < cells.size(); ++at) {
      rows() += fmt::format("{}{}:{}", at > 0 ? "," : "", json_string(prefix + style.columns[at]),
                            cells[at].empty() ? "null" : json_string(cells[at]));
    }
  }

  void add_members(std::string_view object, Side side) {
    add_members(object, stream_in(side), side == Side::Left ? "left_" : "right_");
  }

  void add_members(std::string_view object, std::size_t stream, std::string_view prefix) {
    if (const std::optional<CsvStyle>& style = csv_[stream])
      return add_cells(object, *style, std::string(prefix));
    const std::string_view members = members_of(object);
    std::size_t copied = 0;
    for_each_name(members, [&](std::size_t quote) {
      (rows() += members.substr(copied, quote + 1 - copied)) += prefix;
      copied = quote + 1;
    });
    rows() += members.substr(copied);
  }

  PerStream<std::optional<CsvStyle>> csv_;
  Rows split_;
  std::string weight_column_;
  std::string weight_key_;  // as JSON
  bool replaces_weight_ = false;
  double weight_ = 0;
  std::string weight_text_;
};

}  // namespace

std::unique_ptr<BatchSink> make_json_writer(const TableSchema& schema, std::string line_end, Output& output) {
  return std::make_unique<JsonWriter>(schema, std::move(line_end), output);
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

}  // namespace spillway
