#pragma once

#include <string_view>

namespace latchtrace::c64 {

// Header::model in the traces of release 0.1.0.
inline constexpr std::string_view first_model_name = "c64/1";
// The setting with which Open ROMs is as it was there: with its own colours and faults.
inline constexpr const char* plain_open_roms = "plain-open-roms";

}  // namespace latchtrace::c64
