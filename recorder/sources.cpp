#include "recorder/sources.hpp"

#include <array>
#include <fstream>

#include "base/text.hpp"
#include "importer/import.hpp"
#include "importer/log_file.hpp"
#include "recorder/archives.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

Trace import_on_the_spot(const Source& log, const Machine* other_side, const Progress& progress) {
  const std::string& machine = log.options.machine;
  const ImportOptions options{.machine = machine.empty() ? nullptr : &machine_named(machine),
                              .likely_machine = other_side,
                              .layout = layout_of(log.options),
                              .progress = progress};
  return scratch_trace(
      log.path == "-" ? "standard input" : log.path.string(),
      [&](const fs::path& path) {
        OutputFile file(path);
        import_log(log.path, file, options);
        file.commit();
      },
      progress.cancel);
}

bool packs_a_log(const fs::path& path) {
  std::array<char, 512> start{};
  const std::size_t size = logs::LogFile(path, printable(path.string())).read(start);
  return size == 0 || looks_like_log(as_bytes({start.data(), size}));
}

}  // namespace

SourceKind kind_of_source(const fs::path& path) {
  std::error_code ignored;
  if (path == "-" || fs::is_other(path, ignored)) return SourceKind::Log;
  std::array<std::uint8_t, 512> buffer{};
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(buffer.data()), buffer.size());
  const ByteView start(buffer.data(), file.gcount());
  if (is_partial_trace(start)) return SourceKind::Log;
  // A trace that has lost its signature must not be run as a PRG, which has none.
  if (Trace::recognises(start) || equal_ignoring_case(path.extension().string(), ".ltr"))
    return SourceKind::Trace;
  if (is_archive(start)) return packs_a_log(path) ? SourceKind::Log : SourceKind::Program;
  return !start.empty() && looks_like_log(start) ? SourceKind::Log : SourceKind::Program;
}

std::string layout_of(const RecordOptions& options) {
  return std::string(setting_of(options.settings, "layout"));
}

bool is_partial_trace_file(const fs::path& path) {
  std::array<char, 8> start{};
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) {
    std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  }
  return is_partial_trace(as_bytes({start.data(), start.size()}));
}

Trace open_trace(const fs::path& path) {
  return is_partial_trace_file(path) ? import_on_the_spot({path}, nullptr, {}) : Trace(path);
}

Trace open_run(const Source& source, const Progress& progress, const Machine* other_side) {
  const SourceKind kind = kind_of_source(source.path);
  if (kind == SourceKind::Trace) return Trace(source.path);
  if (kind == SourceKind::Log) return import_on_the_spot(source, other_side, progress);
  return record_on_the_spot(source.path, source.options, progress);
}

}  // namespace latchtrace
