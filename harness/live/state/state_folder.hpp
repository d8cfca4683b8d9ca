#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/descriptor.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

// A filter's last two checkpoints. A kill at any moment leaves the last whole one to be found.
class StateFolder {
 public:
  using Serialize = std::function<void(StateArchive&)>;
  using Clock = std::chrono::steady_clock;

  // Makes and locks it. Throws UserError if another process has it.
  explicit StateFolder(std::string path);
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;
  ~StateFolder();

  // The last checkpoint, if there is one.
  void load(const Serialize& serialize, Context& context);

  // Writes one. Another thread then syncs these files and it, and puts it in place, so they must outlive
  // this.
  void save(const Serialize& serialize, std::vector<const Output*> outputs);
  // Whether that is over, or else `waits` until it is. Throws what it threw.
  bool is_settled(bool waits = false);

  // Nothing has changed since the last one.
  void confirm() { saved_at_ = Clock::now(); }
  // Of the state in the last one that is settled; from the start if there is none.
  [[nodiscard]] Clock::duration age() const { return Clock::now() - saved_at_; }

 private:
  [[nodiscard]] std::string file(std::string_view suffix = "") const;
  void put_in_place() const;

  std::string path_;
  Descriptor lock_;
  bool has_saved_ = false;
  Clock::time_point saved_at_ = Clock::now();
  std::future<Clock::time_point> settling_;
};

}  // namespace spillway
