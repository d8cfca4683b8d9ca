#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <spillway/harness/live/state/checkpoint_file.hpp>
#include <spillway/harness/live/state/state_folder.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

[[gnu::cold]] StateFolder::StateFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (!error) lock_ = Descriptor::for_locking(path_ + "/lock");
  if (lock_.number() < 0)
    refuse("`state` {}: {}; name a folder that you may write to", path_,
           error ? error.message() : std::generic_category().message(errno));
  if (!lock_.lock(LOCK_EX | LOCK_NB))
    refuse("`state` {} is in use by another process; stop that one, or name another folder", path_);
}

StateFolder::~StateFolder() {
  if (settling_.valid()) settling_.wait();
  if (has_saved_) std::remove(file(".spare").c_str());
}

std::string StateFolder::file(std::string_view suffix) const {
  return fmt::format("{}{}checkpoint{}", path_, path_.ends_with('/') ? "" : "/", suffix);
}

[[gnu::cold]] void StateFolder::load(const Serialize& serialize, Context& context) {
  const std::string previous = file(".previous");
  const bool has_last = std::filesystem::exists(file());
  const bool has_previous = std::filesystem::exists(previous);
  if (!has_last && !has_previous) return;
  const std::string path = has_last ? file() : previous;
  try {
    CheckpointReader reader(path);
    serialize(reader);
    reader.finish();
  } catch (const StateError& error) {
    refuse("{} is damaged: {}. Nothing was changed; remove it to {}", path, error.what(),
           has_last && has_previous ? "go on from the one before, " + previous
                                    : "start afresh, since there is none before it");
  }
  if (!has_last) context.note(fmt::format("there is no {}, so the one before it is used", file()));
}

[[gnu::cold]] void StateFolder::save(const Serialize& serialize, std::vector<const Output*> outputs) {
  is_settled(/*waits=*/true);
  has_saved_ = true;
  const Clock::time_point now = Clock::now();
  // So that a full disk gets its room back. Once it is in place, nothing has that name.
  const auto discard = [this](Output* fresh) {
    std::remove(file(".new").c_str());
    delete fresh;
  };
  // Writing over an outdated one spares the file system finding new blocks.
  std::rename(file(".spare").c_str(), file(".new").c_str());
  std::shared_ptr<Output> fresh(new Output(file(".new"), Output::Mode::Over), discard);
  CheckpointWriter writer(*fresh);
  serialize(writer);
  writer.finish();
  settling_ = std::async(std::launch::async, [this, now, fresh, outputs = std::move(outputs)]() mutable {
    const std::shared_ptr<Output> own = std::move(fresh);
    for (const Output* output : outputs) output->sync();
    own->sync();
    put_in_place();
    return now;
  });
}

[[gnu::cold]] void StateFolder::put_in_place() const {
  const Descriptor folder(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto rename = [&](const char* from, const char* to) {
    return std::rename(file(from).c_str(), file(to).c_str()) == 0;
  };
  const bool has_last = std::filesystem::exists(file());
  if (has_last) rename(".previous", ".spare");
  if ((has_last && !rename("", ".previous")) || !rename(".new", "") ||
      (fsync(folder.number()) != 0 && errno != EINVAL))
    throw std::system_error(errno, std::generic_category(), "cannot write " + file());
}

bool StateFolder::is_settled(bool waits) {
  if (!settling_.valid()) return true;
  if (!waits && settling_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  saved_at_ = settling_.get();
  return true;
}

}  // namespace spillway
