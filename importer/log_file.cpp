#include "importer/log_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error.hpp"

namespace latchtrace::logs {

LogFile::LogFile(const std::filesystem::path& path, std::string name) : name_(std::move(name)) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("{}: cannot open it: {}", name_, std::strerror(errno));
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  file_ = gzdopen(descriptor, "rb");
  if (file_ == nullptr) throw std::bad_alloc();
  gzbuffer(file_, 64U << 10U);
}

LogFile::~LogFile() {
  ZSTD_freeDCtx(zstd_);
  gzclose(file_);
}

// A frame, or one of those to be skipped that pzstd puts first.
bool is_zstd(std::string_view start) {
  return start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("\x50\x2a\x4d\x18");
}

std::size_t LogFile::read(std::span<char> buffer) {
  if (zstd_ != nullptr) return read_zstd(buffer);
  const std::size_t count = read_stored(buffer);
  if (std::exchange(begun_, true) || !is_zstd({buffer.data(), count})) return count;
  zstd_ = ZSTD_createDCtx();
  if (zstd_ == nullptr) throw std::bad_alloc();
  packed_.assign(buffer.begin(), buffer.begin() + count);
  return read_zstd(buffer);
}

std::size_t LogFile::read_zstd(std::span<char> buffer) {
  ZSTD_outBuffer out{buffer.data(), buffer.size(), 0};
  while (out.pos < out.size) {
    if (unpacked_ == packed_.size()) {
      packed_.resize(ZSTD_DStreamInSize());
      packed_.resize(read_stored(packed_));
      unpacked_ = 0;
      if (packed_.empty() && !is_within_frame_) break;
    }
    ZSTD_inBuffer in{packed_.data(), packed_.size(), unpacked_};
    const std::size_t filled = out.pos;
    const std::size_t result = ZSTD_decompressStream(zstd_, &out, &in);
    if (ZSTD_isError(result) != 0) {
      fail("{}: the zstd data cannot be unpacked: {}", name_, ZSTD_getErrorName(result));
    }
    if (packed_.empty() && out.pos == filled) fail("{}: the zstd data is cut short", name_);
    unpacked_ = in.pos;
    is_within_frame_ = result != 0;
  }
  return out.pos;
}

std::size_t LogFile::read_stored(std::span<char> buffer) {
  const int count = gzread(file_, buffer.data(), buffer.size());
  int error = Z_OK;
  gzerror(file_, &error);
  if (error == Z_ERRNO) fail("{}: cannot read it: {}", name_, std::strerror(errno));
  if (error == Z_BUF_ERROR) fail("{}: the gzip data is cut short", name_);
  if (count < 0) fail("{}: the gzip data is damaged", name_);
  return count;
}

double LogFile::share_read() const {
  return size_ == 0 ? 0 : static_cast<double>(gzoffset(file_)) / static_cast<double>(size_);
}

}  // namespace latchtrace::logs
