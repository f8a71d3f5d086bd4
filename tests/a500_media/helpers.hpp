#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/files.hpp"
#include "models/a500/media/big_endian.hpp"
#include "models/a500/media/make_disk.hpp"
#include "models/launch.hpp"
#include "tests/support/support.hpp"

#define EXPECT_REFUSED(expression, words) \
  EXPECT_THAT([&] { (void)(expression); }, testing::ThrowsMessage<Error>(testing::HasSubstr(words)))

#define REQUIRE_AROS() \
  if (std::getenv("AROS") == nullptr) GTEST_SKIP() << "AROS does not name a folder of ROMs"

namespace latchtrace::test {

// $AROS is the folder of its two halves.
inline std::vector<std::string> aros_files() {
  const std::filesystem::path folder = std::getenv("AROS");
  return {folder / "rom.bin", folder / "ext.bin"};
}

inline Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

inline Bytes longwords(const std::vector<std::uint32_t>& values) {
  Bytes bytes(4 * values.size());
  for (std::size_t n = 0; n < values.size(); ++n) a500::put_longword(bytes, 4 * n, values[n]);
  return bytes;
}

inline Bytes file_at(const std::filesystem::path& path) { return read_file(path, 1U << 20U); }

inline Bytes assembled(std::string_view source) {
  const ScratchFolder folder;
  return file_at(assemble_a500(folder.path(), "program", source));
}

// As from a keyframe.
inline void restore(Model& to, Model& from) {
  for (std::size_t n = 0; n < from.ram().size(); ++n)
    std::ranges::copy(from.ram()[n].bytes, to.ram()[n].bytes.begin());
  Bytes state;
  auto saving = StateArchive::saving(state);
  from.transfer(saving);
  auto restoring = StateArchive::restoring(state);
  to.transfer(restoring);
}

inline Bytes disk_of(const std::vector<a500::DiskFile>& files,
                     a500::FileSystem system = a500::FileSystem::Old) {
  return a500::make_disk(files, system);
}

}  // namespace latchtrace::test
