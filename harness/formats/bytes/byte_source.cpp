#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <poll.h>

#include <spillway/harness/formats/bytes/byte_source.hpp>
#include <spillway/harness/formats/bytes/decoders.hpp>
#include <spillway/harness/support/descriptor.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

using namespace std::string_view_literals;

class FileSource final : public ByteSource {
 public:
  FileSource(const InputFile& file, const Context& context)
      : name_(source_name(file.path)),
        context_(context),
        may_pause_(may_pause(file.path)),
        // Opening a FIFO would otherwise wait for its writer, and could not be cancelled.
        descriptor_(file.path == "-"
                        ? dup(STDIN_FILENO)
                        : open(file.path.c_str(), O_RDONLY | O_CLOEXEC | (may_pause_ ? O_NONBLOCK : 0))) {
    if (descriptor_.number() < 0) fail();
    if (file.member_offset &&
        lseek(descriptor_.number(), static_cast<off_t>(*file.member_offset), SEEK_SET) < 0)
      fail();
  }

  bool wait(Deadline deadline) override {
    using namespace std::chrono;
    // In short polls, since one long one would sleep through a cancellation.
    for (pollfd request{descriptor_.number(), POLLIN, 0};; context_.check()) {
      const auto left = std::clamp(ceil<milliseconds>(deadline - steady_clock::now()), 0ms, 100ms);
      if (poll(&request, 1, static_cast<int>(left.count())) > 0) return true;
      if (left == 0ms) return false;
    }
  }

  std::size_t read(std::span<char> into) override {
    for (;;) {
      if (may_pause_) wait(kNoDeadline);
      context_.check();
      const ssize_t count = ::read(descriptor_.number(), into.data(), into.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR && errno != EAGAIN) fail();
    }
  }

 private:
  [[noreturn]] void fail() const {
    refuse("cannot read {}: {}; check the path", name_, std::generic_category().message(errno));
  }

  std::string name_;
  const Context& context_;
  bool may_pause_;
  Descriptor descriptor_;
};

// Shows a source's first bytes before they are read.
class Peeked final : public ByteSource {
 public:
  explicit Peeked(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {
    std::size_t size = 0;
    for (std::size_t count = 1; count > 0 && size < first_.size(); size += count) {
      count = source_->read(std::span(first_).subspan(size));
    }
    unread_ = {first_.data(), size};
  }

  [[nodiscard]] std::string_view start() const { return unread_; }

  bool skip(std::string_view prefix) {
    if (!unread_.starts_with(prefix)) return false;
    unread_.remove_prefix(prefix.size());
    return true;
  }

  bool wait(Deadline deadline) override { return !unread_.empty() || source_->wait(deadline); }

  std::size_t read(std::span<char> into) override {
    if (unread_.empty()) return source_->read(into);
    const std::size_t count = unread_.copy(into.data(), into.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::array<char, 4> first_{};
  std::string_view unread_;
};

bool is_zstd(std::string_view start) {
  const bool is_skippable_frame = start.ends_with("\x2A\x4D\x18") && (start[0] & 0xF0) == 0x50;
  return start == "\x28\xB5\x2F\xFD" || is_skippable_frame;
}

// Skips a byte order mark. Without one, text that starts with ASCII shows UTF-16 by its zero bytes.
const char* utf16_flavour(Peeked& source) {
  if (source.skip("\xFF\xFE")) return "UTF-16LE";
  if (source.skip("\xFE\xFF")) return "UTF-16BE";
  const std::string_view start = source.start();
  if (start.size() < 4 || (start[0] == 0) == (start[1] == 0)) return nullptr;
  if (start[1] == 0 && start[3] == 0) return "UTF-16LE";
  return start[0] == 0 && start[2] == 0 ? "UTF-16BE" : nullptr;
}

}  // namespace

std::unique_ptr<ByteSource> open_bytes(const InputFile& file, const Context& context) {
  return std::make_unique<FileSource>(file, context);
}

std::string first_bytes(const std::string& path) {
  if (may_pause(path)) return "";
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(8, '\0');
  bytes.resize(
      static_cast<std::size_t>(std::max<ssize_t>(pread(file.number(), bytes.data(), bytes.size(), 0), 0)));
  return bytes;
}

TextSource open_text(const InputFile& file, const std::string& encoding, const Context& context) {
  TextSource text{open_bytes(file, context), file.name(), {}, file.path != "-" && !may_pause(file.path)};
  if (file.member_offset) {
    text.bytes = unpack_zip_member(std::move(text.bytes), text.name);
    text.layers.emplace_back("zip");
  }
  auto source = std::make_unique<Peeked>(std::move(text.bytes));
  const auto undo = [&](const char* layer, std::unique_ptr<ByteSource> undone) {
    text.layers.emplace_back(layer);
    return std::make_unique<Peeked>(std::move(undone));
  };
  if (is_zstd(source->start())) {
    source = undo("zstd", unpack_zstd(std::move(source), text.name));
  } else if (source->start().starts_with("\x1F\x8B")) {
    source = undo("gzip", unpack_gzip(std::move(source), text.name));
  } else if (const char* format = archive_format(source->start())) {
    source = undo(format, unpack_archive(std::move(source), format, text.name));
  }
  if (source->start() == "\xD0\xCF\x11\xE0") refuse("{} is a workbook; save the sheet as CSV", text.name);
  if (encoding.empty() && source->start() == "\xFF\xFE\0\0"sv)
    refuse("{} is in UTF-32; give `encoding` UTF-32", text.name);

  if (const char* from = encoding.empty() ? utf16_flavour(*source) : encoding.c_str())
    source = undo(from, to_utf8(std::move(source), from, text.name));
  source->skip("\xEF\xBB\xBF");
  text.bytes = std::move(source);
  return text;
}

}  // namespace spillway
