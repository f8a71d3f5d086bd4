// The window of `latchtrace play`: it shows pictures, and reports keys, the mouse and gamepads.

#include <SDL.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cli/player/protocol.hpp"

namespace latchtrace::player {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T>
T* opened(T* made) {
  if (made == nullptr)
    throw std::runtime_error(std::string("cannot open a window: ") + SDL_GetError());
  return made;
}

// With no display SDL falls back on drivers that show nothing, unless one of them was asked for.
void start_sdl() {
  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
  const bool started = SDL_Init(SDL_INIT_VIDEO) == 0;
  const std::string driver = started ? SDL_GetCurrentVideoDriver() : "";
  if (!started ||
      ((driver == "offscreen" || driver == "dummy") && SDL_getenv("SDL_VIDEODRIVER") == nullptr)) {
    throw std::runtime_error(
        "play needs a display, and none can be opened; set DISPLAY or WAYLAND_DISPLAY, or let "
        "`latchtrace hunt` find the input");
  }
  SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);  // one can play without
}

class Window {
 public:
  // Every picture has the size of the first.
  explicit Window(const Screen& first) {
    const int height = static_cast<int>(first.height * first.pixels_per_x);
    const int width = static_cast<int>(first.width);
    const int zoom = first.pixels_per_x == 1 ? 2 : 1;
    window_.reset(
        opened(SDL_CreateWindow(first.title.data(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                zoom * width, zoom * height, SDL_WINDOW_RESIZABLE)));
    renderer_.reset(opened(SDL_CreateRenderer(window_.get(), -1, 0)));
    SDL_RenderSetLogicalSize(renderer_.get(), width, height);
    texture_.reset(opened(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_XRGB8888,
                                            SDL_TEXTUREACCESS_STREAMING, width,
                                            static_cast<int>(first.height))));
  }

  void show(const Screen& screen, std::span<const std::uint32_t> pixels) {
    takes_mouse_ = screen.takes_mouse != 0;
    if (!takes_mouse_) SDL_SetRelativeMouseMode(SDL_FALSE);
    SDL_SetWindowTitle(window_.get(), screen.title.data());
    SDL_UpdateTexture(texture_.get(), nullptr, pixels.data(),
                      static_cast<int>(screen.width * sizeof(std::uint32_t)));
    SDL_RenderClear(renderer_.get());
    SDL_RenderCopy(renderer_.get(), texture_.get(), nullptr, nullptr);
    SDL_RenderPresent(renderer_.get());
  }

  std::vector<Event> take_events() {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) translate(event);
    events_.push_back({is_closed_ ? Event::Kind::Closed : Event::Kind::Done});
    return std::exchange(events_, {});
  }

 private:
  void add(bool is_down, const std::string& name) {
    Event& event = events_.emplace_back(Event{is_down ? Event::Kind::Down : Event::Kind::Up});
    name.copy(event.name.data(), event.name.size() - 1);
  }

  void translate(const SDL_Event& event) {
    const bool has_mouse = SDL_GetRelativeMouseMode() == SDL_TRUE;
    switch (event.type) {
      case SDL_QUIT:
        is_closed_ = true;
        break;
      case SDL_KEYDOWN:
      case SDL_KEYUP:
        if (event.key.repeat == 0)
          add(event.type == SDL_KEYDOWN, SDL_GetKeyName(event.key.keysym.sym));
        break;
      case SDL_MOUSEBUTTONDOWN:
      case SDL_MOUSEBUTTONUP:
        if (takes_mouse_) SDL_SetRelativeMouseMode(SDL_TRUE);
        add(event.type == SDL_MOUSEBUTTONDOWN, "Mouse " + std::to_string(event.button.button));
        break;
      case SDL_MOUSEMOTION:
        if (has_mouse)
          events_.push_back({Event::Kind::Motion, event.motion.xrel, event.motion.yrel});
        break;
      case SDL_CONTROLLERDEVICEADDED:
        SDL_GameControllerOpen(event.cdevice.which);
        break;
      case SDL_CONTROLLERBUTTONDOWN:
      case SDL_CONTROLLERBUTTONUP:
        if (const char* name = SDL_GameControllerGetStringForButton(
                static_cast<SDL_GameControllerButton>(event.cbutton.button)))
          add(event.type == SDL_CONTROLLERBUTTONDOWN, std::string("Pad ") + name);
        break;
      case SDL_CONTROLLERAXISMOTION:
        if (event.caxis.axis == SDL_CONTROLLER_AXIS_LEFTX) tilt("left", "right", event.caxis.value);
        if (event.caxis.axis == SDL_CONTROLLER_AXIS_LEFTY) tilt("up", "down", event.caxis.value);
        break;
      default:
        break;
    }
  }

  // An analogue stick closes a switch when it is half way over.
  void tilt(const std::string& less, const std::string& more, int value) {
    constexpr int half_way = SDL_JOYSTICK_AXIS_MAX / 2;
    for (const auto& [name, is_closed] :
         {std::pair(less, value < -half_way), {more, value > half_way}}) {
      if (std::exchange(tilted_[name], is_closed) != is_closed) add(is_closed, "Stick " + name);
    }
  }

  Owned<SDL_Window> window_{nullptr, SDL_DestroyWindow};
  Owned<SDL_Renderer> renderer_{nullptr, SDL_DestroyRenderer};
  Owned<SDL_Texture> texture_{nullptr, SDL_DestroyTexture};
  std::vector<Event> events_;
  std::map<std::string, bool> tilted_;
  bool takes_mouse_ = false;
  bool is_closed_ = false;
};

void serve(int socket) {
  start_sdl();
  const Event ready;
  send_all(socket, std::span(&ready, 1));
  std::unique_ptr<Window> window;
  std::vector<std::uint32_t> pixels;
  for (Screen screen; receive_all(socket, std::span(&screen, 1));) {
    pixels.resize(std::size_t{screen.width} * screen.height);
    if (!receive_all(socket, std::span(pixels))) return;
    if (!window) window = std::make_unique<Window>(screen);
    window->show(screen, pixels);
    const std::vector<Event> events = window->take_events();
    send_all(socket, std::span(events));
  }
}

}  // namespace
}  // namespace latchtrace::player

int main(int argc, char** argv) {
  using namespace latchtrace::player;
  constexpr int error_status = 2;
  if (argc != 2 || std::string_view(argv[1]) != protocol_argument) {
    std::fputs("latchtrace-play: only `latchtrace play` of the same release starts this\n", stderr);
    return error_status;
  }
  std::signal(SIGINT, SIG_IGN);  // the tool hears Ctrl-C too, and then closes the socket
  int status = 0;
  try {
    serve(STDIN_FILENO);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "latchtrace: %s\n", error.what());
    status = error_status;
  }
  SDL_Quit();
  return status;
}
