#pragma once

// Other emulators' text logs as traces. docs/emulators.md describes each format.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/progress.hpp"
#include "schemas/header.hpp"

namespace latchtrace {

struct ImportOptions {
  std::string format;                // one of log_formats(); empty to recognise it
  const Machine* machine = nullptr;  // the user's choice
  // Where neither the user nor the log says; without it, the PAL machine of the log's CPU.
  const Machine* likely_machine = nullptr;
  std::string layout;  // as `--layout` takes it
  Progress progress;
};

// The names that `import --from` takes.
std::vector<std::string> log_formats();

// Whether a file that begins with these bytes is text, gzip or zstd, and so neither a trace nor a
// program. Give it 512 bytes if the file has them.
bool looks_like_log(ByteView start);

// Whether the C library began it for an emulator that never closed it. It imports as a log does.
bool is_partial_trace(ByteView start);

// `log` is a file or a pipe, plain, gzip or zstd; "-" is standard input. It is read once, as a
// stream. The caller commits `trace`.
void import_log(const std::filesystem::path& log, OutputFile& trace, const ImportOptions& options);
// `name` stands for the text in messages.
void import_log(std::string_view text, const std::string& name, OutputFile& trace,
                const ImportOptions& options);

}  // namespace latchtrace
