#pragma once

// DiskMasher archives.

#include <string_view>

#include "base/basics.hpp"

namespace latchtrace::a500 {

bool is_dms(ByteView bytes);
// The floppy, as an ADF. Errors name `file`.
Bytes unpack_dms(ByteView bytes, std::string_view file);

}  // namespace latchtrace::a500
