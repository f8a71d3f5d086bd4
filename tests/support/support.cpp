#include "tests/support/support.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"

namespace latchtrace::test {

namespace fs = std::filesystem;

fs::path source_path(std::string_view relative) { return fs::path(SOURCE_FOLDER) / relative; }

fs::path shared_path(std::string_view relative) {
  return fs::path(SOURCE_FOLDER).parent_path() / "shared" / relative;
}

fs::path tool_path() { return TOOL_PATH; }

std::string read_text(const fs::path& path) {
  const Bytes bytes = read_file(path, 1U << 30U);
  return {bytes.begin(), bytes.end()};
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, ByteView(reinterpret_cast<const std::uint8_t*>(content.data()), content.size()));
}

void write_file(const fs::path& path, ByteView content) {
  OutputFile file(path);
  file.write(content);
  file.commit();
}

Outcome run(const std::vector<std::string>& command, const fs::path& folder) {
  const ScratchFolder captured;
  const fs::path out = captured.path() / "out";
  const fs::path err = captured.path() / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());

  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    arguments[i] = const_cast<char*>(command[i].c_str());
  }
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot run {}: {}", command[0], std::generic_category().message(error));

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_text(out),
          read_text(err)};
}

Outcome run_tool(std::vector<std::string> arguments, const fs::path& folder) {
  arguments.insert(arguments.begin(), tool_path());
  return run(arguments, folder);
}

namespace {

void assemble(const std::vector<std::string>& command, const fs::path& folder) {
  const Outcome outcome = run(command, folder);
  if (outcome.status != 0) fail("{}{}", outcome.out, outcome.err);
}

}  // namespace

fs::path assemble_c64(const fs::path& folder, const std::string& name, std::string_view source) {
  write_file(folder / (name + ".a"), source);
  assemble({"acme", "--cpu", "6510", "-f", "cbm", "--vicelabels", name + ".lbl", "-o",
            name + ".prg", name + ".a"},
           folder);
  return folder / (name + ".prg");
}

fs::path assemble_a500(const fs::path& folder, const std::string& name, std::string_view source) {
  write_file(folder / (name + ".s"), source);
  assemble({source_path("scripts/assemble_amiga.py"), name + ".s", "-o", name + ".exe"}, folder);
  return folder / (name + ".exe");
}

}  // namespace latchtrace::test
