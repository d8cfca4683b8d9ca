#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/rate_limit.hpp>
#include <spillway/harness/table/column_batch.hpp>
#include <spillway/harness/table/schema.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

enum class Rejection : std::uint8_t { Bad, Late, Leaping };

// Keeps the rows that were not taken in a file, if one is named, and for a live stream warns of them as they
// come.
class RejectedRows {
 public:
  static constexpr std::string_view kHeader = "input,line,reason,row\n";

  // A live stream's caller owns its file, and has begun it.
  RejectedRows(const TraceSpec& spec, Output* live_file, Context& context);

  [[nodiscard]] bool keeps_rows() const { return file_ != nullptr; }
  // Whether add() would do anything.
  [[nodiscard]] bool is_wanted() const { return keeps_rows() || is_live_; }

  // Only a bad row needs a `why`.
  void add(Rejection kind, const TableSchema& table, const RowFault& row);
  void note_waiting(const TableSchema& table, std::uint64_t line);

  void flush();
  void commit();

  void serialize(StateArchive& archive) {
    for (Kind& kind : kinds_) archive(kind.rows);
  }

 private:
  struct Kind {
    std::uint64_t rows = 0;
    RateLimit warnings;
  };

  std::unique_ptr<Output> own_file_;
  Output* file_;
  bool is_live_;
  Context& context_;
  std::array<Kind, 3> kinds_;
  RateLimit waits_;
};

}  // namespace spillway
