#include <map>
#include <memory>

#include <spillway/harness/live/input/ordered_inputs.hpp>
#include <spillway/harness/live/live_run.hpp>
#include <spillway/harness/live/state/output_mark.hpp>
#include <spillway/harness/live/state/state_folder.hpp>

namespace spillway {
namespace {

[[gnu::cold]] void require_same_settings(const LiveSpec& live,
                                         const std::map<std::string, std::string>& saved) {
  const auto described = [](const std::map<std::string, std::string>& settings, const std::string& name) {
    const auto found = settings.find(name);
    if (found == settings.end()) return "no " + setting(name);
    return name.empty() ? found->second
                        : setting(name) + (found->second.empty() ? "" : " " + printable(found->second));
  };
  for (const auto* settings : {&saved, &live.identity}) {
    for (const auto& [name, value] : *settings) {
      if (described(saved, name) == described(live.identity, name)) continue;
      refuse(
          "the checkpoint in {} was made with {}, and this call has {}; give the same settings, or another "
          "`state` folder",
          live.state, described(saved, name), described(live.identity, name));
    }
  }
}

class LiveRun {
 public:
  LiveRun(const TraceSpec& trace, const LiveSpec& live, const LiveQuery& query, Output& standard,
          Context& context)
      : live_(live),
        query_(query),
        context_(context),
        own_output_(file_at(live.out)),
        rejects_(file_at(trace.rejects)),
        output_(own_output_ ? *own_output_ : standard),
        folder_(live.state.empty() ? nullptr : std::make_unique<StateFolder>(live.state)),
        inputs_(trace, live,
                {[this](std::span<const BatchSource* const> sources) { begin_output(sources); },
                 query.make_operator, query.needs_every_input, [this] { between_batches(); }},
                rejects_.get(), context) {
    for (Output* file : {own_output_.get(), rejects_.get()}) {
      if (file != nullptr && file->is_in_place()) files_.push_back(file);
    }
    if (!live.metrics.empty()) metrics_ = std::make_unique<MetricsFile>(live.metrics, context);
  }

  std::string run() {
    if (folder_) folder_->load([this](StateArchive& archive) { serialize(archive); }, context_);
    if (has_ended_) {
      context_.note(fmt::format("the run in {} had ended, so nothing was changed", live_.state));
      return summary_;
    }
    if (is_resumed_) note_resumption();
    if (rejects_ && !(is_resumed_ && rejects_->has_bytes())) rejects_->write(RejectedRows::kHeader);
    try {
      folder_ ? run_with_state(*folder_) : inputs_.feed();
    } catch (const UserError&) {
      write_last_metrics();
      throw;
    }
    flush();
    write_last_metrics();
    return summary();
  }

 private:
  using Clock = StateFolder::Clock;

  static std::unique_ptr<Output> file_at(const std::string& path) {
    return path.empty() ? nullptr : std::make_unique<Output>(path, Output::Mode::InPlace);
  }

  // Finishing writes what holds only at the very end. So a run that may go on is saved before that.
  void run_with_state(StateFolder& folder) {
    bool is_whole = false;
    try {
      is_whole = inputs_.read();
    } catch (const BadRow&) {
      save_and_wait(folder);
      throw;
    }
    is_last_read_ = is_whole;
    if (!is_whole || inputs_.has_pipe()) save_and_wait(folder);
    if (!is_whole) return;
    inputs_.finish(/*is_whole=*/true, query_.needs_every_input);
    inputs_.advise_on_lateness();
    if (inputs_.has_pipe()) return;
    has_ended_ = true;
    summary_ = summary();
    save_and_wait(folder);
  }

  void begin_output(std::span<const BatchSource* const> sources) {
    const bool has_header = is_resumed_ && output_.has_bytes();
    output_.set_muted(has_header);
    writer_ = &query_.begin_output(sources, output_);
    if (has_header) writer_->flush();
    output_.set_muted(false);
    // A pipe's rows will not come again, so a restart must know that the output is this run's.
    if (!folder_ || !inputs_.has_pipe()) return;
    save(*folder_);
    folder_->is_settled(/*waits=*/true);
  }

  // Until then a restart can write nothing, and so must not cut its output back.
  [[nodiscard]] bool is_reopening() const { return is_resumed_ && output_.has_bytes() && writer_ == nullptr; }

  void flush() {
    if (writer_ != nullptr) writer_->flush();
  }

