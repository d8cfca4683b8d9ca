#include <algorithm>
#include <utility>

#include <spillway/harness/support/running_hash.hpp>
#include <spillway/harness/table/replayed_source.hpp>

namespace spillway {
namespace {

class ReplayedSource final : public BatchSource {
 public:
  explicit ReplayedSource(std::unique_ptr<BatchSource> source)
      : source_(std::move(source)), pull_(source_->read_ahead()) {}

  [[nodiscard]] const TableSchema& schema() const override { return source_->schema(); }
  [[nodiscard]] std::vector<std::string> notes() const override { return source_->notes(); }

  [[nodiscard]] std::unique_ptr<BatchSink> make_sink(Output& output,
                                                     std::optional<std::size_t> numbers_like) const override {
    return source_->make_sink(output, numbers_like);
  }

  std::shared_ptr<const ColumnBatch> next(Deadline deadline) override {
    std::shared_ptr<const ColumnBatch> batch = rest_ ? std::exchange(rest_, nullptr) : pull_(deadline);
    if (batch) pass(*batch, counts_of(*batch));
    return batch;
  }

  [[gnu::cold]] bool serialize_position(StateArchive& archive) override {
    Counts wanted = passed_;
    archive(wanted);
    while (passed_ != wanted) {
      const std::shared_ptr<const ColumnBatch> batch = pull_(kNoDeadline);
      if (!batch) return false;
      const Counts all = counts_of(*batch);
      Counts taken{};
      for (std::size_t kind = 0; kind < all.size(); ++kind)
        taken[kind] = std::min(all[kind], wanted[kind] - passed_[kind]);
      pass(*batch, taken);
      // A file that has grown ends its last batch further on.
      if (taken != all && passed_ != wanted) return false;
      if (taken != all) keep_rest(*batch, taken);
    }
    return archive.number(hash_.digest()) == hash_.digest();
  }

 private:
  enum Kind : std::uint8_t { kRows, kFaults, kFiltered, kUntimed };
  using Counts = std::array<std::uint64_t, 4>;

  static Counts counts_of(const ColumnBatch& batch) {
    return {batch.size(), batch.faults.size(), batch.filtered, batch.untimed};
  }

  void pass(const ColumnBatch& batch, const Counts& counts) {
    for (std::size_t kind = 0; kind < counts.size(); ++kind) passed_[kind] += counts[kind];
    hash_.add(batch.rows.first(counts[kRows]));
  }

  void keep_rest(const ColumnBatch& batch, const Counts& taken) {
    rest_ = std::make_shared<ColumnBatch>();
    copy_rows(batch, taken[kRows], batch.size(), *rest_);
    rest_->faults.erase(rest_->faults.begin(),
                        rest_->faults.begin() + static_cast<std::ptrdiff_t>(taken[kFaults]));
    rest_->filtered -= taken[kFiltered];
    rest_->untimed -= taken[kUntimed];
  }

  std::unique_ptr<BatchSource> source_;
  Puller pull_;
  Counts passed_{};
  RunningHash hash_;
  std::shared_ptr<ColumnBatch> rest_;
};

}  // namespace

std::unique_ptr<BatchSource> with_position(std::unique_ptr<BatchSource> source) {
  return std::make_unique<ReplayedSource>(std::move(source));
}

}  // namespace spillway
