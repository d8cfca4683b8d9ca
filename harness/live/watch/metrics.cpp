#include <fstream>

#include <unistd.h>

#include <spillway/harness/live/watch/metrics.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {
namespace {

std::optional<double> resident_bytes() {
  std::ifstream pages("/proc/self/statm");
  double all = 0;
  double resident = 0;
  if (!(pages >> all >> resident)) return std::nullopt;
  return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

[[gnu::cold]] std::string format_metrics(const Metrics& metrics) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view help, std::optional<double> value) {
    if (!value) return;
    text += fmt::format("# HELP spillway_{0} {1}\n# TYPE spillway_{0} {2}\nspillway_{0} {3}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge", *value);
  };
  const auto count = [](std::uint64_t rows) { return static_cast<double>(rows); };
  const double now =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  add("rows_in_total", "Rows read.", count(metrics.rows_in));
  add("rows_out_total", "Rows written.", count(metrics.rows_out));
  add("rows_shed_total", "Rows that the policy dropped.", count(metrics.rows_shed));
  add("rows_late_total", "Rows dropped as late.", count(metrics.rows_late));
  add("rows_bad_total", "Rows that could not be read.", count(metrics.rows_bad));
  add("rows_leaping_total", "Rows set aside for a wrong clock.", count(metrics.rows_leaping));
  add("held_rows", "Rows that the join holds.", metrics.held_rows);
  add("footprint_bytes", "What the budget counts.", metrics.footprint);
  add("budget_bytes", "The budget.", metrics.budget);
  add("resident_memory_bytes", "The memory of the process.", resident_bytes());
  if (metrics.watermark)
    add("watermark_lag_seconds", "How far the watermark is behind the wall clock.", now - *metrics.watermark);
  add("watermark_event_lag", "How far the watermark is behind the latest time read.", metrics.event_lag);
  add("checkpoint_age_seconds", "The age of the state in the last checkpoint.", metrics.checkpoint_age);
  if (metrics.audit) {
    add("audit_key_share", "The share of the keys that is joined exactly.", metrics.audit->key_share);
    add("audit_effective_keys", "How many keys of equal weight the audit rests on.",
        metrics.audit->effective_keys);
    if (const std::optional<RecallInterval>& recall = metrics.audit->recall) {
      add("audit_recall", "The estimated share of the exact join that was written.", recall->value);
      add("audit_recall_low", "The lower end of its 95% interval.", recall->low);
      add("audit_recall_high", "The upper end of its 95% interval.", recall->high);
    }
  }
  add("metrics_timestamp_seconds", "When these were taken.", now);
  return text;
}

}  // namespace

MetricsFile::MetricsFile(std::string path, Context& context) : path_(std::move(path)), context_(context) {
  const Output trial(path_);
}

bool MetricsFile::is_due() const {
  return std::chrono::steady_clock::now() >= next_ &&
         (!writing_.valid() || writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
}

void MetricsFile::write(const Metrics& metrics) {
  wait();
  next_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  writing_ =
      std::async(std::launch::async, [this, text = format_metrics(metrics)] { write_whole(path_, text); });
}

void MetricsFile::wait() {
  try {
    if (writing_.valid()) writing_.get();
  } catch (const std::runtime_error& error) {
    if (warnings_.allows()) context_.warn(fmt::format("the metrics are out of date: {}", error.what()));
  }
}

}  // namespace spillway
