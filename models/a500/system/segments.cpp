// dos.library: loading executables.

#include "base/text.hpp"
#include "models/a500/system/functions.hpp"
#include "models/a500/system/handles.hpp"
#include "models/a500/system/services.hpp"

namespace latchtrace::a500 {
namespace {

// The program keeps its file open, and gets its overlay table and a table of its hunks.
void hand_over_overlays(System& os, const Overlays& overlays, Files::Key file,
                        std::span<const Address> addresses) {
  const Address manager = addresses.front();
  if (os.longword(manager + overlay_manager::Mark) != overlay_manager::mark) return;
  const Address table = os.new_structure(overlays.table.size());
  os.put_bytes(table, overlays.table);
  const Address hunks = os.new_structure(4 * (addresses.size() + 1));
  for (std::size_t n = 0; n < addresses.size(); ++n)
    os.put_longword(hunks + 4 * n, to_bptr(addresses[n] - 4));
  os.put_longword(manager + overlay_manager::File,
                  new_file_handle(os, file, overlays.file_position));
  os.put_longword(manager + overlay_manager::Table, table);
  os.put_longword(manager + overlay_manager::Hunks, to_bptr(hunks));
}

std::uint32_t load_seg(System& os) {
  if (os.d(1) == 0) os.refuse("dos.library's LoadSeg for an overlay");
  const auto file = wanted_entry(os, os.text(os.d(1)));
  return file ? load_file(os, *file) : dos_failure(os, ObjectNotFound);
}

std::uint32_t unload_seg(System& os) {
  Address link = from_bptr(os.d(1));
  for (std::size_t n = 0; link != 0 && n < max_hunks; ++n, link = from_bptr(os.longword(link))) {
    os.heap.release(link - 4, os.longword(link - 4));
  }
  return dos_true;
}

constexpr Function segment_table[] = {{"LoadSeg", gives<load_seg>},
                                      {"UnLoadSeg", gives<unload_seg>}};

}  // namespace

std::span<const Function> segment_functions() { return segment_table; }

std::uint32_t load_file(System& os, const DiskEntry& file) {
  if (file.is_folder || !is_executable(os.files.content(file.block)))
    return dos_failure(os, NotExecutable);
  const std::string name = fmt::format("{}: {}", os.program.name, printable(file.name));
  const auto addresses =
      load_segments(os, parse_hunks(os.files.content(file.block), name), file.block, {});
  return addresses ? to_bptr(addresses->front() - 4) : dos_failure(os, NoFreeStore);
}

std::optional<std::vector<Address>> load_segments(System& os, std::span<const Hunk> hunks,
                                                  Files::Key file, std::vector<Address> addresses) {
  addresses.resize(hunks.size());
  const Heap before = os.heap;
  for (std::size_t n = 0; n < hunks.size(); ++n) {
    if (addresses[n] != 0) continue;
    const Address at = os.heap.allocate(hunks[n].size + segment_header_size, hunks[n].memory);
    if (at == 0) {
      os.heap = before;
      os.shortfalls.note_memory(
          hunks[n].size,
          hunks[n].memory == MemoryKind::Chip ? memory_flag::Chip : memory_flag::Public, false);
      return std::nullopt;
    }
    addresses[n] = at + segment_header_size;
  }
  for (std::size_t n = 0; n < hunks.size(); ++n) {
    os.put_longword(addresses[n] - 8, hunks[n].size + segment_header_size);
    os.put_longword(addresses[n] - 4, n + 1 < hunks.size() ? to_bptr(addresses[n + 1] - 4) : 0);
    os.deliver(addresses[n], relocated(hunks, n, addresses));
  }
  if (const auto& overlays = hunks.front().overlays)
    hand_over_overlays(os, *overlays, file, addresses);
  return addresses;
}

}  // namespace latchtrace::a500
