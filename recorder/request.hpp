#pragma once

// From options and files to a machine at the program's entry.

#include <filesystem>

#include "models/launch.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace {

inline constexpr std::size_t max_program_size = 16U << 20U;
inline constexpr std::size_t max_symbol_file_size = 64U << 20U;
inline constexpr std::size_t max_rom_size = 2U << 20U;

// Reads the program and the files that go with it, and chooses the machine.
LaunchRequest make_request(const std::filesystem::path& program, const RecordOptions& options);

std::vector<NamedFile> read_roms(const std::vector<std::string>& paths);
// Those given, or else those of the user's own that the run was recorded with.
std::vector<NamedFile> roms_to_repeat(const Header& header, const std::vector<std::string>& given);

// Every path that a recording with these options may read.
std::vector<std::string> files_read(const std::string& program, const RecordOptions& options);

// The machine at the entry, with the names from the request's symbol files.
Launch launch(const LaunchRequest& request);

}  // namespace latchtrace
