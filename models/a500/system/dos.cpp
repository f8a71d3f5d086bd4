// dos.library: files, folders and the process.

#include <algorithm>

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

namespace file_info {
enum : Address {
  Key = 0,
  Type = 4,
  Name = 8,
  Protection = 116,
  EntryType = 120,
  FileSize = 124,
  Blocks = 128,
  Date = 132,
  Comment = 144,
  Size = 260
};
}
namespace volume_node {
enum : Address { Next = 0, Type = 4, Port = 8, DiskType = 32, Name = 40, Size = 44 };
}
constexpr std::uint32_t dos_disk_type = 0x444f5300;  // "DOS"

std::optional<Files::Key> key_of_device(const std::string& name) {
  const std::string device = lower_case(name.substr(0, name.find(':') + 1));
  if (device == "nil:") return Files::nil;
  for (const std::string_view console : {"con:", "raw:", "console:", "newcon:", "ser:", "aux:"}) {
    if (device == console) return Files::console;
  }
  return name == "*" ? std::optional(Files::console) : std::nullopt;
}

struct NewName {
  Files::Key folder;
  std::string name;
};

std::optional<NewName> new_name(System& os, const std::string& path) {
  const std::size_t start = path.find_last_of(":/") + 1;
  const auto folder = entry_named(os, path.substr(0, start));
  if (!folder || !folder->is_folder || start == path.size()) return std::nullopt;
  return NewName{folder->block, path.substr(start, disk::longest_name)};
}

std::uint32_t open_file(System& os) {
  enum Mode : std::uint32_t { ReadWrite = 1004, NewFile = 1006 };
  const std::string path = os.text(os.d(1));
  if (const auto key = key_of_device(path)) return new_file_handle(os, *key);
  const bool may_create = os.d(2) == NewFile || os.d(2) == ReadWrite;
  if (const auto file = may_create ? entry_named(os, path) : wanted_entry(os, path)) {
    if (file->is_folder) return dos_failure(os, WrongType);
    if (os.d(2) == NewFile) os.files.resize(file->block, 0);
    return new_file_handle(os, file->block);
  }
  const auto made = may_create ? new_name(os, path) : std::nullopt;
  if (!made) return dos_failure(os, ObjectNotFound);
  os.shortfalls.note_file(path, true);
  return new_file_handle(os, os.files.add(made->folder, made->name, false));
}

std::uint32_t create_folder(System& os) {
  if (entry_named(os, os.text(os.d(1)))) return dos_failure(os, ObjectExists);
  const auto made = new_name(os, os.text(os.d(1)));
  if (!made) return dos_failure(os, ObjectNotFound);
  return new_lock(os, os.files.add(made->folder, made->name, true));
}

std::uint32_t delete_entry(System& os) {
  const auto entry = entry_named(os, os.text(os.d(1)));
  if (!entry) return dos_failure(os, ObjectNotFound);
  if (entry->parent == 0 || (entry->is_folder && !os.files.list(entry->block).empty()))
    return dos_failure(os, FolderNotEmpty);
  os.files.remove(entry->block);
  return dos_true;
}

std::uint32_t rename_entry(System& os) {
  const auto entry = entry_named(os, os.text(os.d(1)));
  const auto target = new_name(os, os.text(os.d(2)));
  if (!entry || !target || entry->parent == 0) return dos_failure(os, ObjectNotFound);
  const auto taken = os.files.child(target->folder, target->name);
  if (taken && taken->block != entry->block) return dos_failure(os, ObjectExists);
  os.files.move(entry->block, target->folder, target->name);
  return dos_true;
}

std::uint32_t lock_entry(System& os) {
  const auto entry = wanted_entry(os, os.text(os.d(1)));
  return entry ? new_lock(os, entry->block) : dos_failure(os, ObjectNotFound);
}

std::uint32_t port_of_device(System& os) {
  const std::string path = os.text(os.d(1));
  if (key_of_device(path) == Files::console) return os.console_port;
  const std::string device = path.substr(0, path.find(':') + 1);
  return entry_named(os, device) ? os.file_port : dos_failure(os, NotMounted);
}

std::uint32_t lock_again(System& os) {
  const auto entry = os.d(1) != 0 ? locked_entry(os, os.d(1)) : std::nullopt;
  return entry ? new_lock(os, entry->block) : 0;
}

std::uint32_t lock_parent(System& os) {
  const auto entry = locked_entry(os, os.d(1));
  return entry && entry->parent != 0 ? new_lock(os, entry->parent) : 0;
}

