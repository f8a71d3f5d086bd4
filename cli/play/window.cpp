#include "cli/play/window.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

namespace latchtrace::cli {

PlayWindow::PlayWindow() {
  std::string path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(player::executable_name);
  if (!std::filesystem::exists(path))
    fail("{}: the window's program is missing; it is built where SDL2 is installed", path);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot talk to {}: {}", path, std::generic_category().message(errno));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  std::string protocol = player::protocol_argument;
  const std::array<char*, 3> arguments{path.data(), protocol.data(), nullptr};
  const int error =
      posix_spawn(&child_, path.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  fail("{}: cannot run it: {}", path, std::generic_category().message(error));
}

PlayWindow::~PlayWindow() {
  close(socket_);
  waitpid(child_, nullptr, 0);
}

bool PlayWindow::wait_until_ready() const {
  player::Event ready;
  return player::receive_all(socket_, std::span(&ready, 1));
}

std::optional<std::vector<player::Event>> PlayWindow::show(const Picture& picture,
                                                           std::string_view title,
                                                           bool takes_mouse) const {
  using Kind = player::Event::Kind;
  player::Screen screen{picture.width, picture.height, picture.pixels_per_x, takes_mouse ? 1U : 0U};
  title.copy(screen.title.data(), screen.title.size() - 1);
  if (!player::send_all(socket_, std::span(&screen, 1)) ||
      !player::send_all(socket_, std::span(picture.pixels)))
    return std::nullopt;
  std::vector<player::Event> events;
  for (player::Event event; player::receive_all(socket_, std::span(&event, 1));) {
    events.push_back(event);
    if (event.kind == Kind::Done || event.kind == Kind::Closed) return events;
  }
  return std::nullopt;
}

}  // namespace latchtrace::cli
