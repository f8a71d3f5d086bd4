// record and info

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/info.hpp"
#include "cli/outputs.hpp"
#include "cli/wording.hpp"
#include "diff/printed_text.hpp"
#include "recorder/latch_readers.hpp"
#include "recorder/record.hpp"
#include "recorder/sources.hpp"
#include "recorder/stored_script.hpp"

namespace latchtrace::cli {

namespace {

std::string hash_text(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::string length_of_run(const Trace& trace) {
  const Summary& summary = trace.summary();
  std::string length = counted(summary.instructions, "instruction");
  if (trace.header().coverage.beam) length = counted(summary.frames, "frame") + ", " + length;
  return length;
}

std::string missing_from(const Coverage& coverage, const Machine& machine) {
  const std::uint32_t all_registers = (1U << machine.cpu.register_names.size()) - 1;
  const std::pair<bool, std::string_view> parts[] = {
      {coverage.cycles, "times"},
      {coverage.beam, "beam positions"},
      {coverage.code, "code"},
      {coverage.interrupts, "interrupts"},
      {coverage.accesses, "most bus accesses"},
      {coverage.chips, "chip events"},
      {(coverage.registers & all_registers) == all_registers, "some or all registers"}};
  std::string missing;
  for (const auto& [held, name] : parts) {
    if (!held) missing.append(missing.empty() ? "" : ", ").append(name);
  }
  return missing;
}

std::string console_text(const Stop& stop) {
  std::string text;
  for (const std::string& line : printed_lines(stop))
    text += fmt::format("{:<10}{}\n", text.empty() ? "printed" : "", line);
  return text;
}

std::string info_report(const Trace& trace) {
  const Header& header = trace.header();
  const Summary& summary = trace.summary();
  std::string report;
  const auto row = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) report += fmt::format("{:<10}{}\n", label, printable(text));
  };
  row("trace",
      fmt::format("{}, format {}; every checksum holds", trace.name(), summary.format_version));
  row("made by", header.producer + (header.model.empty() ? "" : ", model " + header.model));
  row("machine", std::string(header.machine->name));
  if (!header.program.empty()) {
    row("program",
        fmt::format("{}, hash {}", header.program_name, hash_text(hash_of(header.program))));
    row("entry", describe_code(header, header.entry));
  }
  for (const Firmware& rom : header.firmware) {
    row("firmware", fmt::format("{}: {}, hash {}", rom.role, rom.name, hash_text(rom.hash)));
  }
  for (const NamedFile& disk : header.disks) row("disk", disk.name);
  if (!header.files.empty()) row("folder", counted(header.files.size(), "file"));
  for (const auto& [name, value] : header.settings) {
    if (name != script_setting && name != latch_readers_setting)
      row("setting", fmt::format("{} {}", name, value));
  }
  row("symbols", fmt::format("{}, and {}", grouped(header.symbols.name_count()),
                             counted(header.symbols.lines().size(), "source line")));
  if (!header.input.empty()) row("input", counted(header.input.size(), "event"));
  if (!header.loans.empty()) {
    row("lent",
        fmt::format("values from another run, in {}", counted(header.loans.size(), "loan")));
  }
  row("run", length_of_run(trace));
  if (header.coverage.cycles) {
    row("time", fmt::format("{}, {:.2f} s", counted(summary.cycles, "cycle"),
                            static_cast<double>(summary.cycles) / header.machine->clock_hz));
  }
  row("stop", describe(header, summary.stop));
  row("outputs", trace.has_outputs() ? "picture and sound" : "none");
  row("lacks", missing_from(header.coverage, *header.machine));
  const double bits = 8.0 * summary.event_size / std::max<std::uint64_t>(summary.instructions, 1);
  row("size", fmt::format("{}: {} of events ({:.2f} bits an instruction), {} of keyframes",
                          counted(summary.file_size, "byte"), grouped(summary.event_size), bits,
                          grouped(summary.keyframe_size)));
  return report + console_text(summary.stop);
}

}  // namespace

nlohmann::ordered_json info_json(const Trace& trace) {
  using Json = nlohmann::ordered_json;
  const Header& header = trace.header();
  const Summary& summary = trace.summary();
  Json firmware = Json::array();
  for (const Firmware& rom : header.firmware) {
    firmware.push_back({{"role", rom.role}, {"name", rom.name}, {"hash", hash_text(rom.hash)}});
  }
  Json program;
  if (!header.program.empty()) {
    program = {{"name", header.program_name},
               {"hash", hash_text(hash_of(header.program))},
               {"entry", header.entry}};
  }
  Json settings = header.settings;
  settings.erase(latch_readers_setting);
  return {{"machine", header.machine->family_name},
          {"variant", header.machine->name},
          {"formatVersion", summary.format_version},
          {"instructions", summary.instructions},
          {"cycles", summary.cycles},
          {"frames", summary.frames},
          {"stop", stop_json(summary.stop)},
          {"console", printed_lines(summary.stop)},
          {"producer", header.producer},
          {"model", header.model},
          {"program", program},
          {"firmware", firmware},
          {"settings", settings},
          {"symbols", header.symbols.name_count()},
          {"inputEvents", header.input.size()},
          {"loans", header.loans.size()},
          {"hasOutputs", trace.has_outputs()},
          {"bytes",
           {{"file", summary.file_size},
            {"events", summary.event_size},
            {"keyframes", summary.keyframe_size},
            {"outputs", summary.output_size}}}};
}

Status run_info(const InfoCommand& command) {
  const Trace trace = open_trace(command.trace);
  command.json ? print_json(info_json(trace)) : print(info_report(trace));
  return Status::Success;
}

Status run_record(const RecordCommand& command) {
  refuse_to_overwrite(command.output, files_read(command.program, command.recording));
  const bool is_stream = goes_to_stream(command.output, command.json);

  RecordOptions options = command.recording;
  options.is_first_run = true;
  const Stop stop =
      record_to_file(command.program, options, command.output, ProgressBar("recording").progress());
  std::string missed;
  if (!is_stream) {
    const Trace trace(command.output);
    missed = missed_event(trace.header());
    const std::string summary =
        fmt::format("{}: {}, {}; {}\n", printable(command.output), length_of_run(trace),
                    counted(trace.summary().file_size, "byte"), describe(trace.header(), stop));
    command.json ? print_json(info_json(trace)) : print(summary + console_text(stop));
  }
  if (!missed.empty()) note(missed);
  if (!missed_until(command.recording, stop))
    return missed.empty() || stop.reason == StopReason::Until ? Status::Success : Status::Finding;
  note(fmt::format("{}: '{}' never came{}", command.program, command.recording.until,
                   stop.reason == StopReason::Frames ? "; --frames lets it run longer" : ""));
  return Status::Finding;
}

}  // namespace latchtrace::cli
