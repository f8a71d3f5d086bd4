#pragma once

#include "models/c64/drive/drive_1541.hpp"
#include "models/c64/media/media.hpp"
#include "models/c64/system/firmware.hpp"
#include "models/c64/system/serial_device.hpp"

namespace latchtrace::c64 {

// The drive and the tape deck that a run needs, until they are plugged in. The drive is a 1541 if
// there is a ROM for one and every disk fits into it, and otherwise only answers as a DOS would.
class Peripherals {
 public:
  // `medium` must last until they are plugged in.
  Peripherals(const Machine& kind, const Medium& medium, const std::vector<NamedFile>& disks,
              const RomSet& firmware);

  [[nodiscard]] bool has_1541() const { return drive_1541_ != nullptr; }

  // One of these: for a LOAD that really runs, or as the LOAD would have left them.
  void plug_in_before_load(C64& machine);
  void plug_in_after_load(C64& machine);
  // The machine owns it. Null if there is none.
  [[nodiscard]] SerialDevice* serial_device() const { return serial_device_; }

 private:
  void plug_in_drive(C64& machine, Cycle warm_up_end);

  const Medium& medium_;
  bool has_disk_ = false;
  std::unique_ptr<DiskDrive> drive_;
  Drive1541* drive_1541_ = nullptr;
  SerialDevice* serial_device_ = nullptr;
};

}  // namespace latchtrace::c64
