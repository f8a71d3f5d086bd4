#include "models/a500/system/system.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "models/a500/system/functions.hpp"

namespace latchtrace::a500 {
namespace {

Heap heap_of(A500& machine) {
  constexpr Address end_of_vectors = 0x400;
  std::vector<Heap::Block> regions;
  for (const RamRegion& ram : machine.ram()) {
    const Address first = std::max(ram.address, end_of_vectors);
    const Address end = ram.address + ram.bytes.size();
    if (end > first) regions.push_back({first, end - first});
  }
  std::ranges::sort(regions, {}, &Heap::Block::address);
  return {regions, regions};
}

std::vector<std::optional<Volume>> volumes_of(const Program& program,
                                              std::span<const Bytes> disks) {
  std::vector<std::optional<Volume>> volumes{program.volume};
  for (const Bytes& image : disks)
    volumes.push_back(Volume::mount(image, fmt::format("disk {}", volumes.size())));
  return volumes;
}

struct Listing {
  std::uint8_t node_type;
  Address list;  // in ExecBase
};

// By LibraryKind.
constexpr Listing listings[] = {{node_type::Library, exec_base::LibraryList},
                                {node_type::Device, exec_base::DeviceList},
                                {node_type::Resource, exec_base::ResourceList}};

}  // namespace

System::System(A500& machine, const Machine& kind, Program started,
               std::vector<Bytes> further_disks, const Chosen& chosen)
    : Guest(machine),
      model(kind),
      program(std::move(started)),
      disks(std::move(further_disks)),
      heap(heap_of(machine)),
      files(volumes_of(program, disks)),
      floppies{Sectors(program.disk ? ByteView(*program.disk) : ByteView())},
      shortfalls(machine, kind, chosen),
      bases_(libraries().size()) {
  for (const Bytes& image : disks) floppies.emplace_back(image);
}

std::optional<Halt> System::reached(A500& /*machine*/, Address pc) {
  serving_ = Rom::instance().slot_at(pc);
  if (serving_ == nullptr) return std::nullopt;
  if (serving_->function == nullptr) {
    if (serving_->library == nullptr) return std::nullopt;
    refuse(fmt::format("{}'s {} (offset -{})", serving_->library->name,
                       serving_->name == "-" ? "private function" : serving_->name,
                       serving_->offset));
  }
  finish_timers(*this);
  const std::uint32_t free_before = heap.available(MemoryKind::Any);
  if (serving_->function->serve != nullptr) serving_->function->serve(*this);
  if (heap.available(MemoryKind::Any) != free_before) count_free_memory(*this);
  // Kickstart 1.3's dos.library leaves its result in d1 too, and some programs take it from there.
  if (serving_->library != nullptr && serving_->library->name == "dos.library") set_d(1, d(0));
  if (tasks.all.size() > 1 && serving_->function->code.data() == stub::returns && !halt_)
    reschedule_after_call(*this);
  return std::exchange(halt_, std::nullopt);
}

void System::transfer(StateArchive& archive) {
  archive(heap, frames, last_vertical_blank, files, devices, input, tasks);
  for (Sectors& floppy : floppies) archive(floppy);
  if (archive.is_restoring()) shortfalls.clear();
  for (Address& base : bases_) archive(base);
}

Address System::new_structure(std::uint32_t size, Home home) {
  Address at = home == Home::Spare ? heap.allocate_below(programs_chip_ram, size) : 0;
  if (at == 0)
    at = heap.allocate(size, home == Home::Anywhere ? MemoryKind::Any : MemoryKind::Chip);
  if (at == 0)
    fail("{}: the machine has no memory left for the system's own structures", program.name);
  put_bytes(at, Bytes(size));
  return at;
}

Address System::new_text(std::string_view letters, Home home) {
  const Address at = new_structure(letters.size() + 1, home);
  put_bytes(at, as_bytes(letters));
  return at;
}

void System::put_jump_table(Address base, std::span<const Address> entries) {
  constexpr std::uint16_t jmp = 0x4ef9;
  for (const Address entry : entries) {
    put_word(base -= 6, jmp);
    put_longword(base + 2, entry);
  }
}

Address System::new_library(std::span<const Address> entries, std::uint32_t size, Home home) {
  const std::uint32_t table_size = (6 * entries.size() + 3) / 4 * 4;
  const Address base = new_structure(table_size + size, home) + table_size;
  put_jump_table(base, entries);
  put_word(base + library::NegativeSize, table_size);
  put_word(base + library::PositiveSize, size);
  return base;
}

Address System::base_of(std::string_view name, std::uint32_t size, Home home) {
  const auto found = std::ranges::find(libraries(), name, &Library::name);
  if (found == libraries().end()) return 0;
  Address& base = bases_[found - libraries().begin()];
  if (base != 0) return base;

  base = new_library(Rom::instance().entries_of(*found), size, home);
  const Listing listing = listings[static_cast<unsigned>(found->kind)];
  put_byte(base + node::Type, listing.node_type);
  put_longword(base + node::Name, new_text(name, home));
  put_word(base + library::Version, exec != 0 ? word(exec + library::Version) : Rom::version);
  if (exec != 0) append(exec + listing.list, base);
  return base;
}

Address System::base_if_made(std::string_view name) const {
  return bases_.at(std::ranges::find(libraries(), name, &Library::name) - libraries().begin());
}

const Library* System::library_at(Address base) const {
  const auto found = std::ranges::find(bases_, base);
  return base == 0 || found == bases_.end() ? nullptr : &libraries()[found - bases_.begin()];
}

void System::print(std::string_view letters) {
  machine().print(letters);
  shortfalls.note_output(letters);
}

void System::exit(std::uint32_t return_code) {
  shortfalls.check_exit(return_code);
  halt_ = Halt::Exit;
}

void System::crash(std::string reason) {
  shortfalls.check_crash(reason);
  crash_reason_ = std::move(reason);
  halt_ = Halt::Crash;
}

void System::refuse(std::string_view what) const {
  fail(
      "{}: it needs {}, which the built-in system does not have; boot it with --rom and a "
      "Kickstart or AROS image",
      program.name, what);
}

}  // namespace latchtrace::a500
