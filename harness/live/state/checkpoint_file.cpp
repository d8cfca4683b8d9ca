#include <algorithm>
#include <array>
#include <cerrno>
#include <future>
#include <system_error>

#include <spillway/harness/live/state/checkpoint_file.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

constexpr std::string_view kCheckpointMark = "spillway checkpoint\n";
constexpr std::size_t kHeadBytes = kCheckpointMark.size() + sizeof kStateVersion;
constexpr std::size_t kChecksumBytes = sizeof(std::uint64_t);
constexpr std::size_t kBlockBytes = std::size_t{1} << 16U;

template <class Number>
Number read_number(std::ifstream& file) {
  Number number = 0;
  file.read(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

[[gnu::cold]] std::uint32_t checked_version(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) refuse("cannot read {}: {}", path, std::generic_category().message(errno));
  const std::streamoff size = file.tellg();
  std::string block(kCheckpointMark.size(), '\0');
  file.seekg(0).read(block.data(), std::ssize(block));
  const auto version = read_number<std::uint32_t>(file);
  if (!file || block != kCheckpointMark) throw StateError("it does not start as a checkpoint does");
  RunningHash checksum;
  file.seekg(0);
  for (std::size_t left = static_cast<std::size_t>(size) - kChecksumBytes; left > 0; left -= block.size()) {
    block.resize(std::min(left, kBlockBytes));
    file.read(block.data(), std::ssize(block));
    checksum.add(block);
  }
  if (read_number<std::uint64_t>(file) != checksum.digest() || !file)
    throw StateError("its checksum is wrong");
  if (version > kStateVersion)
    refuse("{} is a checkpoint of version {}, and this Spillway reads up to {}; use the one that wrote it",
           path, version, kStateVersion);
  return version;
}

}  // namespace

CheckpointWriter::CheckpointWriter(Output& file)
    : StateArchive(Direction::Save), file_(file), buffer_(kCheckpointMark) {
  buffer_.append(reinterpret_cast<const char*>(&kStateVersion), sizeof kStateVersion);
}

void CheckpointWriter::bytes(void* data, std::size_t size) {
  const std::string_view given(static_cast<const char*>(data), size);
  if (buffer_.size() + size > kBlockBytes) flush();
  if (size < kBlockBytes) {
    buffer_ += given;
    return;
  }
  // Rows wait meanwhile, so another core is free.
  constexpr std::size_t kWorthAThread = std::size_t{1} << 20U;
  std::future<void> hashing = std::async(size >= kWorthAThread ? std::launch::async : std::launch::deferred,
                                         [&] { checksum_.add(given); });
  file_.write_at_once(given);
  hashing.get();
}

void CheckpointWriter::flush() {
  checksum_.add(buffer_);
  file_.write_at_once(buffer_);
  buffer_.clear();
}

void CheckpointWriter::finish() {
  flush();
  number(checksum_.digest());
  flush();
  file_.commit();
}

CheckpointReader::CheckpointReader(const std::string& path)
    : StateArchive(Direction::Load, checked_version(path)), file_(path, std::ios::binary) {
  file_.seekg(kHeadBytes);
}

void CheckpointReader::bytes(void* data, std::size_t size) {
  if (!file_.read(static_cast<char*>(data), static_cast<std::streamsize>(size)))
    throw StateError("it holds less than the policy asks for");
}

void CheckpointReader::finish() {
  read_number<std::uint64_t>(file_);
  if (!file_ || file_.peek() != std::ifstream::traits_type::eof())
    throw StateError("it holds another state than the policy asks for");
}

}  // namespace spillway
