// What a running filter tells a monitor. docs/operating.md lists the same.
#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <string>

#include <spillway/harness/live/watch/recall_estimate.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/rate_limit.hpp>

namespace spillway {

// What does not apply to a run is left out.
struct Metrics {
  std::uint64_t rows_in = 0;
  std::uint64_t rows_out = 0;
  std::uint64_t rows_shed = 0;
  std::uint64_t rows_late = 0;
  std::uint64_t rows_bad = 0;
  std::uint64_t rows_leaping = 0;
  std::optional<double> held_rows{};
  std::optional<double> footprint{};
  std::optional<double> budget{};
  std::optional<double> watermark{};  // in Unix seconds, where times are such
  std::optional<double> event_lag{};  // behind the latest time read: in seconds, or else the times' own unit
  std::optional<double> checkpoint_age{};
  std::optional<RecallEstimate> audit{};
};

// Keeps a file of them in Prometheus's text format. Another thread replaces it, so a slow disk holds up no
// row.
class MetricsFile {
 public:
  // Throws UserError if it cannot be written.
  MetricsFile(std::string path, Context& context);

  // Once a second.
  [[nodiscard]] bool is_due() const;
  void write(const Metrics& metrics);
  // Until it is written. A failure is a warning, since the rows matter more.
  void wait();

 private:
  std::string path_;
  Context& context_;
  Deadline next_{};
  RateLimit warnings_;
  std::future<void> writing_;
};

}  // namespace spillway
