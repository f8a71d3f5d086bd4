#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/info.hpp"
#include "cli/outputs.hpp"
#include "cli/signals.hpp"
#include "cli/wording.hpp"
#include "cli/workflow_commands.hpp"
#include "importer/import.hpp"
#include "recorder/sources.hpp"

namespace latchtrace::cli {

namespace {

void import_to_file(const ImportCommand& command) {
  const Interruptible until_saved(signal_token());
  ProgressBar bar("importing");
  OutputFile file(command.output);
  import_log(command.log, file,
             {.format = command.format,
              .machine = command.machine.empty() ? nullptr : &machine_named(command.machine),
              .layout = layout_of(command.reading),
              .progress = bar.progress()});
  signal_token().throw_if_requested();
  file.commit();
}

}  // namespace

Status run_import(const ImportCommand& command) {
  refuse_to_overwrite(command.output, {command.log});
  const bool is_stream = goes_to_stream(command.output, command.json);
  import_to_file(command);
  if (is_stream) return Status::Success;

  const Trace trace(command.output);
  if (command.json) {
    print_json(info_json(trace));
  } else {
    print(fmt::format("{}: {} on the {}, {}; from a {}\n", printable(command.output),
                      counted(trace.summary().instructions, "instruction"), trace.machine().name,
                      counted(trace.summary().file_size, "byte"),
                      printable(trace.header().producer)));
  }
  return Status::Success;
}

}  // namespace latchtrace::cli
