#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <spillway/harness/support/child_process.hpp>

namespace spillway {

Descriptor file_in_memory(std::string_view text) {
  Descriptor file(memfd_create("spillway", MFD_CLOEXEC));
  for (std::size_t done = 0; file.number() >= 0 && done < text.size();) {
    const ssize_t written =
        pwrite(file.number(), text.data() + done, text.size() - done, static_cast<off_t>(done));
    written > 0 ? void(done += static_cast<std::size_t>(written)) : void(file = Descriptor());
  }
  if (file.number() < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  return file;
}

std::string text_of(const Descriptor& file) {
  std::string text;
  std::array<char, 1U << 16U> block{};
  for (ssize_t got = 0;
       (got = pread(file.number(), block.data(), block.size(), static_cast<off_t>(text.size()))) > 0;)
    text.append(block.data(), static_cast<std::size_t>(got));
  return text;
}

int wait_for_child(pid_t child, const Context& context) try {
  int status = 0;
  for (std::chrono::microseconds pause{50}; waitpid(child, &status, WNOHANG) == 0; context.check()) {
    std::this_thread::sleep_for(pause);
    pause = std::min<std::chrono::microseconds>(pause * 5 / 4, std::chrono::milliseconds(10));
  }
  return status;
} catch (const Cancelled&) {
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  throw;
}

std::optional<ChildOutcome> run_child(std::vector<std::string> words, std::string_view input,
                                      const std::string& folder, const Context& context) {
  const std::array files{file_in_memory(input), file_in_memory(), file_in_memory()};
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; const Descriptor& file : files)
    posix_spawn_file_actions_adddup2(&actions, file.number(), number++);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);
  const int status = wait_for_child(child, context);
  return ChildOutcome{status, text_of(files[1]), text_of(files[2])};
}

}  // namespace spillway
