#include <algorithm>
#include <exception>
#include <vector>

#include <archive.h>
#include <archive_entry.h>

#include <spillway/harness/formats/bytes/decoders.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

bool is_hidden_member(const std::string& path) {
  const std::vector<std::string> parts = split(path, '/');
  return std::ranges::any_of(parts, [&](const std::string& part) {
    const bool is_hidden_folder =
        &part != &parts.back() && part.starts_with('_') && part.find('=') == std::string::npos;
    return is_hidden_folder || part == "_SUCCESS" || (part.starts_with('.') && part != "." && part != "..");
  });
}

class ArchiveSource final : public ByteSource {
 public:
  ArchiveSource(std::unique_ptr<ByteSource> source, std::string_view format, std::string name,
                bool is_one_member = false)
      : source_(std::move(source)), format_(format), name_(std::move(name)), is_one_member_(is_one_member) {
    if (!archive_) throw std::bad_alloc();
    if (format_ == "zip") {
      archive_read_support_format_zip_streamable(archive_.get());
      // So that it looks for a header, which the end of the member before may precede.
      if (is_one_member) archive_read_set_format(archive_.get(), ARCHIVE_FORMAT_ZIP);
    } else {
      archive_read_support_filter_xz(archive_.get());
      archive_read_support_filter_bzip2(archive_.get());
      archive_read_support_filter_lz4(archive_.get());
      archive_read_support_format_raw(archive_.get());
      archive_read_support_format_empty(archive_.get());
    }
    if (archive_read_open(archive_.get(), this, nullptr, &refill, nullptr) != ARCHIVE_OK) fail();
    // The raw format would pass on bytes that no filter took as its own.
    if (format_ != "zip" && archive_filter_count(archive_.get()) < 2) fail();
    current_ = next_file();
    if (!current_) require_end();
  }

  [[nodiscard]] int headers() const { return headers_; }

  std::vector<ZipMember> list() {
    std::vector<ZipMember> members;
    for (; current_; current_ = next_file()) members.push_back(*current_);
    return members;
  }

  // libarchive cannot tell, and waits in read().
  bool wait(Deadline /*deadline*/) override { return true; }

  std::size_t read(std::span<char> into) override {
    if (!current_) return 0;
    const la_ssize_t count = archive_read_data(archive_.get(), into.data(), into.size());
    if (count < 0) fail();
    if (count == 0) current_ = is_one_member_ ? std::nullopt : next_file();
    if (count == 0 && !current_) require_end();
    if (count == 0 && current_)
      refuse("{} holds a second file, {}; name the zip archive itself, rather than pipe or pack it", name_,
             in_quotes(current_->name));
    return static_cast<std::size_t>(count);
  }

 private:
  // An exception may not pass through libarchive, so it waits for fail().
  static la_ssize_t refill(archive* /*reader*/, void* client, const void** bytes) {
    auto& self = *static_cast<ArchiveSource*>(client);
    try {
      *bytes = self.input_.data();
      const auto count = static_cast<la_ssize_t>(self.source_->read(self.input_));
      self.supplied_ += count;
      return count;
    } catch (...) {
      self.error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // Folders, and what macOS or Spark adds, do not count.
  std::optional<ZipMember> next_file() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status < ARCHIVE_WARN) fail();
      ++headers_;
      const char* path = archive_entry_pathname(entry);
      const std::string file = path != nullptr ? path : "?";

      if (file == "mimetype" || file == "[Content_Types].xml" || file.ends_with(".rels"))
        refuse("{} is a workbook; save the sheet as CSV", name_);
      if (archive_entry_filetype(entry) == AE_IFREG && !is_hidden_member(file))
        return ZipMember{file, static_cast<std::uint64_t>(archive_read_header_position(archive_.get()))};
    }
  }

  // libarchive stops without a word at a later stream that is damaged.
  void require_end() {
    if (format_ != "zip" &&
        (archive_filter_bytes(archive_.get(), -1) != supplied_ || source_->read(input_) > 0))
      fail();
  }

  [[noreturn]] void fail() const {
    if (error_) std::rethrow_exception(error_);
    const char* why = archive_error_string(archive_.get());
    refuse("{} is not valid {} ({}); copy or save it again", name_, format_,
           why != nullptr ? why : "it is cut off or damaged");
  }

  std::unique_ptr<ByteSource> source_;
  std::string_view format_;
  std::string name_;
  bool is_one_member_;
  int headers_ = 0;
  std::int64_t supplied_ = 0;
  std::vector<char> input_ = std::vector<char>(std::size_t{1} << 17U);
  std::exception_ptr error_;
  std::optional<ZipMember> current_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), &archive_read_free};
};

}  // namespace

const char* archive_format(std::string_view start) {
  if (start == "\xFD\x37\x7A\x58") return "xz";
  if (start == "\x04\x22\x4D\x18") return "lz4";
  if (start == kZipMagic) return "zip";
  return start.size() == 4 && start.starts_with("BZh") && is_digit(start[3]) ? "bzip2" : nullptr;
}

std::unique_ptr<ByteSource> unpack_archive(std::unique_ptr<ByteSource> source, const char* format,
                                           const std::string& name) {
  return std::make_unique<ArchiveSource>(std::move(source), format, name);
}

std::vector<ZipMember> list_zip(const std::string& path, const Context& context) {
  ArchiveSource stream(open_bytes({path}, context), "zip", path);
  std::vector<ZipMember> members = stream.list();
  // Reading from the start passes over a damaged header, which the directory at the end still lists.
  const std::unique_ptr<archive, decltype(&archive_read_free)> directory(archive_read_new(),
                                                                         &archive_read_free);
  archive_read_support_format_zip_seekable(directory.get());
  int status = archive_read_open_filename(directory.get(), path.c_str(), 4096);
  int listed = 0;
  for (archive_entry* entry = nullptr; status == ARCHIVE_OK || status == ARCHIVE_WARN; ++listed)
    status = archive_read_next_header(directory.get(), &entry);
  if (status != ARCHIVE_EOF || listed - 1 != stream.headers())
    refuse("{} is not valid zip (it lacks files that it lists, or the list); copy or save it again", path);
  return members;
}

std::unique_ptr<ByteSource> unpack_zip_member(std::unique_ptr<ByteSource> source, const std::string& name) {
  return std::make_unique<ArchiveSource>(std::move(source), "zip", name, /*is_one_member=*/true);
}

}  // namespace spillway
