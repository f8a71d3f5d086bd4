#include "cli/manual.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "schemas/header.hpp"

namespace latchtrace::cli {

namespace {

using CommandVisitor = std::function<void(const std::string& path, const CommandDoc& command)>;

// `path` is "latchtrace golden check".
void for_each_command(const CommandDoc& command, const std::string& path,
                      const CommandVisitor& visit) {
  visit(path, command);
  for (const CommandDoc& inner : command.commands) {
    for_each_command(inner, path + ' ' + inner.name, visit);
  }
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

// Empty unless the value is one of a list.
std::string choices_of(const OptionDoc& option) {
  std::string choices = option.value.find('|') == std::string::npos ? "" : option.value;
  std::ranges::replace(choices, '|', ' ');
  return choices;
}

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '.' && (escaped.empty() || escaped.back() == '\n')) escaped += "\\&";
    constexpr std::string_view special = "\\-'`";
    constexpr std::string_view spelled[] = {"\\e", "\\-", "\\(aq", "\\(ga"};
    const std::size_t index = special.find(character);
    escaped += index < special.size() ? spelled[index] : std::string_view(&character, 1);
  }
  return escaped;
}

std::string man_section(const std::string& path, const CommandDoc& command) {
  std::string usage = path;
  std::string options;
  for (const OptionDoc& option : command.options) {
    if (!option.is_listed) continue;
    const std::string names = joined(option.names, ", ");
    if (option.is_positional) usage += option.is_required ? ' ' + names : " [" + names + ']';
    options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(names), roff(option.value),
                           roff(option.help));
  }
  const std::string footer =
      command.footer.empty() ? "" : ".PP\n.nf\n" + roff(command.footer) + "\n.fi\n";
  return fmt::format(".SS {}\n{}\n{}{}", roff(usage), roff(command.summary), options, footer);
}

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) {
    if (character == '\'' || character == '\\') quoted += '\\';
    quoted += character == '\n' ? ' ' : character;
  }
  return quoted + '\'';
}

}  // namespace

std::string man_page(const CommandDoc& tool) {
  std::string page = fmt::format(
      ".TH LATCHTRACE 1 \"\" \"{}\"\n.SH NAME\nlatchtrace \\- {}\n"
      ".SH SYNOPSIS\n\\fBlatchtrace\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR...]\n"
      ".SH DESCRIPTION\n.nf\n{}\n.fi\n.SH COMMANDS\n",
      this_producer(), roff(tool.summary), roff(tool.footer));
  for_each_command(tool, tool.name, [&](const std::string& path, const CommandDoc& command) {
    if (&command != &tool) page += man_section(path, command);
  });
  return page;
}

std::string bash_completion(const CommandDoc& tool) {
  std::vector<std::string> paths;
  std::string values;
  std::string words;
  for_each_command(tool, tool.name, [&](const std::string& path, const CommandDoc& command) {
    if (&command != &tool) paths.push_back('"' + path + '"');
    std::vector<std::string> names{"--help"};
    std::vector<std::string> plain;
    for (const CommandDoc& inner : command.commands) plain.push_back(inner.name);
    for (const OptionDoc& option : command.options) {
      const std::string choices = choices_of(option);
      if (option.is_positional && !choices.empty()) plain.push_back(choices);
      if (option.is_positional) continue;
      names.insert(names.end(), option.names.begin(), option.names.end());
      if (choices.empty()) continue;
      values += fmt::format("    \"{} {}\") words=\"{}\" ;;\n", path, option.names.back(), choices);
    }
    words += fmt::format("    \"{}\") options=\"{}\" words=\"{}\" ;;\n", path, joined(names, " "),
                         joined(plain, " "));
  });
  return fmt::format(R"sh(# shellcheck shell=bash
_latchtrace() {{
  local path=latchtrace current=${{COMP_WORDS[COMP_CWORD]}} word options words
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in
      {}) path+=" $word" ;;
    esac
  done
  case $path in
{}  esac
  case "$path ${{COMP_WORDS[COMP_CWORD-1]}}" in
{}  esac
  if [[ $current == -* ]]; then words=$options; fi
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _latchtrace latchtrace
)sh",
                     joined(paths, " | "), words, values);
}

std::string fish_completion(const CommandDoc& tool) {
  std::string script;
  for_each_command(tool, tool.name, [&](const std::string& /*path*/, const CommandDoc& command) {
    const std::string start =
        &command == &tool
            ? "complete -c latchtrace -n __fish_use_subcommand"
            : fmt::format("complete -c latchtrace -n '__fish_seen_subcommand_from {}'",
                          command.name);
    for (const CommandDoc& inner : command.commands) {
      script += fmt::format("{} -f -a {} -d {}\n", start, inner.name, fish_quoted(inner.summary));
    }
    for (const OptionDoc& option : command.options) {
      if (option.is_positional) continue;
      const std::string choices = choices_of(option);
      const std::string value = option.value.empty() ? ""
                                : choices.empty()    ? " -r"
                                                     : " -x -a " + fish_quoted(choices);
      script += fmt::format("{} -l {}{} -d {}\n", start, option.names.back().substr(2), value,
                            fish_quoted(option.help));
    }
  });
  return script;
}

}  // namespace latchtrace::cli