std::uint32_t close_handle(System& os) {
  free_handle(os, os.d(1));
  return dos_true;
}

std::uint32_t give_file_info(System& os, const DiskEntry& entry) {
  const std::uint32_t type = entry.parent == 0 ? disk::RootEntry
                             : entry.is_folder ? disk::FolderEntry
                                               : disk::FileEntry;
  Bytes info(file_info::Size);
  put_longword(info, file_info::Key, entry.block);
  put_longword(info, file_info::Type, type);
  put_longword(info, file_info::Protection, entry.protection);
  put_longword(info, file_info::EntryType, type);
  put_longword(info, file_info::FileSize, entry.size);
  put_longword(info, file_info::Blocks,
               (entry.size + disk::old_data_size - 1) / disk::old_data_size);
  for (std::size_t n = 0; n < entry.date.size(); ++n)
    put_longword(info, file_info::Date + 4 * n, entry.date[n]);
  std::ranges::copy(entry.name.substr(0, disk::longest_long_name), &info[file_info::Name]);
  std::ranges::copy(entry.comment.substr(0, disk::longest_comment), &info[file_info::Comment]);
  os.deliver(os.d(2), info);
  return dos_true;
}

std::uint32_t examine(System& os) {
  const auto entry = locked_entry(os, os.d(1));
  return entry ? give_file_info(os, *entry) : dos_failure(os, InvalidLock);
}

std::uint32_t examine_next(System& os) {
  const auto folder = locked_entry(os, os.d(1));
  if (!folder || !folder->is_folder) return dos_failure(os, WrongType);
  const std::vector<DiskEntry> entries = os.files.list(folder->block);
  auto next = std::ranges::find(entries, os.longword(os.d(2) + file_info::Key), &DiskEntry::block);
  next = next == entries.end() ? entries.begin() : next + 1;
  return next == entries.end() ? dos_failure(os, NoMoreEntries) : give_file_info(os, *next);
}

std::uint32_t new_dos_object(System& os) {
  constexpr std::uint32_t file_info_type = 2;
  if (os.d(1) != file_info_type)
    os.refuse(fmt::format("dos.library's AllocDosObject for type {}", os.d(1)));
  return os.new_structure(file_info::Size);
}

template <Address Field>
std::uint32_t process_field(System& os) {
  return os.longword(os.task() + Field);
}

template <Address Field>
std::uint32_t exchange_field(System& os) {
  const std::uint32_t old = process_field<Field>(os);
  os.put_longword(os.task() + Field, os.d(1));
  return old;
}

std::uint32_t check_signals(System& os) {
  const std::uint32_t received = os.longword(os.task() + process::SignalsReceived);
  os.put_longword(os.task() + process::SignalsReceived, received & ~os.d(1));
  return received & os.d(1);
}

constexpr std::uint32_t ticks_per_second = 50;

// The clock starts at the beginning of AmigaDOS's time.
std::uint32_t date_stamp(System& os) {
  constexpr std::uint32_t ticks_per_minute = 60 * ticks_per_second;
  const std::uint64_t ticks = std::uint64_t{os.frames} * ticks_per_second / os.frame_rate();
  Bytes stamp(12);
  put_longword(stamp, 4, ticks / ticks_per_minute);
  put_longword(stamp, 8, ticks % ticks_per_minute);
  os.deliver(os.d(1), stamp);
  return os.d(1);
}

