#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {
namespace {

namespace fs = std::filesystem;

bool is_own_descriptor(const fs::path& path) {
  std::error_code absent;
  return fs::equivalent(path.parent_path(), "/proc/self/fd", absent);
}

// Renaming must replace the file that a link names, not the link. /dev/stdout ends at an open descriptor.
fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMaxLinks && !is_own_descriptor(path) && fs::is_symlink(path, error); ++links)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

}  // namespace

Output::Output(std::string path, Mode mode) : path_(std::move(path)) {
  if (path_ == "-") {
    descriptor_ = STDOUT_FILENO;
    return;
  }
  const fs::path target = follow_links(path_);
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (is_own_descriptor(target)) {
    // Opening it again would lose its place in a file that the shell appends to.
    descriptor_ = fcntl(static_cast<int>(parse_count(target.filename().string()).value_or(INT32_MAX)),
                        F_DUPFD_CLOEXEC, 0);
  } else if (exists ? !S_ISREG(old.st_mode) : errno != ENOENT) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (mode == Mode::InPlace) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    is_in_place_ = true;
  } else if (mode == Mode::Over) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    is_written_over_ = true;
  } else {
    if (exists && (access(path_.c_str(), W_OK) != 0 || (old.st_mode & 0222U) == 0))
      refuse("cannot write {}: it is read-only; name another file, or allow it with chmod u+w", path_);
    open_temporary(target, exists ? 0600 : 0666);
    // If its group cannot be kept, the group's rights must not go to another.
    if (exists && fchown(descriptor_, old.st_uid, old.st_gid) != 0 &&
        fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) != 0)
      old.st_mode &= ~0070U;
    if (exists) fchmod(descriptor_, old.st_mode & 0777U);
  }
  if (descriptor_ < 0) refuse_to_open();
}

void Output::open_temporary(const std::string& target, unsigned mode) {
  target_ = target;
  temporary_ = fmt::format("{}.{}.part", target, getpid());
  std::error_code absent;
  if (fs::exists("/proc/self/fd", absent))
    descriptor_ = open(fs::absolute(target).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  is_nameless_ = descriptor_ >= 0;
  if (!is_nameless_) descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  if (descriptor_ < 0) refuse_to_open();
}

void Output::refuse_to_open() const {
  refuse("cannot write {}: {}; name a file in a folder that you may write to", path_,
         std::generic_category().message(errno));
}

Output::~Output() {
  if (descriptor_ >= 0 && path_ != "-") close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::flush() {
  if (!is_muted_) write_at_once(buffer_);
  buffer_.clear();
}

void Output::write_at_once(std::string_view bytes) {
  const auto cut = [&] { return !is_in_place_ || ftruncate(descriptor_, static_cast<off_t>(size_)) == 0; };
  if (!std::exchange(is_cut_, true) && !cut()) fail();
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw PipeClosed{};
    } else if (errno != EINTR) {
      // So that a full disk leaves no part of a row.
      const int cause = errno;
      cut();
      errno = cause;
      fail();
    }
  }
  size_ += bytes.size();
}

bool Output::has_bytes() const {
  struct stat file {};
  return is_in_place_ ? size_ > 0
                      : fstat(descriptor_, &file) == 0 && S_ISREG(file.st_mode) && file.st_size > 0;
}

void Output::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail();
}

void Output::commit() {
  flush();
  if (is_written_over_ && ftruncate(descriptor_, static_cast<off_t>(size_)) != 0) fail();
  if (temporary_.empty()) return;
  // Otherwise a crash could leave the new name on a file whose bytes never reached the disk.
  sync();
  if (is_nameless_) {
    const std::string handle = fmt::format("/proc/self/fd/{}", descriptor_);
    unlink(temporary_.c_str());
    if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  }
  if (close(std::exchange(descriptor_, -1)) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void Output::fail() const {
  throw std::system_error(errno, std::generic_category(),
                          "cannot write " + (path_ == "-" ? "standard output" : path_));
}

void write_whole(const std::string& path, std::string_view text) {
  Output output(path);
  output.write(text);
  output.commit();
}

}  // namespace spillway
