#include "models/a500/media/hunk_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "models/a500/media/big_endian.hpp"

namespace latchtrace::a500 {
namespace {

enum HunkBlock : std::uint32_t {
  HunkUnit = 0x3e7,
  HunkName = 0x3e8,
  HunkCode = 0x3e9,
  HunkData = 0x3ea,
  HunkBss = 0x3eb,
  HunkReloc32 = 0x3ec,
  HunkSymbol = 0x3f0,
  HunkDebug = 0x3f1,
  HunkEnd = 0x3f2,
  HunkHeader = 0x3f3,
  HunkOverlay = 0x3f5,
  HunkDrel32 = 0x3f7,  // which LoadSeg has always read as HunkReloc32Short
  HunkLibrary = 0x3fa,
  HunkReloc32Short = 0x3fc,
  HunkRelative32 = 0x3fd,
};

constexpr std::uint32_t wants_chip = 1U << 30U;
constexpr std::uint32_t wants_fast = 1U << 31U;
constexpr std::uint32_t without_memory_flags = wants_chip - 1;
constexpr std::uint32_t advisory = 1U << 29U;  // a loader may skip a block that it does not know

class HunkReader {
 public:
  HunkReader(ByteView bytes, std::string_view file) : bytes_(bytes), file_(file) {}

  std::vector<Hunk> read() {
    read_header();
    while ((started_ < hunks_.size() || is_open_) && !follows(HunkOverlay)) {
      read_block(longword() & without_memory_flags);
    }
    if (follows(HunkOverlay)) read_overlay_table();
    return std::move(hunks_);
  }

 private:
  ByteView take(std::uint64_t size) {
    if (size > bytes_.size() - at_) {
      fail("{}: {} bytes are needed at offset {}, but {} remain: the file is cut short", file_,
           size, at_, bytes_.size() - at_);
    }
    at_ += size;
    return bytes_.subspan(at_ - size, size);
  }
  std::uint32_t longword() { return longword_at(take(4), 0); }
  std::uint32_t word() {
    const ByteView two = take(2);
    return (two[0] << 8U) | two[1];
  }
  ByteView longwords(std::uint64_t count) { return take(4 * count); }

  static std::string_view name_in(ByteView padded) {
    return as_text(padded).substr(0, as_text(padded).find('\0'));
  }

  [[nodiscard]] bool follows(HunkBlock type) const {
    return bytes_.size() - at_ >= 4 && longword_at(bytes_, at_) == type;
  }

  // The count is of one longword less than the table has.
  void read_overlay_table() {
    longword();
    const ByteView table = longwords(std::uint64_t{longword()} + 1);
    hunks_.front().overlays = {{table.begin(), table.end()}, static_cast<std::uint32_t>(at_)};
  }

  Hunk& current() {
    if (started_ == 0) fail("{}: offset {} describes a hunk, but none has begun", file_, at_ - 4);
    return hunks_[started_ - 1];
  }

  void read_header() {
    if (!is_executable(bytes_)) {
      fail("{}: {}", file_,
           is_hunk_file(bytes_) ? "an Amiga object file, which must be linked first"
                                : "not an Amiga executable");
    }
    longword();
    if (longword() != 0) fail("{}: it needs resident libraries, which AmigaDOS never loads", file_);
    longword();  // the size of the loader's table
    if (longword() != 0) fail("{}: an overlay, which only its own program can load", file_);
    const std::uint64_t count = std::uint64_t{longword()} + 1;
    if (count > max_hunks) fail("{}: it claims {} hunks; the limit is {}", file_, count, max_hunks);
    hunks_.resize(count);
    std::uint64_t total = 0;
    for (Hunk& hunk : hunks_) total += read_size(hunk);
    if (total > max_program_size) {
      fail("{}: it claims {} bytes of memory, more than an Amiga 500 can have", file_, total);
    }
  }

  std::uint32_t read_size(Hunk& hunk) {
    std::uint32_t flags = longword();
    hunk.size = 4 * (flags & without_memory_flags);
    // Both flags mean that AllocMem's own follow, in which chip and fast are bits 1 and 2.
    if (flags >= (wants_chip | wants_fast)) flags = longword() << 29U;
    if ((flags & wants_fast) != 0) hunk.memory = MemoryKind::Fast;
    if ((flags & wants_chip) != 0) hunk.memory = MemoryKind::Chip;
    return hunk.size;
  }

  void read_block(std::uint32_t type) {
    switch (type) {
      case HunkCode:
      case HunkData:
        return begin_hunk(longwords(longword() & without_memory_flags));
      case HunkBss:
        longword();
        return begin_hunk({});
      case HunkReloc32:
        return read_relocations(&HunkReader::longword, type);
      case HunkDrel32:
      case HunkReloc32Short:
      case HunkRelative32:
        return read_relocations(&HunkReader::word, type);
      case HunkSymbol:
        return read_symbols();
      case HunkDebug:
        return read_lines(longwords(longword()));
      case HunkEnd:
        is_open_ = false;
        return;
      default:
        if (type != HunkName && (type & advisory) == 0) {
          fail("{}: block type ${:x} at offset {} does not belong in an executable", file_, type,
               at_ - 4);
        }
        longwords(longword());
    }
  }

