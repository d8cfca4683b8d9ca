// Preloaded, it counts the calls that change a file, and makes the one that DISK_FAULT_AT names go wrong:
//
//   DISK_FAULT=kill   SIGKILL, after half of a write
//   DISK_FAULT=term   SIGTERM
//   DISK_FAULT=full   half of a write, and then no room for any other
//
// Each call is noted in the file that DISK_LOG names. No sync reaches the disk, which a kill does not need.
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string name_of(int descriptor) {
  std::array<char, 4096> path{};
  if (readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size() - 1) < 0)
    return "";
  return path.data();
}

// How many calls ago the fault was due; negative before that.
long count_call(const std::string& what, const std::string& path) {
  static std::atomic<long> calls = 0;
  const std::string line = what + " " + path.substr(path.rfind('/') + 1) + "\n";
  if (const int log = open(std::string(variable("DISK_LOG")).c_str(), O_WRONLY | O_APPEND | O_CREAT, 0666);
      log >= 0) {
    syscall(SYS_write, log, line.data(), line.size());
    close(log);
  }
  return ++calls - std::strtol(std::string(variable("DISK_FAULT_AT")).c_str(), nullptr, 10);
}

void send_signal(long since) {
  if (since == 0 && variable("DISK_FAULT") == "kill") kill(getpid(), SIGKILL);
  if (since == 0 && variable("DISK_FAULT") == "term") kill(getpid(), SIGTERM);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int descriptor, const void* data, size_t size) {
  const std::string path = name_of(descriptor);
  if (descriptor <= STDERR_FILENO || !path.starts_with('/'))
    return syscall(SYS_write, descriptor, data, size);
  const long since = count_call("write", path);
  if (since > 0 && variable("DISK_FAULT") == "full") {
    errno = ENOSPC;
    return -1;
  }
  const ssize_t written = syscall(SYS_write, descriptor, data, since == 0 ? size / 2 : size);
  send_signal(since);
  return written;
}

extern "C" int fsync(int descriptor) {
  send_signal(count_call("sync", name_of(descriptor)));
  return 0;
}

extern "C" int rename(const char* from, const char* to) noexcept {
  send_signal(count_call("rename", to));
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
