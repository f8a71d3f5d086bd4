#pragma once

// The options of play and hunt, as typed.

#include "cli/commands.hpp"
#include "cli/workflow_commands.hpp"

namespace latchtrace::cli {

struct PlayCommand {
  std::string program;
  std::string output;
  std::string at;
  RecordOptions recording;
  bool json = false;
};
Status run_play(const PlayCommand& command);

struct HuntCommand : TwoRuns {
  std::string output;
  std::string reach;
  std::string corpus;
  std::vector<std::string> off;
  SearchOptions search;
  bool blind = false;
  bool json = false;
};
Status run_hunt(const HuntCommand& command);

}  // namespace latchtrace::cli
