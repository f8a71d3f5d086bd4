#include "models/c64/media/media.hpp"

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "base/text.hpp"
#include "models/c64/media/bytes.hpp"
#include "schemas/trace.hpp"

namespace latchtrace {
namespace c64 {
namespace {

using namespace std::string_view_literals;

enum class Format : std::uint8_t {
  Unknown,
  Prg,
  P00,
  T64,
  Tap,
  Blocks,
  G64,
  Crt,
  Rom,
  Unsupported
};

struct FormatSignature {
  std::string_view start;
  Format format;
  std::string_view description;
};

// The first that fits counts. A T64's text varies after "C64".
constexpr FormatSignature format_signatures[] = {
    {"C64 CARTRIDGE", Format::Crt},
    {"C64File", Format::P00},
    {"C64-TAPE-RAW", Format::Tap},
    {"GCR-1541", Format::G64},
    {"GCR-1571", Format::Unsupported, "a G71 image, which needs a 1571"},
    {"P64-1541", Format::Unsupported, "a P64 image"},
    {"C64", Format::T64},
    {"PSID", Format::Unknown, "a SID tune"},
    {"RSID", Format::Unknown, "a SID tune"},
    {"VICE Snapshot", Format::Unknown, "a VICE snapshot"},
    {"\177ELF", Format::Unknown, "an ELF executable"},
    {"PK\3\4", Format::Unknown, "a zip archive"},
    {"\x1f\x8b\x08", Format::Unknown, "a gzip file"},
    {"\x89PNG", Format::Unknown, "a PNG picture"},
    {"\xff\xd8\xff", Format::Unknown, "a JPEG picture"},
    {"%PDF", Format::Unknown, "a PDF document"},
    {"\0\0\3\xf3"sv, Format::Unknown, "an Amiga executable"},
};

constexpr std::pair<std::string_view, Format> format_extensions[] = {
    {".prg", Format::Prg},    {".p00", Format::P00},    {".t64", Format::T64},
    {".tap", Format::Tap},    {".d64", Format::Blocks}, {".d71", Format::Blocks},
    {".d81", Format::Blocks}, {".g64", Format::G64},    {".crt", Format::Crt}};

constexpr std::size_t p00_header_size = 26;

bool looks_like_text(ByteView bytes) {
  const ByteView start = bytes.first(std::min<std::size_t>(bytes.size(), 512));
  const auto is_control = [](std::uint8_t byte) { return byte < ' ' && std::isspace(byte) == 0; };
  const auto is_ascii = [](std::uint8_t byte) { return byte <= '~'; };
  return std::ranges::none_of(start, is_control) &&
         std::ranges::count_if(start, is_ascii) * 4 >= std::ssize(start) * 3;
}

Format format_claimed_by(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const auto& [extension, format] : format_extensions) {
    if (lower.ends_with(extension)) return format;
  }
  return Format::Unknown;
}

// By content. The name only tells a damaged image from a PRG, which has no signature.
FormatSignature identify(const NamedFile& file) {
  if (file.bytes.empty()) return {.description = "empty"};
  if (Trace::recognises(file.bytes)) return {.description = "a trace"};
  if (Disk::has_image_size(file.bytes.size()) &&
      file.bytes.end() != std::ranges::find(file.bytes, 0)) {
    const std::string_view start = as_text(file.bytes);
    if (!start.starts_with("C64") && !start.starts_with("GCR-")) return {.format = Format::Blocks};
  }
  for (const FormatSignature& signature : format_signatures) {
    if (!as_text(file.bytes).starts_with(signature.start)) continue;
    if (signature.format != Format::T64 || !looks_like_text(file.bytes)) return signature;
  }
  if (looks_like_text(file.bytes)) return {.description = "text"};
  const Format claimed = format_claimed_by(file.name);
  const bool loads_as_basic = file.bytes.size() >= 2 && word_at(file.bytes, 0) == basic_start;
  if (claimed == Format::Blocks || claimed == Format::Prg) return {.format = claimed};
  const std::string name = lower_case(file.name);
  const bool named_as_rom =
      name.ends_with(".bin") || name.ends_with(".rom") || claimed == Format::Crt;
  if (!loads_as_basic && is_raw_cartridge(file.bytes, named_as_rom)) return {.format = Format::Rom};
  if (claimed != Format::Unknown && !loads_as_basic) {
    return {.format = Format::Unsupported, .description = "without the signature of its format"};
  }
  if (file.bytes.size() > memory_size + 2) return {.description = "of an unknown kind"};
  return {.format = Format::Prg};
}

// File names are typed without shift, which PETSCII codes as ASCII does the capitals.
std::string as_typed(std::string_view name) {
  std::string typed(name.empty() ? "*" : name);
  for (char& letter : typed)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return typed;
}

template <class Files>
[[noreturn]] void fail_to_find(std::string_view wanted, const Files& files) {
  std::string names;
  for (const auto& file : files) names += fmt::format(" \"{}\"", printable(file.name));
  fail("it has no program{}{}{}",
       wanted.empty() ? "" : fmt::format(" named \"{}\"", printable(wanted)),
       names.empty() ? "" : "; its files are", names);
}

Medium disk_medium(Floppy floppy, std::string_view wanted) {
  const Disk& disk = floppy.blocks;
  const std::optional<Disk::Entry> entry = disk.find(as_typed(wanted), Disk::FileType::Program);
  if (!entry) fail_to_find(wanted, disk.directory());
  const auto [bytes, error] = disk.read(*entry);
  if (error != 0)
    fail("\"{}\" cannot be loaded: the drive's error {}", printable(entry->name), error);
  return {.program = parse_prg(bytes), .disk = std::move(floppy), .load_name = as_typed(wanted)};
}

Medium cassette_medium(ByteView image, std::string_view wanted) {
  std::vector<std::uint32_t> pulses = parse_tap(image);
  const std::vector<RecordedFile> files = find_recorded_files(pulses);
  for (const RecordedFile& file : files) {
    if (matches_file_name(as_typed(wanted), file.name))
      return {.program = file.program, .cassette = Cassette{std::move(pulses), file}};
  }
  if (files.empty()) fail("no program on this TAP image is one that the KERNAL could load");
  fail_to_find(wanted, files);
}

Medium tape_medium(ByteView image, std::string_view wanted) {
  std::vector<TapeFile> tape = parse_t64(image);
  const auto found = std::ranges::find_if(
      tape, [&](const TapeFile& file) { return matches_file_name(as_typed(wanted), file.name); });
  if (found == tape.end()) fail_to_find(wanted, tape);
  std::rotate(tape.begin(), found + 1, tape.end());
  return {.program = tape.back().program, .tape = tape};
}

Medium parse_medium(const NamedFile& file, std::string_view wanted) {
  const ByteView bytes = file.bytes;
  const FormatSignature kind = identify(file);
  switch (kind.format) {
    case Format::Prg:
      return {.program = parse_prg(bytes)};
    case Format::P00:
      return {.program = parse_prg(bytes.subspan(std::min(p00_header_size, bytes.size())))};
    case Format::T64:
      return tape_medium(bytes, wanted);
    case Format::Tap:
      return cassette_medium(bytes, wanted);
    case Format::Blocks:
    case Format::G64:
      return disk_medium(read_floppy(file), wanted);
    case Format::Crt:
      return {.cartridge = parse_crt(bytes)};
    case Format::Rom:
      return {.cartridge = parse_raw_cartridge(bytes)};
    default:
      fail("it is {}; a C64 program is a PRG, P00, T64, TAP, D64, D71, D81, G64 or CRT file",
           kind.description);
  }
}

}  // namespace

Floppy read_floppy(const NamedFile& file) {
  const Format format = identify(file).format;
  if (format == Format::Blocks) return {Disk(file.bytes)};
  if (format != Format::G64) fail("it is not a D64, D71, D81 or G64 image");
  GcrDisk surface = parse_g64(file.bytes);
  return {decode_gcr(surface), std::move(surface)};
}

Medium read_medium(const NamedFile& file, std::string_view wanted) {
  Medium medium = parse_medium(file, wanted);
  if (medium.program) medium.hash = hash_of(medium.program->body) + medium.program->address;
  const std::size_t files =
      medium.disk ? medium.disk->blocks.directory().size() : medium.tape.size();
  if (medium.cartridge || medium.cassette || files > 1) medium.hash ^= hash_of(file.bytes);
  return medium;
}

}  // namespace c64

bool is_c64_program(const NamedFile& file) {
  return c64::identify(file).format != c64::Format::Unknown ||
         c64::format_claimed_by(file.name) != c64::Format::Unknown;
}

}  // namespace latchtrace
