// dos.library: the files of the floppy, which is write-protected, and a console that nobody reads.

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "models/a500/media/big_endian.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {
namespace {

enum DosError : std::uint32_t {
  NoFreeStore = 103,
  NotExecutable = 121,
  ObjectNotFound = 205,
  InvalidLock = 211,
  WrongType = 212,
  DiskWriteProtected = 214,
  SeekError = 219,
  NoMoreEntries = 232,
};
constexpr std::uint32_t dos_true = ~0U;
constexpr std::uint32_t dos_minus_one = ~0U;

// Locks and file handles have one layout here. Key is the header's block, or 0 for the console.
namespace handle {
enum : Address { Key = 4, Position = 16, Self = 36, Size = 44 };
}
namespace file_info {
enum : Address {
  Key = 0,
  Type = 4,
  Name = 8,
  EntryType = 120,
  FileSize = 124,
  Blocks = 128,
  Size = 260
};
}

void give_failure(System& os, DosError error, std::uint32_t result = 0) {
  os.put_longword(os.task + process::Result, error);
  os.give(result);
}

std::uint32_t new_handle(System& os, std::uint32_t block) {
  const Address at = os.new_structure(handle::Size);
  os.put_longword(at + handle::Key, block);
  os.put_longword(at + handle::Self, to_bptr(at));
  return to_bptr(at);
}

void free_handle(System& os) {
  os.heap.release(from_bptr(os.d(1)), handle::Size);
  os.give(dos_true);
}

std::uint32_t key_of(const System& os, std::uint32_t bptr) {
  if (bptr == 0) return 0;
  if (os.longword(from_bptr(bptr) + handle::Self) != bptr) {
    fail("{}: it gave dos.library's {} ${:x}, which is no open file or lock", os.program.name,
         os.serving().name, bptr);
  }
  return os.longword(from_bptr(bptr) + handle::Key);
}

// The lock 0 stands for the root.
std::uint32_t block_of_lock(const System& os, std::uint32_t lock) {
  return lock == 0 ? disk::root_block : key_of(os, lock);
}

std::optional<DiskEntry> entry_at(const System& os, std::uint32_t block) {
  if (!os.program.volume || block == 0) return std::nullopt;
  return os.program.volume->entry(block);
}

std::optional<DiskEntry> entry_named(const System& os, Address name) {
  if (!os.program.volume) return std::nullopt;
  const std::uint32_t folder = block_of_lock(os, os.longword(os.task + process::CurrentFolder));
  return os.program.volume->find(os.text(name), folder);
}

bool is_console(const std::string& name) {
  const std::string device = lower_case(name.substr(0, name.find(':') + 1));
  return name == "*" || device == "con:" || device == "raw:" || device == "nil:" ||
         device == "console:";
}

void open_file(System& os) {
  constexpr std::uint32_t new_file = 1006;
  const std::string name = os.text(os.d(1));
  if (is_console(name)) return os.give(new_handle(os, 0));
  if (lower_case(name).starts_with("ram:")) os.refuse("dos.library's Open on the RAM disk");
  if (os.d(2) == new_file) return give_failure(os, DiskWriteProtected);
  const auto file = entry_named(os, os.d(1));
  if (!file) return give_failure(os, ObjectNotFound);
  if (file->is_folder) return give_failure(os, WrongType);
  os.give(new_handle(os, file->block));
}

void read_from_file(System& os) {
  const auto file = entry_at(os, key_of(os, os.d(1)));
  if (!file) return os.give(0);
  const ByteView content = os.content_of(*file);
  const Address position = from_bptr(os.d(1)) + handle::Position;
  const std::size_t from = std::min<std::size_t>(os.longword(position), content.size());
  const std::size_t size = std::min<std::size_t>(os.d(3), content.size() - from);
  os.deliver(os.d(2), content.subspan(from, size));
  os.put_longword(position, from + size);
  os.give(size);
}

void write_to_file(System& os) {
  if (key_of(os, os.d(1)) != 0) return give_failure(os, DiskWriteProtected, dos_minus_one);
  os.give(os.d(3));
}

// Gives the old position.
void seek(System& os) {
  const auto file = entry_at(os, key_of(os, os.d(1)));
  if (!file) return give_failure(os, SeekError, dos_minus_one);
  const Address position = from_bptr(os.d(1)) + handle::Position;
  const std::uint32_t old = os.longword(position);
  const auto mode = static_cast<std::int32_t>(os.d(3));
  const std::uint32_t target = os.d(2) + (mode < 0 ? 0 : mode == 0 ? old : file->size);
  if (target > file->size) return give_failure(os, SeekError, dos_minus_one);
  os.put_longword(position, target);
  os.give(old);
}

void lock_entry(System& os) {
  const auto entry = entry_named(os, os.d(1));
  if (!entry) return give_failure(os, ObjectNotFound);
  os.give(new_handle(os, entry->block));
}

void lock_parent(System& os) {
  const auto entry = entry_at(os, block_of_lock(os, os.d(1)));
  os.give(entry && entry->block != disk::root_block ? new_handle(os, entry->parent) : 0);
}

void give_file_info(System& os, const DiskEntry& entry) {
  const std::uint32_t type = entry.is_folder ? disk::FolderEntry : disk::FileEntry;
  Bytes info(file_info::Size);
  put_longword(info, file_info::Key, entry.block);
  put_longword(info, file_info::Type, type);
  put_longword(info, file_info::EntryType, type);
  put_longword(info, file_info::FileSize, entry.size);
  put_longword(info, file_info::Blocks,
               (entry.size + disk::old_data_size - 1) / disk::old_data_size);
  std::ranges::copy(entry.name, &info[file_info::Name]);
  os.deliver(os.d(2), info);
  os.give(dos_true);
}

void examine(System& os) {
  const auto entry = entry_at(os, block_of_lock(os, os.d(1)));
  if (!entry) return give_failure(os, InvalidLock);
  give_file_info(os, *entry);
}

void examine_next(System& os) {
  const auto folder = entry_at(os, block_of_lock(os, os.d(1)));
  if (!folder || !folder->is_folder || !os.program.volume) return give_failure(os, WrongType);
  const std::vector<DiskEntry> entries = os.program.volume->list(folder->block);
  auto next = std::ranges::find(entries, os.longword(os.d(2) + file_info::Key), &DiskEntry::block);
  next = next == entries.end() ? entries.begin() : next + 1;
  if (next == entries.end()) return give_failure(os, NoMoreEntries);
  give_file_info(os, *next);
}

template <Address Field>
void give_field(System& os) {
  os.give(os.longword(os.task + Field));
}

template <Address Field>
void exchange_field(System& os) {
  give_field<Field>(os);
  os.put_longword(os.task + Field, os.d(1));
}

void load_seg(System& os) {
  const auto file = entry_named(os, os.d(1));
  if (!file) return give_failure(os, ObjectNotFound);
  if (file->is_folder || !is_executable(os.content_of(*file)))
    return give_failure(os, NotExecutable);
  const std::string name = fmt::format("{}: {}", os.program.name, printable(file->name));
  const auto addresses = load_segments(os, parse_hunks(os.content_of(*file), name), {});
  if (!addresses) return give_failure(os, NoFreeStore);
  os.give(to_bptr(addresses->front() - 4));
}

void unload_seg(System& os) {
  Address link = from_bptr(os.d(1));
  for (std::size_t n = 0; link != 0 && n < max_hunks; ++n, link = from_bptr(os.longword(link))) {
    os.heap.release(link - 4, os.longword(link - 4));
  }
  os.give(dos_true);
}

constexpr std::uint32_t ticks_per_second = 50;

// The clock starts at the beginning of AmigaDOS's time.
void date_stamp(System& os) {
  constexpr std::uint32_t ticks_per_minute = 60 * ticks_per_second;
  const std::uint64_t ticks = std::uint64_t{os.frames} * ticks_per_second / os.frame_rate();
  Bytes stamp(12);
  put_longword(stamp, 4, ticks / ticks_per_minute);
  put_longword(stamp, 8, ticks % ticks_per_minute);
  os.deliver(os.d(1), stamp);
  os.give(os.d(1));
}

constexpr Function dos_table[] = {
    {"Open", open_file},
    {"Close", free_handle},
    {"Read", read_from_file},
    {"Write", write_to_file},
    {"Seek", seek},
    {"Input", give_field<process::Input>},
    {"Output", give_field<process::Output>},
    {"IsInteractive", [](System& os) { os.give(key_of(os, os.d(1)) == 0 ? dos_true : 0); }},
    {"PutStr", [](System& os) { os.give(0); }},
    {"Flush", [](System& os) { os.give(dos_true); }},
    {"DeleteFile", [](System& os) { give_failure(os, DiskWriteProtected); }},
    {"Rename", [](System& os) { give_failure(os, DiskWriteProtected); }},
    {"CreateDir", [](System& os) { give_failure(os, DiskWriteProtected); }},
    {"Lock", lock_entry},
    {"UnLock", free_handle},
    {"DupLock",
     [](System& os) { os.give(os.d(1) != 0 ? new_handle(os, key_of(os, os.d(1))) : 0); }},
    {"ParentDir", lock_parent},
    {"Examine", examine},
    {"ExamineFH", examine},
    {"ExNext", examine_next},
    {"CurrentDir", exchange_field<process::CurrentFolder>},
    {"IoErr", give_field<process::Result>},
    {"SetIoErr", exchange_field<process::Result>},
    {"LoadSeg", load_seg},
    {"UnLoadSeg", unload_seg},
    {"Delay", [](System& os) { os.wait_for_frames(os.d(1) * os.frame_rate() / ticks_per_second); },
     stub::waits},
    {"DateStamp", date_stamp},
    {"Exit", [](System& os) { os.exit(); }},
};

}  // namespace

std::span<const Function> dos_functions() { return dos_table; }

// The command's name is always the same, so that no run depends on what its file is called.
void set_up_dos(System& os) {
  const Address command_line = os.new_structure(cli::Size);
  os.put_longword(command_line + cli::CommandName, to_bptr(os.new_text("\7program")));
  os.put_longword(os.task + process::Cli, to_bptr(command_line));
  os.put_longword(os.task + process::Input, new_handle(os, 0));
  os.put_longword(os.task + process::Output, new_handle(os, 0));
  os.put_longword(os.task + process::CurrentFolder, new_handle(os, os.program.current_folder));

  os.dos_resident = os.new_structure(resident::Size);
  os.put_longword(os.dos_resident + resident::Name,
                  os.longword(os.base_of("dos.library") + node::Name));
  os.put_longword(os.dos_resident + resident::Init, Rom::address_of(Routine::Exit));
}

}  // namespace latchtrace::a500
