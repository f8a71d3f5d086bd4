#include "models/c64/system/peripherals.hpp"

#include <algorithm>

#include "models/c64/datasette.hpp"
#include "models/c64/drive/warm_up.hpp"
#include "models/c64/system/kernal.hpp"

namespace latchtrace::c64 {
namespace {

using Floppies = std::vector<std::optional<Floppy>>;  // numbered as for Device::Disk

Floppies floppies_of(const Medium& medium, const std::vector<NamedFile>& disks) {
  Floppies floppies{medium.disk};
  for (const NamedFile& disk : disks) {
    try {
      floppies.emplace_back(read_floppy(disk));
    } catch (const Error& error) {
      fail("--disk {}: {}", disk.name, error.what());
    }
  }
  return floppies;
}

bool fits_1541(const std::optional<Floppy>& floppy) {
  return !floppy || floppy->blocks.kind() == Disk::Kind::For1541;
}

DiskStack surfaces_of(const Floppies& floppies) {
  std::vector<std::optional<GcrDisk>> surfaces;
  for (const std::optional<Floppy>& floppy : floppies) {
    std::optional<GcrDisk>& surface = surfaces.emplace_back();
    if (floppy) surface = floppy->surface ? *floppy->surface : encode_gcr(floppy->blocks);
  }
  return DiskStack(std::move(surfaces));
}

// No disk answers as an unformatted one does.
std::vector<Disk> blocks_of(const Floppies& floppies) {
  std::vector<Disk> disks;
  for (const std::optional<Floppy>& floppy : floppies)
    disks.push_back(floppy ? floppy->blocks : decode_gcr({}));
  return disks;
}

}  // namespace

// A program that came on no disk finds the first of the others in the drive.
Peripherals::Peripherals(const Machine& kind, const Medium& medium,
                         const std::vector<NamedFile>& disks, const RomSet& firmware)
    : medium_(medium), has_disk_(medium.disk || !disks.empty()) {
  const Floppies floppies = floppies_of(medium, disks);
  const std::size_t inserted = has_disk_ && !medium.disk ? 1 : 0;
  if (firmware.drive && std::ranges::all_of(floppies, fits_1541)) {
    auto drive = std::make_unique<Drive1541>(*firmware.drive, kind.clock_hz,
                                             Mechanism(surfaces_of(floppies), inserted));
    drive_1541_ = drive.get();
    drive_ = std::move(drive);
  } else if (has_disk_) {
    auto drive = std::make_unique<SerialDevice>(Drive(blocks_of(floppies), inserted));
    serial_device_ = drive.get();
    drive_ = std::move(drive);
  }
}

void Peripherals::plug_in_before_load(C64& machine) {
  plug_in_drive(machine, has_1541() ? WarmUp(*drive_).now() : 0);
  if (const auto& cassette = medium_.cassette)
    machine.plug_in(std::make_unique<Datasette>(cassette->pulses, cassette->file.first_pulse));
}

void Peripherals::plug_in_after_load(C64& machine) {
  Cycle warm_up_end = 0;
  if (has_1541()) {
    WarmUp warm_up(*drive_);
    if (has_disk_)
      medium_.disk ? warm_up.load(medium_.load_name, medium_.program->body.size())
                   : warm_up.initialise();
    warm_up_end = warm_up.now();
  }
  plug_in_drive(machine, warm_up_end);
  if (const auto& cassette = medium_.cassette) {
    const RecordedFile& file = cassette->file;
    if (!file.program.contains(kernal::tape_buffer))
      machine.store(kernal::tape_buffer, file.header);
    machine.store(kernal::device, Bytes{kernal::tape_device});
    machine.store(kernal::tape_motor_lock, Bytes{1});
    machine.plug_in(std::make_unique<Datasette>(cassette->pulses, file.end_pulse));
  }
}

void Peripherals::plug_in_drive(C64& machine, Cycle warm_up_end) {
  if (has_1541()) drive_1541_->move_host_clock(warm_up_end, machine.now());
  if (drive_) machine.plug_in(std::move(drive_));
}

}  // namespace latchtrace::c64
