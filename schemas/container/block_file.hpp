#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

#include "schemas/container/layout.hpp"

namespace latchtrace::container {

// A .ltr file, open for reading its blocks from any thread. Errors give the cause, and leave naming
// the file to the caller.
class BlockFile {
 public:
  enum class Part : std::uint8_t { Keyframe, Events, Activity, Outputs };

  // Checks every byte of the file.
  explicit BlockFile(const std::filesystem::path& path);

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Bytes read(std::size_t chunk, Part part, ByteView prefix = {}) const;

 private:
  struct Placed {
    std::uint64_t offset;
    Block block;
  };

  void read_at(std::uint64_t offset, void* into, std::size_t size) const;
  [[nodiscard]] std::uint32_t read_version() const;
  [[nodiscard]] Placed find_contents() const;
  void place_blocks(std::uint64_t end);
  void read_checked(const Placed& placed, Buffer<std::uint8_t>& into) const;
  [[nodiscard]] Bytes read_unpacked(const Placed& placed, ByteView prefix) const;

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t size_ = 0;
  std::uint32_t version_ = 0;
  Contents contents_;
  std::vector<Placed> blocks_;  // four for each chunk
};

}  // namespace latchtrace::container
