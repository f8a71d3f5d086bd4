#pragma once

// What the parts of dos.library share: locks and file handles, which programs hold as BPTRs.

#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {

enum DosError : std::uint32_t {
  NoFreeStore = 103,
  LineTooLong = 120,
  NotExecutable = 121,
  ObjectExists = 203,
  ObjectNotFound = 205,
  InvalidLock = 211,
  WrongType = 212,
  FolderNotEmpty = 216,
  NotMounted = 218,
  SeekError = 219,
  NoMoreEntries = 232,
};
inline constexpr std::uint32_t dos_true = ~0U;
inline constexpr std::uint32_t dos_minus_one = ~0U;

// Sets what IoErr gives, and returns `result`.
std::uint32_t dos_failure(System& os, DosError error, std::uint32_t result = 0);

std::uint32_t new_file_handle(System& os, Files::Key key, std::uint32_t position = 0,
                              Home home = Home::Anywhere);
std::uint32_t new_lock(System& os, Files::Key key, Home home = Home::Anywhere);
void free_handle(System& os, std::uint32_t handle);
// Throws an Error for what is neither a handle nor a lock. The handle 0 is the console's.
Files::Key key_of(const System& os, std::uint32_t handle);
// The lock 0 stands for the root of the first disk. Nothing for the console.
std::optional<DiskEntry> locked_entry(const System& os, std::uint32_t lock);
// From the current folder.
std::optional<DiskEntry> entry_named(System& os, std::string_view path);
// The same, for a program that may not get on without it.
std::optional<DiskEntry> wanted_entry(System& os, std::string_view path);

// Up to `size` bytes, which the position then follows. The console has none.
ByteView take_bytes(System& os, std::uint32_t handle, std::uint32_t size);
// These three give what Read, Write and Seek give.
std::uint32_t read_to(System& os, std::uint32_t handle, Address buffer, std::uint32_t size);
std::uint32_t write_from(System& os, std::uint32_t handle, Address buffer, std::uint32_t size);
std::uint32_t seek(System& os, std::uint32_t handle, std::uint32_t offset, std::int32_t mode);
void write_bytes(System& os, std::uint32_t handle, ByteView bytes);

}  // namespace latchtrace::a500
