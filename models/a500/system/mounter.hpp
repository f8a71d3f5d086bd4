#pragma once

// How a ROM gets at more files than a floppy holds: a small command adds a device whose sectors the
// host serves, and mounts it with the ROM's own file system.

#include <string_view>

#include "base/basics.hpp"

namespace latchtrace::a500 {

inline constexpr std::string_view hard_disk_device = "latchtrace.device";
inline constexpr std::string_view hard_disk_drive = "DH0:";

// The executable that mounts this image of make_hard_disk()'s, and makes it the current folder.
Bytes make_mounter(ByteView image, bool for_aros);
// Its DriveGeometry.
Bytes drive_geometry(ByteView image);

}  // namespace latchtrace::a500
