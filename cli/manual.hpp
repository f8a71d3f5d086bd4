#pragma once

// The man page and shell completion, made from the declarations of the commands.

#include <string>
#include <vector>

namespace latchtrace::cli {

struct OptionDoc {
  std::vector<std::string> names;  // "-o", "--output"; for a positional, its own
  std::string value;               // "FILE", "exact|aligned", or empty for a flag
  std::string help;
  bool is_positional = false;
  bool is_required = false;
  bool is_listed = true;  // in help
};

struct CommandDoc {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<OptionDoc> options;
  std::vector<CommandDoc> commands;
};

std::string man_page(const CommandDoc& tool);
// zsh reads it too, after `autoload bashcompinit; bashcompinit`.
std::string bash_completion(const CommandDoc& tool);
std::string fish_completion(const CommandDoc& tool);

}  // namespace latchtrace::cli
