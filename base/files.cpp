#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>
#if __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // makes XXH3 use the widest vectors that the processor has
#endif

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

#include "base/error.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void fail_on(const fs::path& path, std::string_view doing) {
  fail("{}: cannot {}: {}", path.string(), doing, std::generic_category().message(errno));
}

// A link stays a link: the file that it points to is the one replaced.
fs::path behind_links(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path : resolved;
}

constexpr std::string_view draft_prefix = ".latchtrace-";
constexpr std::string_view draft_extension = ".part";
// A writer locks its draft a moment after making it, and lets go a moment before renaming it.
constexpr std::chrono::minutes youngest_abandoned_draft{1};

// A command that was killed leaves its draft, but not its lock on it.
void remove_abandoned_drafts(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.extension() != draft_extension || !path.filename().native().starts_with(draft_prefix))
      continue;
    std::error_code ignored;
    const bool is_old = entry->is_regular_file(ignored) &&
                        entry->last_write_time(ignored) + youngest_abandoned_draft <
                            fs::file_time_type::clock::now();
    const int file = is_old ? open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW) : -1;
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) unlink(path.c_str());
    close(file);
  }
}

// Some commands write thousands of files into one folder.
bool is_first_output_in(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> folders;
  const std::lock_guard lock(mutex);
  return folders.insert(folder).second;
}

}  // namespace

Bytes read_file(const fs::path& path, std::size_t size_limit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) fail_on(path, "read");
  constexpr std::size_t block = 1U << 16U;
  Bytes bytes;
  while (std::feof(file.get()) == 0) {
    const std::size_t size = bytes.size();
    bytes.resize(size + block);
    bytes.resize(size + std::fread(bytes.data() + size, 1, block, file.get()));
    if (std::ferror(file.get()) != 0) fail_on(path, "read");
    if (bytes.size() > size_limit) {
      fail("{}: the file is over the limit of {} KB for its kind", path.string(),
           size_limit >> 10U);
    }
  }
  return bytes;
}

std::uint64_t hash_of(ByteView bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path_, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    stream_ = std::fopen(path_.c_str(), "wbe");
  } else {
    static std::atomic<unsigned> drafts;
    const fs::path folder = behind_links(path_).parent_path() / ".";
    if (is_first_output_in(folder)) remove_abandoned_drafts(folder);
    do {
      draft_ = folder / fmt::format("{}{}-{}{}", draft_prefix, getpid(), drafts++, draft_extension);
      stream_ = std::fopen(draft_.c_str(), "wbxe");
    } while (stream_ == nullptr && errno == EEXIST);
    if (stream_ != nullptr) flock(fileno(stream_), LOCK_EX);
  }
  if (stream_ == nullptr) fail_on(path_, "write");
  if (fs::is_regular_file(status)) fs::permissions(draft_, status.permissions(), ignored);
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::write(ByteView bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail_on(path_, "write");
}

void OutputFile::write(std::string_view text) {
  write(ByteView(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
}

void OutputFile::commit_as(const fs::path& path) {
  if (std::fflush(stream_) != 0) fail_on(path, "write");
  // An older file is given up only for one that has reached the disk.
  const bool replaces = !draft_.empty() && access(path.c_str(), F_OK) == 0;
  if (replaces && fdatasync(fileno(stream_)) != 0) fail_on(path, "write");
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_on(path, "write");
  if (draft_.empty()) return;
  if (std::rename(draft_.c_str(), behind_links(path).c_str()) != 0) fail_on(path, "write");
  draft_.clear();
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "latchtrace-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_on(name, "create");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace latchtrace
