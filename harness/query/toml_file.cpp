#include <algorithm>
#include <sstream>

#include <absl/strings/ascii.h>
#include <toml++/toml.h>

#include <spillway/harness/formats/bytes/byte_source.hpp>
#include <spillway/harness/query/toml_file.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::size_t kMaxBytes = 1U << 20U;
constexpr std::ptrdiff_t kMaxDots = 4000;

// The dots that may part a key. One within a number or a file's name, and those of a path, are not counted.
std::ptrdiff_t count_key_dots(std::string_view text) {
  const auto is_bare = [](char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '-';
  };
  std::ptrdiff_t dots = 0;
  bool word_has_dot = false;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const char before = text[at - 1];
    const char after = text[at + 1];
    if (text[at] != '.') {
      word_has_dot = word_has_dot && is_bare(text[at]);
    } else if (after != '/' && after != '.' &&
               (std::exchange(word_has_dot, true) || !is_bare(before) || !is_bare(after))) {
      ++dots;
    }
  }
  return dots;
}

// A float as it is in the file, since 2.0 and 2.50 may be meant as text. toml++ keeps only its value.
class FloatSpellings {
 public:
  explicit FloatSpellings(std::string_view text) : lines_{0} {
    // Its columns count characters, so each gets one byte.
    for (const char c : text) {
      if ((c & 0xC0) != 0x80) text_ += c;
      if (c == '\n') lines_.push_back(text_.size());
    }
  }

  [[nodiscard]] std::string of(const toml::value<double>& number) const {
    const toml::source_position start = number.source().begin;
    const std::size_t first = std::min(lines_.at(start.line - 1) + start.column - 1, text_.size());
    std::string spelling = text_.substr(first, text_.find_first_not_of("0123456789+-_.eE", first) - first);
    std::erase_if(spelling, [](char c) { return c == '_' || c == '+'; });
    const bool is_plain =
        spelling.find_first_of("eE") == std::string::npos && parse_quantity(spelling) == number.get();
    return is_plain ? spelling : fmt::format("{}", number.get());
  }

 private:
  std::string text_;
  std::vector<std::size_t> lines_;  // where they start
};

std::string text_of(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  if (const auto* number = value.as_floating_point()) return fmt::format("{}", number->get());
  std::ostringstream text;
  value.visit([&](const auto& other) { text << other; });
  return text.str();
}

// NOLINTNEXTLINE(misc-no-recursion): the parser and kMaxDots limit how deep values nest.
TomlNode converted(const toml::node& from, std::string_view key, const std::string& file,
                   const FloatSpellings& floats) {
  TomlNode node{.key = std::string(key), .place = fmt::format("{}: line {}", file, from.source().begin.line)};
  if (const toml::table* table = from.as_table()) {
    node.kind = TomlNode::Kind::Table;
    std::vector<const toml::key*> keys;
    keys.reserve(table->size());
    for (const auto& entry : *table) keys.push_back(&entry.first);
    std::ranges::stable_sort(
        keys, [](const auto* a, const auto* b) { return a->source().begin < b->source().begin; });
    for (const toml::key* name : keys)
      node.items.push_back(converted(*table->get(name->str()), name->str(), file, floats));
  } else if (const toml::array* list = from.as_array()) {
    node.kind = TomlNode::Kind::List;
    for (const toml::node& item : *list) node.items.push_back(converted(item, key, file, floats));
  } else {
    node.text = text_of(from);
    node.spelling = from.is_floating_point() ? floats.of(*from.as_floating_point()) : node.text;
  }
  return node;
}

std::string whole_text(const TextSource& source) {
  std::string text(kMaxBytes + 1, '\0');
  std::size_t size = 0;
  while (const std::size_t got = source.bytes->read(std::span(text).subspan(size))) {
    size += got;
    if (size > kMaxBytes)
      refuse("{} is over 1 MiB, too long for a TOML file of settings; check that it is the right file",
             source.name);
  }
  text.resize(size);
  return text;
}

}  // namespace

const TomlNode* TomlNode::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &TomlNode::key);
  return found == items.end() ? nullptr : &*found;
}

std::vector<TomlNode> TomlNode::tables(std::string_view name) const {
  const TomlNode* list = find(name);
  if (list == nullptr) return {};
  const auto is_table = [](const TomlNode& item) { return item.kind == Kind::Table; };
  if (list->kind != Kind::List || !std::ranges::all_of(list->items, is_table))
    refuse("{}: start each {} with a line [[{}]]", list->place, name, name);
  return list->items;
}

void TomlNode::require_keys(const std::vector<std::string>& known) const {
  for (const TomlNode& item : items) {
    if (std::ranges::find(known, item.key) == known.end())
      refuse("{}: there is no key {}; {}", item.place, in_quotes(item.key), suggest(item.key, known, "keys"));
  }
}

Options TomlNode::options() const {
  Options options(place + ": ");
  for (const TomlNode& item : items) {
    options.set_label(item.key, item.place + ": " + item.key);
    for (const TomlNode& value : item.kind == Kind::List ? std::span(item.items) : std::span(&item, 1)) {
      if (value.kind == Kind::Value) {
        options.add(item.key, value.spelling);
      } else if (item.kind != Kind::List || value.kind != Kind::Table) {
        refuse("{}: {} takes a value or a list of values", item.place, item.key);
      }
    }
  }
  return options;
}

TomlNode read_toml(const std::string& path, std::uint64_t newest_format, const Context& context) {
  const TextSource source = open_text({path}, "", context);
  const std::string text = whole_text(source);
  // The parser recurses on each part of a dotted key, with no limit of its own.
  if (count_key_dots(text) > kMaxDots)
    refuse(
        "{} has over 4,000 dots in its keys, too many for a TOML file of settings; check that it is the "
        "right file",
        source.name);
  TomlNode root;
  try {
    root = converted(toml::parse(text), "", source.name, FloatSpellings(text));
  } catch (const toml::parse_error& error) {
    refuse(
        "{}: line {}, column {}: this is not TOML: {}. Write key = value, with text in quotes, as in \"1h\"",
        source.name, error.source().begin.line, error.source().begin.column, error.description());
  }
  if (const TomlNode* format = root.find("format")) {
    const std::optional<std::uint64_t> version = parse_count(format->text);
    if (!version || *version < 1 || *version > newest_format)
      refuse("{}: this version reads formats up to {}; correct it, or use a newer Spillway", format->place,
             newest_format);
  }
  return root;
}

}  // namespace spillway
