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

// The machine at the entry, with the names from the request's symbol files.
Launch launch(const LaunchRequest& request);

}  // namespace latchtrace
