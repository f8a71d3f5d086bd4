#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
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

}  // namespace latchtrace::logs
