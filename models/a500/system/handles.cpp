#include "models/a500/system/handles.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace latchtrace::a500 {
namespace {

// Both kinds have these, behind the fields of a FileLock or a FileHandle that programs read.
namespace own_handle {
enum : Address { Key = 24, Position = 28, Self = file_handle::Argument, Size = 44 };
}
namespace file_lock {
enum : Address { Key = 4, Access = 8, Port = 12, Volume = 16 };
}

Address new_own_handle(System& os, Files::Key key, Home home) {
  const Address at = os.new_structure(own_handle::Size, home);
  os.put_longword(at + own_handle::Key, key);
  os.put_longword(at + own_handle::Self, to_bptr(at));
  return at;
}

Address position_field(std::uint32_t handle) { return from_bptr(handle) + own_handle::Position; }

}  // namespace

std::uint32_t dos_failure(System& os, DosError error, std::uint32_t result) {
  os.put_longword(os.task() + process::Result, error);
  return result;
}

std::uint32_t new_file_handle(System& os, Files::Key key, std::uint32_t position, Home home) {
  const Address at = new_own_handle(os, key, home);
  os.put_longword(at + own_handle::Position, position);
  os.put_longword(at + file_handle::Interactive, key == Files::console ? dos_true : 0);
  if (key != Files::nil)
    os.put_longword(at + file_handle::Port, key == Files::console ? os.console_port : os.file_port);
  return to_bptr(at);
}

std::uint32_t new_lock(System& os, Files::Key key, Home home) {
  constexpr std::int32_t shared = -2;
  const Address at = new_own_handle(os, key, home);
  os.put_longword(at + file_lock::Key, key);
  os.put_longword(at + file_lock::Access, shared);
  os.put_longword(at + file_lock::Port, os.file_port);
  const std::vector<Files::Key> roots = os.files.roots();
  const auto root = std::ranges::find(roots, os.files.ancestry(key).front().block);
  if (root != roots.end())
    os.put_longword(at + file_lock::Volume, to_bptr(os.volume_nodes[root - roots.begin()]));
  return to_bptr(at);
}

void free_handle(System& os, std::uint32_t handle) {
  os.heap.release(from_bptr(handle), own_handle::Size);
}

Files::Key key_of(const System& os, std::uint32_t handle) {
  if (handle == 0) return Files::console;
  if (os.longword(from_bptr(handle) + own_handle::Self) != handle) {
    fail("{}: it gave {} ${:x}, which is no open file or lock", os.program.name, os.serving().name,
         handle);
  }
  return os.longword(from_bptr(handle) + own_handle::Key);
}

std::optional<DiskEntry> locked_entry(const System& os, std::uint32_t lock) {
  const Files::Key key = lock == 0 ? os.files.roots().front() : key_of(os, lock);
  return key > Files::nil ? std::optional(os.files.entry(key)) : std::nullopt;
}

// A program finds its own file by the name that it was told it has.
std::optional<DiskEntry> entry_named(System& os, std::string_view path) {
  os.shortfalls.note_path(path);
  const auto folder = locked_entry(os, os.longword(os.task() + process::CurrentFolder));
  if (!folder) return std::nullopt;
  auto found = os.files.find(path, folder->block, os.machine().drive().number);
  if (!found && path == bare_program_path && os.program.file != 0)
    return os.files.entry(os.program.file);
  return found;
}

std::optional<DiskEntry> wanted_entry(System& os, std::string_view path) {
  auto found = entry_named(os, path);
  os.shortfalls.note_file(path, found.has_value());
  return found;
}

ByteView take_bytes(System& os, std::uint32_t handle, std::uint32_t size) {
  const Files::Key key = key_of(os, handle);
  if (key == Files::console) os.shortfalls.note_console_read();
  if (key <= Files::nil) return {};
  const ByteView content = os.files.content(key);
  const std::size_t from =
      std::min<std::size_t>(os.longword(position_field(handle)), content.size());
  const ByteView taken = content.subspan(from, std::min<std::size_t>(size, content.size() - from));
  os.put_longword(position_field(handle), from + taken.size());
  return taken;
}

std::uint32_t read_to(System& os, std::uint32_t handle, Address buffer, std::uint32_t size) {
  const ByteView taken = take_bytes(os, handle, size);
  os.deliver(buffer, taken);
  return taken.size();
}

void write_bytes(System& os, std::uint32_t handle, ByteView bytes) {
  const Files::Key key = key_of(os, handle);
  if (key == Files::console) os.print(as_text(bytes));
  if (key <= Files::nil) return;
  const std::uint32_t position = os.longword(position_field(handle));
  os.files.write(key, position, bytes);
  os.put_longword(position_field(handle), position + bytes.size());
}

std::uint32_t write_from(System& os, std::uint32_t handle, Address buffer, std::uint32_t size) {
  if (size > max_program_size) return dos_failure(os, NoFreeStore, dos_minus_one);
  write_bytes(os, handle, os.bytes(buffer, size));
  return size;
}

std::uint32_t seek(System& os, std::uint32_t handle, std::uint32_t offset, std::int32_t mode) {
  const Files::Key key = key_of(os, handle);
  if (key <= Files::nil) return dos_failure(os, SeekError, dos_minus_one);
  const std::uint32_t size = os.files.entry(key).size;
  const std::uint32_t old = os.longword(position_field(handle));
  const std::uint32_t target = offset + (mode < 0 ? 0 : mode == 0 ? old : size);
  if (target > size) return dos_failure(os, SeekError, dos_minus_one);
  os.put_longword(position_field(handle), target);
  return old;
}

}  // namespace latchtrace::a500
