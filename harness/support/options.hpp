#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway {

// Named values as the user typed them: a command's settings, or the parameters of a policy or workload. Each
// getter throws UserError, naming the option, for a value that it cannot take.
class Options {
 public:
  // `prefix` goes before a name in messages. Without one, the names are those of settings.
  explicit Options(std::string prefix = "") : prefix_(std::move(prefix)) {}

  void add(const std::string& name, std::string value) { values_[name].push_back(std::move(value)); }

  void remove(const std::string& name) { values_.erase(name); }

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string label(std::string_view name) const;
  // How messages name an option that has a place of its own, such as a line.
  void set_label(const std::string& name, std::string label) { labels_[name] = std::move(label); }

  [[nodiscard]] std::string text(std::string_view name, std::string_view otherwise = {}) const;
  // Each time that it was given.
  [[nodiscard]] std::vector<std::string> all(std::string_view name) const;
  // Split at commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view name, std::string_view otherwise = {}) const;
  // The same, but it refuses 1,000, which was hardly meant as 1 and 0.
  [[nodiscard]] std::vector<std::string> number_list(std::string_view name,
                                                     std::string_view otherwise = {}) const;
  // Also as 4M, 10k or 1e6.
  [[nodiscard]] std::uint64_t count(std::string_view name, std::uint64_t otherwise, std::uint64_t least = 0,
                                    std::uint64_t most = UINT64_MAX) const;
  // Also as 5%, 1/8 or 2.5M.
  [[nodiscard]] double number(std::string_view name, double otherwise, double least, double most) const;

  // The same for one item of the option's list.
  [[nodiscard]] std::uint64_t as_count(std::string_view name, std::string_view item, std::uint64_t least,
                                       std::uint64_t most) const;
  [[nodiscard]] double as_number(std::string_view name, std::string_view item, double least,
                                 double most) const;
  // A list of numbers, without repeats.
  [[nodiscard]] std::vector<double> numbers(std::string_view name, std::string_view otherwise, double least,
                                            double most) const;

  // The first choice is the default.
  template <class Value>
  [[nodiscard]] Value choice(std::string_view name,
                             std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    std::vector<std::string> spellings;
    for (const auto& choice : choices) spellings.emplace_back(choice.first);
    return std::data(choices)[index_of_choice(name, spellings)].second;
  }

 private:
  [[nodiscard]] std::size_t index_of_choice(std::string_view name,
                                            const std::vector<std::string>& spellings) const;

  std::string prefix_;
  std::map<std::string, std::string, std::less<>> labels_;
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

std::optional<std::uint64_t> parse_count(std::string_view text);
std::optional<double> parse_quantity(std::string_view text);

// A policy or a workload with its parameters: ttl:left=20m:right=5m
struct NamedOptions {
  std::string name;
  Options options;
};

NamedOptions parse_named_options(std::string_view text);

// Throws UserError, with the nearest name, if any option is not among `known`.
void require_known(const Options& options, const std::vector<std::string>& known);

}  // namespace spillway
