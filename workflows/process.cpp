#include "workflows/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>

#include "base/text.hpp"
#include "importer/import.hpp"
#include "recorder/sources.hpp"

namespace latchtrace {

namespace fs = std::filesystem;

namespace {

// Keeps the end of what a child writes.
class OutputPipe {
 public:
  OutputPipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
    fcntl(ends_[0], F_SETFL, O_NONBLOCK);
  }
  OutputPipe(const OutputPipe&) = delete;
  OutputPipe& operator=(const OutputPipe&) = delete;
  ~OutputPipe() {
    for (int& end : ends_) close_end(end);
  }

  [[nodiscard]] int child_end() const { return ends_[1]; }
  void close_child_end() { close_end(ends_[1]); }
  [[nodiscard]] bool is_open() const { return ends_[0] >= 0; }
  [[nodiscard]] pollfd request() const { return {.fd = ends_[0], .events = POLLIN}; }

  // A pipe holds no more than one buffer.
  void drain(std::string& text) {
    constexpr std::size_t kept = 1U << 20U;
    if (!is_open()) return;
    std::array<char, 65536> buffer;
    const ssize_t count = read(ends_[0], buffer.data(), buffer.size());
    if (count == 0) close_end(ends_[0]);
    if (count > 0) text.append(buffer.data(), count);
    if (text.size() > 2 * kept) text.erase(0, text.size() - kept);
  }

 private:
  static void close_end(int& end) {
    if (end >= 0) close(end);
    end = -1;
  }

  std::array<int, 2> ends_{-1, -1};
};

std::vector<std::string> environment_of(const Process& process) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!process.environment.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : process.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

// In a session of its own, so that one signal reaches all that it starts.
pid_t spawn(const Process& process, const OutputPipe& out, const OutputPipe& err) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.child_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.child_end(), STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, process.folder.c_str());
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = process.arguments;
  std::vector<std::string> environment = environment_of(process);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front().c_str(), &actions, &attributes,
                                 pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail("cannot run {} in {}: {}", arguments.front(), process.folder.string(),
         std::strerror(error));
  }
  return child;
}

void keep_as_trace(const fs::path& written, const std::string& machine, const std::string& layout,
                   const fs::path& output, CancelToken cancel) {
  if (kind_of_source(written) == SourceKind::Trace) return fs::rename(written, output);
  OutputFile trace(output);
  import_log(written, trace,
             {.machine = machine.empty() ? nullptr : &machine_named(machine),
              .layout = layout,
              .progress = {.cancel = cancel}});
  trace.commit();
  fs::remove(written);
}

}  // namespace

std::string ProcessResult::failure() const {
  constexpr std::size_t shown_lines = 10;
  std::string_view rest = trimmed(trimmed(err).empty() ? out : err);
  std::string lines;
  for (std::size_t i = 0; i < shown_lines && !rest.empty(); ++i) {
    const std::size_t start = rest.rfind('\n') + 1;
    lines.insert(0, "\n  " + printable(trimmed(rest.substr(start))));
    rest = rest.substr(0, start == 0 ? 0 : start - 1);
  }
  if (timed_out) return "it timed out" + lines;
  return fmt::format("it exited with status {}{}", status, lines);
}

bool ProcessResult::crashed() const {
  constexpr int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  return std::ranges::count(faults, status - 128) != 0;
}

ProcessResult run_process(const Process& process) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds time_to_clean_up(2);
  process.cancel.throw_if_requested();
  OutputPipe out;
  OutputPipe err;
  const pid_t child = spawn(process, out, err);
  out.close_child_end();
  err.close_child_end();

  // A server that the child leaves behind keeps the pipes open, so their end is not waited for.
  ProcessResult result;
  std::optional<Clock::time_point> deadline;
  const Clock::time_point start = Clock::now();
  int status = 0;
  for (bool running = true; running;) {
    std::array requests{out.request(), err.request()};
    poll(requests.data(), requests.size(), out.is_open() || err.is_open() ? 50 : 1);
    running = waitpid(child, &status, WNOHANG) == 0;
    out.drain(result.out);
    err.drain(result.err);
    result.timed_out |= running && process.timeout && Clock::now() - start > *process.timeout;
    if ((process.cancel.requested() || result.timed_out) && !deadline) {
      kill(-child, SIGTERM);
      deadline = Clock::now() + time_to_clean_up;
    }
    if (deadline && (!running || Clock::now() > *deadline)) kill(-child, SIGKILL);
  }
  process.cancel.throw_if_requested();
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

std::chrono::seconds timeout_of(std::uint64_t seconds) {
  constexpr std::uint64_t longest = 1U << 30U;
  return std::chrono::seconds(std::min(seconds, longest));
}

Process shell_command(const std::string& command, const fs::path& folder, CancelToken cancel) {
  return {.arguments = {"/bin/sh", "-c", command}, .folder = folder, .cancel = cancel};
}

ProcessResult record_by_command(Process command, const std::string& machine, const fs::path& output,
                                const std::string& layout) {
  const fs::path written = fs::absolute(output).replace_extension(".out");
  fs::remove(written);
  command.environment["LATCHTRACE_OUT"] = written;
  ProcessResult result = run_process(command);
  if (result.timed_out) throw RunBroke("the recording command failed: " + result.failure());
  try {
    if (!fs::is_regular_file(written) || fs::is_empty(written)) {
      fail("the recording command wrote nothing to $LATCHTRACE_OUT; {}", result.failure());
    }
    keep_as_trace(written, machine, layout, output, command.cancel);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    if (result.crashed()) throw RunBroke("the recording command crashed: " + result.failure());
    throw NoLog(error.what(), result.status);
  }
  return result;
}

}  // namespace latchtrace
