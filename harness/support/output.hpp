#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spillway {

// The reader of a pipe has gone, as `head` does. The program then ends quietly.
struct PipeClosed {};

// Buffered output that fails loudly. A regular file is written under another name and renamed by `commit`,
// so that it is never left half written, and it keeps its mode. Anything else is written to as it is.
class Output {
 public:
  // In place, a regular file grows as it is written, for a reader that follows it.
  enum class Mode : std::uint8_t { Whole, InPlace };

  // "-" is standard output.
  explicit Output(std::string path = "-", Mode mode = Mode::Whole);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= kBufferBytes) flush();
  }
  void flush();
  void commit();

 private:
  static constexpr std::size_t kBufferBytes = 1U << 16U;

  void open_temporary(const std::string& target, unsigned mode);
  [[noreturn]] void refuse_to_open() const;
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;        // which a link names
  std::string temporary_;     // empty if writing in place
  bool is_nameless_ = false;  // until it is committed, so that not even a kill leaves it behind
  int descriptor_ = -1;
  std::string buffer_;
};

void write_whole(const std::string& path, std::string_view text);

}  // namespace spillway
