// show, export and map

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/signals.hpp"
#include "recorder/sources.hpp"
#include "replayer/export/export.hpp"
#include "replayer/listing/listing.hpp"
#include "replayer/pictures/frame_map.hpp"

namespace latchtrace::cli {

namespace {

Selection selection_of(const ShowCommand& command, const Header& header) {
  Selection selection{.latches = command.latches,
                      .blits = command.blits,
                      .everything = command.all,
                      .dma = command.dma,
                      .roms = command.roms};
  const Machine& machine = *header.machine;
  for (const std::string& name : command.registers) {
    const std::optional<Address> address = machine.find_chip_register(name);
    if (!address) {
      fail("'{}' is not a chip register of the {}, such as {}; --address takes any address", name,
           machine.family_name, machine.latches.back().name);
    }
    selection.registers.push_back(machine.chip_register(*address));
  }
  for (const std::string& range : command.addresses)
    selection.addresses.push_back(parse_range(range, header));
  return selection;
}

const ExportFormat& format_of(const ExportCommand& command) {
  const auto formats = export_formats();
  const std::string extension =
      lower_case(std::filesystem::path(command.output).extension().string());
  const auto found = command.format.empty()
                         ? std::ranges::find(formats, extension, &ExportFormat::extension)
                         : std::ranges::find(formats, command.format, &ExportFormat::name);
  return found == formats.end() ? formats.front() : *found;
}

}  // namespace

Status run_show(const ShowCommand& command) {
  const Trace trace = open_trace(command.trace);
  const Walk walk{trace, stretch_named(trace, command.from, command.to),
                  selection_of(command, trace.header())};
  TextOutput out(print);
  if (command.json) {
    write_json_listing(walk, out);
  } else {
    write_listing(walk, wants_colour() ? Colouring::Coloured : Colouring::Plain, out);
  }
  out.flush();
  return Status::Success;
}

Status run_export(const ExportCommand& command) {
  const Trace trace = open_trace(command.trace);
  Walk walk{trace, stretch_named(trace, command.from, command.to)};
  const auto write_through = [&](TextOutput::Sink sink) {
    TextOutput out(std::move(sink));
    format_of(command).write(walk, out);
    out.flush();
  };
  if (command.output.empty() || command.output == "-") {
    write_through(print);
    return Status::Success;
  }
  refuse_to_overwrite(command.output, {command.trace});
  const Interruptible until_written(signal_token());
  OutputFile file(command.output);
  ProgressBar bar("exporting");
  walk.progress = bar.progress();
  write_through([&](std::string_view text) { file.write(text); });
  file.commit();
  return Status::Success;
}

Status run_map(const MapCommand& command) {
  refuse_to_overwrite(command.output, files_read(command.trace, {.roms = command.roms}));
  if (equal_ignoring_case(std::filesystem::path(command.output).extension().string(), ".png")) {
    fail("{}: the map is an SVG picture; give it a name that ends in .svg", command.output);
  }
  const Trace trace = open_trace(command.trace);
  const Position position = parse_position(command.at, trace.header());
  const std::uint64_t frame = position.kind == Position::Kind::Frame
                                  ? position.value
                                  : place_named(trace, command.at).frame;
  write_output(command.output, frame_map(trace, frame, command.roms));
  return Status::Success;
}

}  // namespace latchtrace::cli
