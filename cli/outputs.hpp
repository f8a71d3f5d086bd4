#pragma once

#include <string>
#include <vector>

#include "base/basics.hpp"
#include "recorder/request.hpp"

namespace latchtrace::cli {

// Throws if `output` is one of the files that the command reads.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

// A trace that goes to a pipe or a device cannot be read back, so --json is then refused.
bool goes_to_stream(const std::string& trace, bool wants_json);

// Whole or not at all.
void write_output(const std::string& path, std::string_view content);
void write_output(const std::string& path, ByteView content);

}  // namespace latchtrace::cli
