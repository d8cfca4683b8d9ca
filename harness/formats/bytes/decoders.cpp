#include <algorithm>
#include <cerrno>
#include <vector>

#include <iconv.h>
#include <simdjson.h>
#include <utf8proc.h>
#include <zlib.h>
#include <zstd.h>

#include <spillway/harness/formats/bytes/decoders.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// The loop that all streaming decoders share.
class Decoder : public ByteSource {
 public:
  Decoder(std::unique_ptr<ByteSource> source, std::string name, std::string format)
      : source_(std::move(source)), name_(std::move(name)), format_(std::move(format)) {}

  bool wait(Deadline deadline) final {
    while (ready_.empty() && !has_ended_) {
      std::span<char> room = output_;
      const std::size_t unread = pending_.size();
      decode(pending_, room);
      ready_ = std::span(output_).first(output_.size() - room.size());
      if (!ready_.empty() || pending_.size() < unread) continue;
      if (!source_->wait(deadline)) return false;
      has_ended_ = !refill();
      if (has_ended_) ready_ = std::span(output_).first(finish(output_));
    }
    return true;
  }

  std::size_t read(std::span<char> into) final {
    wait(kNoDeadline);
    const std::size_t count = std::min(into.size(), ready_.size());
    std::copy_n(ready_.begin(), count, into.begin());
    ready_ = ready_.subspan(count);
    return count;
  }

 protected:
  // Shortens both spans from the front by what it used.
  virtual void decode(std::span<char>& input, std::span<char>& output) = 0;

  // Writes what it has held back, and returns its size.
  virtual std::size_t finish(std::span<char> /*output*/) { return 0; }

  [[nodiscard]] const std::string& name() const { return name_; }
  void set_may_end(bool may_end) { may_end_ = may_end; }

  [[noreturn]] void damaged(std::string_view why) const {
    refuse("{} is not valid {} ({}); copy or save it again", name_, format_, why);
  }

 private:
  static constexpr std::size_t kBufferBytes = 1U << 17U;

  bool refill() {
    const std::size_t kept = pending_.size();
    std::ranges::copy(pending_, input_.begin());
    const std::size_t count = source_->read(std::span(input_).subspan(kept));
    pending_ = std::span(input_).first(kept + count);
    if (count == 0 && (kept > 0 || !may_end_)) {
      refuse("{} is cut off: its {} data ends early; copy or save it again", name_, format_);
    }
    return count > 0;
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::string format_;
  std::vector<char> input_ = std::vector<char>(kBufferBytes);
  std::vector<char> output_ = std::vector<char>(kBufferBytes);
  std::span<char> pending_{input_.data(), 0};
  std::span<char> ready_;
  bool may_end_ = true;
  bool has_ended_ = false;
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder(std::unique_ptr<ByteSource> source, const std::string& name)
      : Decoder(std::move(source), name, "zstd") {
    if (!context_) throw std::bad_alloc();
    constexpr int kLongestWindowLog = 31;  // what `zstd --long=31` writes
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLongestWindowLog);
  }

 private:
  void decode(std::span<char>& input, std::span<char>& output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) damaged(ZSTD_getErrorName(status));
    if (in.pos > 0 || out.pos > 0) set_may_end(status == 0);
    input = input.subspan(in.pos);
    output = output.subspan(out.pos);
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), &ZSTD_freeDCtx};
};

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder(std::unique_ptr<ByteSource> source, const std::string& name)
      : Decoder(std::move(source), name, "gzip") {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecoder() override { inflateEnd(&stream_); }

 private:
  void decode(std::span<char>& input, std::span<char>& output) override {
    // Tapes and block devices pad a file with zeros.
    while (is_between_members_ && !input.empty() && input.front() == 0) input = input.subspan(1);
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) return;
    if (status != Z_OK && status != Z_STREAM_END)
      damaged(stream_.msg != nullptr ? stream_.msg : zError(status));
    input = input.last(stream_.avail_in);
    output = output.last(stream_.avail_out);
    is_between_members_ = status == Z_STREAM_END;
    set_may_end(is_between_members_);
    if (is_between_members_) inflateReset(&stream_);
  }

  z_stream stream_{};
  bool is_between_members_ = false;
};

