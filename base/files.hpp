#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#include "base/basics.hpp"

namespace latchtrace {

// Refuses a file of more than `size_limit` bytes without reading it all.
Bytes read_file(const std::filesystem::path& path, std::size_t size_limit);

// XXH3, 64 bits.
std::uint64_t hash_of(ByteView bytes);

// A file that appears at its path whole, on commit(), or not at all. A device or pipe, such as
// /dev/stdout, is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(ByteView bytes);
  void write(std::string_view text);
  void commit() { commit_as(path_); }
  // `path` is in the same folder as the one given at the start.
  void commit_as(const std::filesystem::path& path);

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::FILE* stream_ = nullptr;
};

// A private folder under the system's temporary one, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace latchtrace
