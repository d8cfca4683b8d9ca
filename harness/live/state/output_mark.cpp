#include <algorithm>
#include <filesystem>
#include <fstream>

#include <spillway/harness/live/state/output_mark.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kMarkedBytes = std::uint64_t{1} << 16U;

std::uint64_t size_or_zero(const std::string& path) {
  std::error_code absent;
  const std::uint64_t size = std::filesystem::file_size(path, absent);
  return absent ? 0 : size;
}

std::string bytes_before(const std::string& path, std::uint64_t end) {
  std::string bytes(std::min(end, kMarkedBytes), '\0');
  std::ifstream(path, std::ios::binary)
      .seekg(static_cast<std::streamoff>(end - bytes.size()))
      .read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace

OutputMark mark_of(const std::string& path) {
  const std::uint64_t size = size_or_zero(path);
  return {size, hash_key(bytes_before(path, size))};
}

void require_marked(const std::string& path, const OutputMark& mark, const std::string& state) {
  if (size_or_zero(path) >= mark.bytes && hash_key(bytes_before(path, mark.bytes)) == mark.digest) return;
  refuse(
      "{} does not have the {} that it had at the checkpoint in {}; put that file back, or remove the folder "
      "to start afresh",
      path, count_of(mark.bytes, "byte"), state);
}

std::uint64_t end_of_lines(const std::string& path, const OutputMark& mark) {
  for (std::uint64_t end = size_or_zero(path); end > mark.bytes;) {
    const std::string bytes = bytes_before(path, end);
    end -= bytes.size();
    if (const std::size_t last = bytes.find_last_of("\r\n"); last != std::string::npos)
      return std::max(end + last + 1, mark.bytes);
  }
  return mark.bytes;
}

}  // namespace spillway
