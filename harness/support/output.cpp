#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

Output::Output(std::string path) : path_(std::move(path)) {
  if (path_ == "-") {
    descriptor_ = STDOUT_FILENO;
    return;
  }
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::is_regular_file(status)) {
    // Renaming must replace the file that a link names, not the link.
    if (const fs::path target = fs::canonical(path_, ignored); !target.empty()) path_ = target;
  }
  if (!fs::exists(status) || fs::is_regular_file(status))
    temporary_ = fmt::format("{}.{}.part", path_, getpid());
  if (!temporary_.empty() && fs::exists("/proc/self/fd", ignored)) {
    descriptor_ = open(fs::absolute(path_).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    is_nameless_ = descriptor_ >= 0;
    if (is_nameless_) return;
  }
  const std::string& opened = temporary_.empty() ? path_ : temporary_;
  descriptor_ = open(opened.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    refuse("cannot write {}: {}; name a file in a folder that you may write to", path_,
           std::generic_category().message(errno));
  }
}

Output::~Output() {
  if (descriptor_ >= 0 && path_ != "-") close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EPIPE) {
      throw PipeClosed{};
    } else if (errno != EINTR) {
      fail();
    }
  }
  buffer_.clear();
}

void Output::commit() {
  flush();
  if (temporary_.empty()) return;
  if (is_nameless_) {
    const std::string handle = fmt::format("/proc/self/fd/{}", descriptor_);
    unlink(temporary_.c_str());
    if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  }
  if (close(std::exchange(descriptor_, -1)) != 0 || rename(temporary_.c_str(), path_.c_str()) != 0) fail();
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
