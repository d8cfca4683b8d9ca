// Unpacking and transcoding. Each throws UserError on damaged or cut-off input, naming `name`.
#pragma once

#include <memory>
#include <string>

#include <spillway/harness/input/byte_source.hpp>

namespace spillway {

std::unique_ptr<ByteSource> unpack_zstd(std::unique_ptr<ByteSource> source, const std::string& name);
std::unique_ptr<ByteSource> unpack_gzip(std::unique_ptr<ByteSource> source, const std::string& name);
std::unique_ptr<ByteSource> to_utf8(std::unique_ptr<ByteSource> source, const char* encoding,
                                    const std::string& name);

// Rewrites each line that is not valid UTF-8 from Latin-1 (Windows-1252). Returns whether any was.
bool convert_latin1_lines(std::string& text);

}  // namespace spillway
