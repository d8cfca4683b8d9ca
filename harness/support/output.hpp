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
  // In place, a regular file grows as it is written, for a reader that follows it. What it held goes at the
  // first flush. Writing over it keeps its cached pages and its blocks, which is quicker, and the rest goes
  // at `commit`.
  enum class Mode : std::uint8_t { Whole, InPlace, Over };

  // "-" is standard output.
  explicit Output(std::string path = "-", Mode mode = Mode::Whole);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= kBufferBytes) flush();
  }
  // Past the buffer, which must be empty.
  void write_at_once(std::string_view bytes);

  void flush();
  void commit();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_in_place() const { return is_in_place_; }
  // Whether what is written will follow something in a regular file.
  [[nodiscard]] bool has_bytes() const;
  // What is flushed meanwhile is dropped.
  void set_muted(bool is_muted) { is_muted_ = is_muted; }

  // For a file in place. The first says how much of it stays, and must come before any flush. Any thread may
  // call the second.
  void keep(std::uint64_t bytes) { size_ = bytes; }
  void sync() const;

 private:
  static constexpr std::size_t kBufferBytes = 1U << 16U;

  void open_temporary(const std::string& target, unsigned mode);
  [[noreturn]] void refuse_to_open() const;
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;        // which a link names
  std::string temporary_;     // empty if writing in place
  bool is_nameless_ = false;  // until it is committed, so that not even a kill leaves it behind
  bool is_in_place_ = false;
  bool is_written_over_ = false;
  bool is_cut_ = false;  // to its size
  std::uint64_t size_ = 0;
  bool is_muted_ = false;
  int descriptor_ = -1;
  std::string buffer_;
};

void write_whole(const std::string& path, std::string_view text);

}  // namespace spillway
