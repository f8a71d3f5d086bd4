#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;
struct ZSTD_DCtx_s;

namespace latchtrace::logs {

// Whether these bytes begin a zstd stream.
bool is_zstd(std::string_view start);

// A file, a pipe or standard input, unpacked if it is gzip or zstd.
class LogFile {
 public:
  LogFile(const std::filesystem::path& path, std::string name);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  // Fills `buffer` unless the file ends first.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] double share_read() const;

 private:
  std::size_t read_stored(std::span<char> buffer);
  std::size_t read_zstd(std::span<char> buffer);

  std::string name_;
  gzFile_s* file_ = nullptr;
  bool begun_ = false;
  ZSTD_DCtx_s* zstd_ = nullptr;
  std::vector<char> packed_;
  std::size_t unpacked_ = 0;  // how much of `packed_`
  bool is_within_frame_ = false;
  std::uint64_t size_ = 0;  // 0 for a pipe
};

// Cuts a stream into lines, without their ends (LF, CRLF or CR) or a byte order mark.
class LineReader {
 public:
  static constexpr std::size_t max_line_size = 512U << 10U;
  // So many bytes after any line may be read.
  static constexpr std::size_t padding = 64;

  using Fill = std::function<std::size_t(std::span<char>)>;

  // Errors begin with `name`.
  LineReader(Fill fill, std::string name);

  // The first lines, which next() still gives. Valid until next() is called.
  [[nodiscard]] std::vector<std::string_view> head() const;

  // Valid until the next call.
  std::optional<std::string_view> next();
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }
  // Whether the last line given had no end, as when an emulator is killed while it writes.
  [[nodiscard]] bool was_cut() const { return cut_; }

 private:
  void refill();
  [[nodiscard]] std::optional<std::string_view> take_line(std::string_view& text) const;

  Fill fill_;
  std::string name_;
  std::vector<char> buffer_;
  std::string_view unread_;
  char line_end_ = '\n';
  bool exhausted_ = false;
  bool cut_ = false;
  std::uint64_t line_number_ = 0;
};

}  // namespace latchtrace::logs