  void begin_hunk(ByteView content) {
    if (started_ == hunks_.size()) fail("{}: it has more hunks than its header says", file_);
    Hunk& hunk = hunks_[started_++];
    if (content.size() > hunk.size) {
      fail("{}: hunk {} holds {} bytes, but the header gives it {}", file_, started_ - 1,
           content.size(), hunk.size);
    }
    hunk.bytes.assign(content.begin(), content.end());
    is_open_ = true;
  }

  void read_relocations(std::uint32_t (HunkReader::*number)(), std::uint32_t type) {
    Hunk& hunk = current();
    while (std::uint32_t count = (this->*number)()) {
      const std::uint32_t target = (this->*number)();
      if (target >= hunks_.size()) {
        fail("{}: hunk {} refers to hunk {}, which does not exist", file_, started_ - 1, target);
      }
      for (; count > 0; --count) {
        const std::uint32_t offset = (this->*number)();
        if (std::uint64_t{offset} + 4 > hunk.size) {
          fail("{}: hunk {} has a relocation at {}, past its end", file_, started_ - 1, offset);
        }
        hunk.relocations.push_back({offset, target, type == HunkRelative32});
      }
    }
    take(at_ % 4);
  }

  void read_symbols() {
    constexpr std::uint32_t without_type = 0xffffff;
    Hunk& hunk = current();
    while (const std::uint32_t length = longword() & without_type) {
      const std::string_view name = name_in(longwords(length));
      const std::uint32_t offset = longword();
      if (!name.empty() && offset <= hunk.size) hunk.symbols.push_back({std::string(name), offset});
    }
  }

  // The LINE format: an offset, "LINE", a counted file name, and pairs of line and offset. Debug
  // data of other kinds, or damaged, changes nothing about the run and is passed over.
  void read_lines(ByteView block) {
    constexpr std::size_t name_at = 12;
    constexpr std::uint32_t line_bits = 0xffffff;  // SAS/C keeps flags above them
    if (started_ == 0 || block.size() < name_at || as_text(block).substr(4, 4) != "LINE") return;
    const std::uint64_t name_size = 4 * std::uint64_t{longword_at(block, 8)};
    if (name_size > block.size() - name_at) return;
    std::string_view name = name_in(block.subspan(name_at, name_size));
    name = name.substr(name.find_last_of("/\\:") + 1, longest_source_name);
    Hunk& hunk = current();
    for (std::size_t at = name_at + name_size; at + 8 <= block.size(); at += 8) {
      const std::uint32_t offset = longword_at(block, 0) + longword_at(block, at + 4);
      if (offset >= hunk.size) continue;
      if (++lines_ > max_source_lines)
        fail("{}: over the limit of {} source lines", file_, max_source_lines);
      hunk.lines.push_back({offset, 0, std::string(name), longword_at(block, at) & line_bits});
    }
  }

  ByteView bytes_;
  std::string_view file_;
  std::size_t at_ = 0;
  std::vector<Hunk> hunks_;
  std::size_t started_ = 0;
  std::size_t lines_ = 0;
  bool is_open_ = false;
};

}  // namespace

bool is_executable(ByteView bytes) {
  return bytes.size() >= 4 && longword_at(bytes, 0) == HunkHeader;
}

bool is_hunk_file(ByteView bytes) {
  const std::uint32_t first = bytes.size() >= 4 ? longword_at(bytes, 0) : 0;
  return first == HunkHeader || first == HunkUnit || first == HunkLibrary;
}

std::vector<Hunk> parse_hunks(ByteView bytes, std::string_view file) {
  return HunkReader(bytes, file).read();
}

Bytes executable_of(ByteView code) {
  const std::uint32_t size = code.size() / 4;
  const std::uint32_t header[] = {HunkHeader, 0, 1, 0, 0, size, HunkCode, size};
  Bytes file(sizeof header + code.size() + 4);
  for (std::size_t n = 0; n < std::size(header); ++n) put_longword(file, 4 * n, header[n]);
  std::ranges::copy(code, &file[sizeof header]);
  put_longword(file, file.size() - 4, HunkEnd);
  return file;
}

Bytes relocated(std::span<const Hunk> hunks, std::size_t number,
                std::span<const Address> addresses) {
  const Hunk& hunk = hunks[number];
  Bytes image = hunk.bytes;
  image.resize(hunk.size);
  for (const auto [offset, target, is_relative] : hunk.relocations) {
    const Address origin = is_relative ? addresses[number] + offset : 0;
    put_longword(image, offset, longword_at(image, offset) + addresses[target] - origin);
  }
  return image;
}

}  // namespace latchtrace::a500
