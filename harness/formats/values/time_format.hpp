#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/values/date_fields.hpp>

namespace spillway {

// A format as for strptime, which reads it but for the few fields that it lacks or would ignore.
class TimeFormat {
 public:
  TimeFormat() = default;
  // Throws UserError unless every field can be honoured.
  explicit TimeFormat(std::string typed);

  [[nodiscard]] bool empty() const { return typed_.empty(); }
  [[nodiscard]] const std::string& typed() const { return typed_; }

  // False if the text does not fit. A day that its year or its weekday rules out gives day 0.
  bool read(std::string_view whole, DateFields& fields) const;

 private:
  // Digits that are cut out of the text before strptime sees the rest.
  struct OwnField {
    char letter;
    std::string format_before;
  };

  void add(std::string_view format);
  void add_field(char letter, std::string_view spelling);
  void add_literal(std::string_view text);
  void check_fields();
  [[nodiscard]] bool has(std::string_view letters) const;
  void settle_day(int counted, int weekday, DateFields& fields) const;

  std::string typed_;
  std::string format_;
  std::string letters_;  // of its fields, in order
  std::vector<OwnField> own_;
  std::optional<int> offset_;  // that it spells out
};

}  // namespace spillway
