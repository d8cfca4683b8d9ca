#pragma once

#include <string_view>
#include <vector>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/harness/experiment/aggregate_spec.hpp>
#include <spillway/harness/shed/row_writer.hpp>

namespace spillway {

// Lays out the rows of --answers.
class AnswerWriter {
 public:
  // Writes the header.
  AnswerWriter(const AggregateSpec& spec, RowWriter& writer);

  void write(const Answer& answer, const TimeAxis& axis, std::string_view group);

 private:
  RowWriter& writer_;
  std::size_t group_columns_;
  std::vector<RowWriter::Field> fields_;
};

}  // namespace spillway
