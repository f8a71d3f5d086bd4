#pragma once

#include <string>
#include <vector>

#include "base/basics.hpp"
#include "recorder/record_options.hpp"

namespace latchtrace::cli {

// Throws if `output` is one of the files that the command reads.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

std::vector<std::string> files_read(const std::string& program, const RecordOptions& options);

// Whole or not at all.
void write_output(const std::string& path, std::string_view content);
void write_output(const std::string& path, ByteView content);

}  // namespace latchtrace::cli