class ToUtf8 {
 public:
  explicit ToUtf8(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(handle_) == -1)
      refuse("`encoding`: {} is not known here; iconv -l lists those that are", in_quotes(encoding));
  }
  ToUtf8(const ToUtf8&) = delete;
  ToUtf8& operator=(const ToUtf8&) = delete;
  ~ToUtf8() { iconv_close(handle_); }

  // Returns false if it stopped at bytes that are no character.
  bool convert(std::span<char>& input, std::span<char>& output) {
    char* in = input.data();
    char* out = output.data();
    std::size_t in_left = input.size();
    std::size_t out_left = output.size();
    const bool is_valid = iconv(handle_, &in, &in_left, &out, &out_left) != SIZE_MAX || errno != EILSEQ;
    input = input.last(in_left);
    output = output.last(out_left);
    return is_valid;
  }

  // Some encodings hold a letter back, in case an accent follows.
  std::size_t finish(std::span<char> output) {
    char* out = output.data();
    std::size_t left = output.size();
    iconv(handle_, nullptr, nullptr, &out, &left);
    return output.size() - left;
  }

 private:
  iconv_t handle_;
};

class TextDecoder final : public Decoder {
 public:
  TextDecoder(std::unique_ptr<ByteSource> source, const std::string& encoding, const std::string& name)
      : Decoder(std::move(source), name, encoding), encoding_(encoding), converter_(encoding.c_str()) {}

 private:
  void decode(std::span<char>& input, std::span<char>& output) override {
    char* const start = output.data();
    const bool is_valid = converter_.convert(input, output);
    line_ += static_cast<std::uint64_t>(std::count(start, output.data(), '\n'));
    if (!is_valid)
      refuse("{}: line {} is not valid {}; name the right one with `encoding`", name(), line_, encoding_);
  }

  std::size_t finish(std::span<char> output) override { return converter_.finish(output); }

  std::string encoding_;
  std::uint64_t line_ = 1;
  ToUtf8 converter_;
};

}  // namespace

std::unique_ptr<ByteSource> unpack_zstd(std::unique_ptr<ByteSource> source, const std::string& name) {
  return std::make_unique<ZstdDecoder>(std::move(source), name);
}

std::unique_ptr<ByteSource> unpack_gzip(std::unique_ptr<ByteSource> source, const std::string& name) {
  return std::make_unique<GzipDecoder>(std::move(source), name);
}

std::unique_ptr<ByteSource> to_utf8(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                    const std::string& name) {
  return std::make_unique<TextDecoder>(std::move(source), encoding, name);
}

bool convert_stray_bytes(std::string& text) {
  if (simdjson::validate_utf8(text.data(), text.size())) return false;
  ToUtf8 windows("WINDOWS-1252");
  ToUtf8 latin1("ISO-8859-1");  // for the five bytes that Windows-1252 leaves out
  std::string converted(3 * text.size(), '\0');
  std::span<char> room = converted;
  for (std::span<char> rest = text; !rest.empty();) {
    std::int32_t letter = 0;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(rest.data());
    const auto size = *bytes < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(rest), &letter);
    std::span<char> part = rest.first(size > 0 ? static_cast<std::size_t>(size) : 1);
    rest = rest.subspan(part.size());
    if (size > 0) {
      for (std::size_t at = 0; at < part.size(); ++at) room[at] = part[at];
      room = room.subspan(part.size());
    } else if (!windows.convert(part, room)) {
      latin1.convert(part, room);
    }
  }
  converted.resize(converted.size() - room.size());
  text = std::move(converted);
  return true;
}

}  // namespace spillway
