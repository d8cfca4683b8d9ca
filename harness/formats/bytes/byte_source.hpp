#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Whether a byte, or the end, comes by then.
  virtual bool wait(Deadline deadline) = 0;
  // Waits for at least one byte, and returns how many it gave: 0 at the end.
  virtual std::size_t read(std::span<char> into) = 0;
};

// A file's text: unpacked, in UTF-8, and without a byte order mark.
struct TextSource {
  std::unique_ptr<ByteSource> bytes;
  std::string name;                   // for messages
  std::vector<std::string> layers{};  // what was undone, outermost first: "zstd", "UTF-16LE"
  bool can_reopen = false;
};

// The file's bytes as they are, from its member's offset if it has one.
std::unique_ptr<ByteSource> open_bytes(const InputFile& file, const Context& context);

// Up to eight, without using them up. None for what is no regular file.
std::string first_bytes(const std::string& path);

// A table may have a first column named PAR1, but no control character follows it there.
inline bool is_parquet(std::string_view start) {
  return start.size() > 4 && (start.starts_with("PAR1") || start.starts_with("PARE")) &&
         static_cast<unsigned char>(start[4]) < ' ' && start.find_first_of("\t\r\n") != 4;
}

// Packing is told by content, not by name. So is the encoding, if none is given.
TextSource open_text(const InputFile& file, const std::string& encoding, const Context& context);

}  // namespace spillway
