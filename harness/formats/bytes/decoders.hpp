// Unpacking and transcoding. Each throws UserError on damaged or cut-off input, naming `name`.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <spillway/harness/formats/bytes/byte_source.hpp>

namespace spillway {

// These two pass on what has come without waiting for a full buffer, which libarchive would not. Nor would it
// take a long zstd window, or check the checksum of gzip.
std::unique_ptr<ByteSource> unpack_zstd(std::unique_ptr<ByteSource> source, const std::string& name);
std::unique_ptr<ByteSource> unpack_gzip(std::unique_ptr<ByteSource> source, const std::string& name);

// "xz", "bzip2", "lz4" or "zip" for a file that starts with these four bytes, or else null.
const char* archive_format(std::string_view start);
std::unique_ptr<ByteSource> unpack_archive(std::unique_ptr<ByteSource> source, const char* format,
                                           const std::string& name);

inline constexpr std::string_view kZipMagic = "PK\x03\x04";

struct ZipMember {
  std::string name;
  std::uint64_t offset;
};

// Without folders and hidden files.
std::vector<ZipMember> list_zip(const std::string& path, const Context& context);
// The source starts at a member's offset.
std::unique_ptr<ByteSource> unpack_zip_member(std::unique_ptr<ByteSource> source, const std::string& name);

std::unique_ptr<ByteSource> to_utf8(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                    const std::string& name);

// Rewrites each byte that is no part of a UTF-8 character from Windows-1252. Returns whether there was one.
bool convert_stray_bytes(std::string& text);

}  // namespace spillway
