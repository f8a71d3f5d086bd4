#include "recorder/archives.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <memory>
#include <type_traits>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

bool is_gzip(ByteView start) { return as_text(start).starts_with("\x1f\x8b\x08"); }

// macOS puts a second file for each into a zip, below __MACOSX.
bool is_hidden(const fs::path& path) {
  return std::any_of(path.begin(), path.end(), [](const fs::path& part) {
    return part.native().starts_with('.') || part == "__MACOSX";
  });
}

std::string name_without_gzip(const fs::path& packed) {
  const std::string extension = lower_case(packed.extension().string());
  if (extension == ".adz") return packed.stem().string() + ".adf";
  return extension == ".gz" ? packed.stem() : packed.filename();
}

// A header names its method, such as "-lh5-", after two bytes.
bool is_lha(ByteView start) {
  const std::string_view text = as_text(start);
  return text.size() > 6 && text.substr(2, 3) == "-lh" && text[6] == '-';
}

// The Amiga's LhA keeps a file's protection bits where libarchive takes only one value in a header
// of level 1.
Bytes with_plain_lha_attributes(Bytes bytes) {
  enum : std::size_t {
    HeaderSize = 0,
    Sum = 1,
    Rest = 2,
    DataSize = 7,
    Attributes = 19,
    Level = 20
  };
  constexpr std::uint8_t plain = 0x20;
  for (std::size_t at = 0; at + Level < bytes.size();) {
    const std::span header = std::span(bytes).subspan(at);
    if (!is_lha(header) || header[Level] > 1) break;
    header[Sum] += plain - std::exchange(header[Attributes], plain);
    at += Rest + header[HeaderSize];
    for (unsigned n = 0; n < 4; ++n) at += std::size_t{header[DataSize + n]} << 8 * n;
  }
  return bytes;
}

// libarchive spells names in the thread's locale, and gives up on those that it cannot.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> utf8_{
      newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), freelocale};
  locale_t before_ = uselocale(utf8_.get());
};

class ArchiveReader {
 public:
  explicit ArchiveReader(const NamedFile& file)
      : file_{file.name, with_plain_lha_attributes(file.bytes)} {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_format_zip(archive_.get());
    archive_read_support_format_lha(archive_.get());
    archive_read_set_format_option(archive_.get(), "lha", "hdrcharset", "ISO-8859-1");
    // By content, a disk image that begins with empty sectors would pass for an empty tar file.
    const std::string name = lower_case(file.name);
    if (name.ends_with(".tgz") || name.ends_with(".tar.gz")) {
      archive_read_support_format_tar(archive_.get());
    } else if (is_gzip(file.bytes)) {
      archive_read_support_format_raw(archive_.get());
    }
    check(archive_read_open_memory(archive_.get(), file_.bytes.data(), file_.bytes.size()));
  }

  std::vector<NamedFile> files() {
    std::vector<NamedFile> files;
    archive_entry* entry = nullptr;
    for (std::size_t entries = 1;
         check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF; ++entries) {
      check_folder_limits(file_.name, entries, size_);
      const char* path = archive_entry_pathname(entry);  // null if the locale cannot spell it
      if (archive_entry_filetype(entry) != AE_IFREG || path == nullptr) continue;
      Bytes bytes = content();
      if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW)
        return {{name_without_gzip(file_.name), std::move(bytes)}};
      const fs::path inside = fs::path(path).lexically_normal().relative_path();
      if (!is_hidden(inside)) files.push_back({inside, std::move(bytes)});
    }
    return files;
  }

 private:
  [[noreturn]] void refuse() const {
    const char* cause = archive_error_string(archive_.get());
    fail("{}: cannot unpack it: {}", file_.name, printable(cause != nullptr ? cause : "damaged"));
  }

  int check(int status) const {
    if (status < ARCHIVE_WARN) refuse();
    return status;
  }

  Bytes content() {
    constexpr std::size_t block = 1U << 16U;
    Bytes bytes;
    for (la_ssize_t count = 1; count != 0;) {
      const std::size_t filled = bytes.size();
      bytes.resize(filled + block);
      count = archive_read_data(archive_.get(), bytes.data() + filled, block);
      if (count < 0) refuse();  // a wrong checksum is only a warning to libarchive
      bytes.resize(filled + count);
      size_ += count;
      check_folder_limits(file_.name, 0, size_);
    }
    bytes.shrink_to_fit();
    return bytes;
  }

  Utf8Locale locale_;
  NamedFile file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::uint64_t size_ = 0;
};

}  // namespace

void check_folder_limits(std::string_view name, std::size_t files, std::uint64_t size) {
  if (files <= max_folder_files && size <= max_folder_size) return;
  fail("{}: it holds more than the limit of {} files or {} MB", name, max_folder_files,
       max_folder_size >> 20U);
}

bool is_archive(ByteView start) {
  return is_gzip(start) || as_text(start).starts_with("PK\3\4") || is_lha(start);
}

std::vector<NamedFile> files_in_archive(const NamedFile& archive) {
  std::vector<NamedFile> files = ArchiveReader(archive).files();
  std::ranges::sort(files, {}, &NamedFile::name);
  return files;
}

// A downloaded folder may have a link to any file of the user's.
bool belongs_to_folder(const fs::directory_entry& entry, const fs::path& folder) {
  const fs::path& path = entry.path();
  if (is_hidden(path.filename())) return false;
  std::error_code is_broken;
  if (!entry.is_regular_file(is_broken))
    return entry.is_directory(is_broken) && !entry.is_symlink(is_broken);
  if (entry.is_symlink(is_broken) && is_hidden(fs::relative(path, folder)))
    return false;  // ".." too
  return path.extension() != ".ltr";
}

std::vector<std::string> paths_in_folder(const fs::path& folder) {
  std::vector<std::string> paths;
  std::uint64_t size = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator walk(folder, error), end; walk != end;
       walk.increment(error)) {
    const fs::path& path = walk->path();
    if (!belongs_to_folder(*walk, folder)) {
      walk.disable_recursion_pending();
    } else if (walk->is_regular_file()) {
      paths.push_back(path.lexically_relative(folder));
      size += walk->file_size();
      check_folder_limits(folder.string(), paths.size(), size);
    }
  }
  if (error) fail("{}: cannot read the folder: {}", folder.string(), error.message());
  std::ranges::sort(paths);
  return paths;
}

std::vector<NamedFile> files_in_folder(const fs::path& folder) {
  std::vector<NamedFile> files;
  for (const std::string& path : paths_in_folder(folder))
    files.push_back({path, read_file(folder / path, max_folder_size)});
  return files;
}

}  // namespace latchtrace