constexpr Function dos_table[] = {
    {"Open", gives<open_file>},
    {"Close", gives<close_handle>},
    {"Read", [](System& os) { os.give(read_to(os, os.d(1), os.d(2), os.d(3))); }},
    {"Write", [](System& os) { os.give(write_from(os, os.d(1), os.d(2), os.d(3))); }},
    {"Seek",
     [](System& os) { os.give(seek(os, os.d(1), os.d(2), static_cast<std::int32_t>(os.d(3)))); }},
    {"IsInteractive",
     [](System& os) { os.give(key_of(os, os.d(1)) == Files::console ? dos_true : 0); }},
    {"DeleteFile", gives<delete_entry>},
    {"Rename", gives<rename_entry>},
    {"CreateDir", gives<create_folder>},
    {"Lock", gives<lock_entry>},
    {"UnLock", gives<close_handle>},
    {"DupLock", gives<lock_again>},
    {"DupLockFromFH", gives<lock_again>},
    {"ParentDir", gives<lock_parent>},
    {"ParentOfFH", gives<lock_parent>},
    {"DeviceProc", gives<port_of_device>},
    {"Examine", gives<examine>},
    {"ExamineFH", gives<examine>},
    {"ExNext", gives<examine_next>},
    {"AllocDosObject", gives<new_dos_object>},
    {"FreeDosObject", [](System& os) { os.heap.release(os.d(2), file_info::Size); }},

    {"Input", gives<process_field<process::Input>>},
    {"Output", gives<process_field<process::Output>>},
    {"SelectInput", gives<exchange_field<process::Input>>},
    {"SelectOutput", gives<exchange_field<process::Output>>},
    {"CurrentDir", gives<exchange_field<process::CurrentFolder>>},
    {"GetProgramDir", gives<process_field<process::HomeFolder>>},
    {"GetArgStr", gives<process_field<process::Arguments>>},
    {"Cli", [](System& os) { os.give(from_bptr(process_field<process::Cli>(os))); }},
    {"IoErr", gives<process_field<process::Result>>},
    {"SetIoErr", gives<exchange_field<process::Result>>},
    {"CheckSignal", gives<check_signals>},
    {"GetVar", [](System& os) { os.give(dos_failure(os, ObjectNotFound, dos_minus_one)); }},
    {"Delay", [](System& os) { await_frames(os, os.d(1) * os.frame_rate() / ticks_per_second); },
     stub::waits},
    {"DateStamp", gives<date_stamp>},
};

Address new_counted_text(System& os, std::string_view letters, Home home) {
  return os.new_text(static_cast<char>(letters.size()) + std::string(letters), home);
}

// Gives the RootNode, which leads by way of the DosInfo to the list of volumes.
Address list_volumes(System& os) {
  enum : Address { RootInfo = 24, RootSize = 56, InfoList = 4, InfoSize = 20 };
  constexpr std::uint32_t volume_type = 2;
  const Address root = os.new_structure(RootSize, Home::Spare);
  const Address info = os.new_structure(InfoSize, Home::Spare);
  os.put_longword(root + RootInfo, to_bptr(info));
  Address link = info + InfoList;
  for (const Files::Key key : os.files.roots()) {
    const Address at =
        os.volume_nodes.emplace_back(os.new_structure(volume_node::Size, Home::Spare));
    os.put_longword(at + volume_node::Type, volume_type);
    os.put_longword(at + volume_node::Port, os.file_port);
    os.put_longword(at + volume_node::DiskType, dos_disk_type);
    os.put_longword(at + volume_node::Name,
                    to_bptr(new_counted_text(os, os.files.entry(key).name, Home::Spare)));
    os.put_longword(std::exchange(link, at + volume_node::Next), to_bptr(at));
  }
  return root;
}

}  // namespace

std::span<const Function> dos_functions() { return dos_table; }

// Stored traces hold the addresses that this order gives.
void set_up_dos(System& os) {
  constexpr Address root_in_base = 34;
  for (Address* port : {&os.file_port, &os.console_port}) {
    init_port(os, *port = os.new_structure(port::Size, Home::Spare), 0);
  }
  os.put_longword(os.task() + process::FilePort, os.file_port);
  os.put_longword(os.task() + process::ConsolePort, os.console_port);

  const Address command_line = os.new_structure(cli::Size);
  os.put_longword(command_line + cli::CommandName,
                  to_bptr(new_counted_text(os, bare_program_path, Home::Anywhere)));
  os.put_longword(os.task() + process::Cli, to_bptr(command_line));
  const std::uint32_t input = new_file_handle(os, Files::console);
  const std::uint32_t output = new_file_handle(os, Files::console);
  for (const Address at : {os.task() + process::Input, command_line + cli::StandardInput,
                           command_line + cli::CurrentInput})
    os.put_longword(at, input);
  for (const Address at : {os.task() + process::Output, command_line + cli::StandardOutput,
                           command_line + cli::CurrentOutput})
    os.put_longword(at, output);

  const Address root = list_volumes(os);
  const bool has_file = os.program.file != 0;
  os.put_longword(os.task() + process::CurrentFolder,
                  new_lock(os, has_file ? os.program.current_folder : Files::ram_root));
  if (has_file)
    os.put_longword(os.task() + process::HomeFolder,
                    new_lock(os, os.files.entry(os.program.file).parent, Home::Spare));

  os.dos_resident = os.new_structure(resident::Size);
  const Address dos = os.base_of("dos.library");
  os.put_longword(os.dos_resident + resident::Name, os.longword(dos + node::Name));
  os.put_longword(os.dos_resident + resident::Init, Rom::address_of(Routine::Exit));
  os.put_longword(dos + root_in_base, root);
}

}  // namespace latchtrace::a500