  void between_batches() {
    if (folder_ && folder_->is_settled() && Clock::now() - last_saved_ >= live_.checkpoint_every) {
      inputs_.pulls() == pulls_saved_ ? folder_->confirm() : save(*folder_);
      last_saved_ = Clock::now();
    }
    if (metrics_ && metrics_->is_due()) metrics_->write(measure());
  }

  void save(StateFolder& folder) {
    if (is_reopening()) return;
    if (!has_ended_) inputs_.pause();
    if (!inputs_.can_be_saved()) return;
    flush();
    for (Output* file : files_) file->flush();
    folder.save([this](StateArchive& archive) { serialize(archive); }, {files_.begin(), files_.end()});
    pulls_saved_ = inputs_.pulls();
  }

  void save_and_wait(StateFolder& folder) {
    // So that a signal waits for it.
    static_cast<void>(context_.run_until_cancelled([&] {
      save(folder);
      folder.is_settled(/*waits=*/true);
    }));
  }

  // Loading checks all, and changes no file.
  [[gnu::cold]] void serialize(StateArchive& archive) {
    std::map<std::string, std::string> settings = live_.identity;
    archive(settings);
    require_same_settings(live_, settings);
    std::vector<OutputMark> marks;
    marks.reserve(files_.size());
    for (const Output* file : files_) marks.push_back(mark_of(file->path()));
    bool was_last_read = is_last_read_;
    archive(marks, was_last_read, has_ended_, summary_);
    if (marks.size() != files_.size())
      refuse("`out` and `rejects` must be files, or not, as they were at the checkpoint in {}", live_.state);
    if (archive.is_loading()) go_back_to(marks, was_last_read);
    inputs_.serialize(archive, has_ended_);
  }

  // What files gave after the checkpoint they will give again. A pipe will not, so its rows stay, unless they
  // were made from the checkpoint alone.
  void go_back_to(std::span<const OutputMark> marks, bool was_last_read) {
    is_resumed_ = true;
    for (std::size_t at = 0; at < files_.size(); ++at) {
      require_marked(files_[at]->path(), marks[at], live_.state);
      files_[at]->keep(inputs_.has_pipe() && !was_last_read ? end_of_lines(files_[at]->path(), marks[at])
                                                            : marks[at].bytes);
    }
  }

  void note_resumption() {
    std::string doubts;
    if (inputs_.has_pipe()) {
      doubts =
          "; a pipe cannot be wound back, so rows read after that are missed unless they are sent again, and "
          "what was written after that may be repeated";
    } else if (!own_output_ || !own_output_->is_in_place()) {
      doubts = message("; what was written after that is repeated, which `out` FILE prevents");
    }
    context_.note(fmt::format("going on from the checkpoint in {}, after {}{}", live_.state,
                              count_of(inputs_.measure().rows_in, "row"), doubts));
  }

  Metrics measure() {
    Metrics metrics = inputs_.measure();
    if (live_.budget) metrics.budget = static_cast<double>(*live_.budget);
    if (folder_) metrics.checkpoint_age = std::chrono::duration<double>(folder_->age()).count();
    return metrics;
  }

  void write_last_metrics() {
    if (!metrics_) return;
    metrics_->write(measure());
    metrics_->wait();
  }

  [[nodiscard]] std::string summary() const {
    const std::optional<RecallEstimate> audit = inputs_.measure().audit;
    return fmt::format("{} and wrote {}{}", inputs_.summary(), query_.summary(),
                       audit ? "; " + describe(*audit) : "");
  }

  const LiveSpec& live_;
  const LiveQuery& query_;
  Context& context_;
  std::unique_ptr<Output> own_output_;
  std::unique_ptr<Output> rejects_;
  Output& output_;
  std::vector<Output*> files_;  // those of the two that can be cut back
  std::unique_ptr<StateFolder> folder_;
  OrderedInputs inputs_;
  std::unique_ptr<MetricsFile> metrics_;
  Clock::time_point last_saved_ = Clock::now();
  std::uint64_t pulls_saved_ = 0;
  BatchSink* writer_ = nullptr;
  bool is_resumed_ = false;
  bool is_last_read_ = false;  // every input has ended
  bool has_ended_ = false;
  std::string summary_;  // once it has
};

}  // namespace

[[gnu::cold]] std::string run_live(const TraceSpec& trace, const LiveSpec& live, const LiveQuery& query,
                                   Output& output, Context& context) {
  return LiveRun(trace, live, query, output, context).run();
}

}  // namespace spillway
