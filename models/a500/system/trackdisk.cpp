// trackdisk.device. It reads the disk's image, and leaves the drive alone.

#include "models/a500/system/functions.hpp"
#include "models/a500/system/system.hpp"

namespace latchtrace::a500 {

IoResult trackdisk_command(System& os, Address request, std::uint16_t command) {
  enum : std::uint16_t {
    Motor = 9,
    Seek,
    Format,
    Remove,
    ChangeCount,
    ChangeState,
    ProtectionState,
    DriveType = 18,
    TrackCount,
    Extended = 0x8000
  };
  const auto answer = [&](std::uint32_t actual) {
    os.put_longword(request + io_request::Actual, actual);
    return Done;
  };
  const DriveState drive = os.machine().drive();
  Sectors& floppy = os.floppies[drive.number];
  const bool has_disk = !floppy.is_empty() && (drive.has_disk || drive.changes == 0);
  switch (command & ~Extended) {
    case IoRead:
      return !has_disk ? NoDisk : floppy.read(os, request) ? Done : BadLength;
    case IoWrite:
    case Format:
      return !has_disk ? NoDisk : floppy.write(os, request) ? Done : BadLength;
    case Motor:  // AROS never says that it was on
    case IoUpdate:
    case IoClear:
    case Seek:
    case Remove:
      return answer(0);
    case ChangeCount:  // taking a disk out counts, and so does putting one in
      return answer(2 * drive.changes - (drive.changes != 0 && !has_disk ? 1 : 0));
    case ChangeState:
      return answer(has_disk ? 0 : 1);
    case ProtectionState:
      return has_disk ? answer(0) : NoDisk;
    case DriveType:
      return answer(1);  // 3.5 inches
    case TrackCount:
      return answer(2 * disk::standard_size / disk::cylinder_size);
    default:
      return std::nullopt;
  }
}

}  // namespace latchtrace::a500
