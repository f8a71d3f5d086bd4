// Preloaded into the window of `play`, this plugs in one of SDL's virtual gamepads and works it.
// $PAD_STEPS has "PICTURE NAME VALUE" for each change, which is made as that picture is shown. A
// name is SDL's for a button, an axis or a key, or `plug`.

#include <SDL.h>
#include <dlfcn.h>

#include <sstream>
#include <string>

namespace {

void change(const std::string& name, int value) {
  static SDL_Joystick* pad = nullptr;
  static int device = 0;
  const SDL_GameControllerButton button = SDL_GameControllerGetButtonFromString(name.c_str());
  const SDL_GameControllerAxis axis = SDL_GameControllerGetAxisFromString(name.c_str());
  if (name == "plug" && value != 0) {
    device = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                       SDL_CONTROLLER_BUTTON_DPAD_RIGHT + 1, 0);
    pad = SDL_JoystickOpen(device);
  } else if (name == "plug") {
    SDL_JoystickDetachVirtual(device);
  } else if (button != SDL_CONTROLLER_BUTTON_INVALID) {
    SDL_JoystickSetVirtualButton(pad, button, static_cast<Uint8>(value));
  } else if (axis != SDL_CONTROLLER_AXIS_INVALID) {
    SDL_JoystickSetVirtualAxis(pad, axis, static_cast<Sint16>(value));
  } else {
    SDL_Event event{};
    event.type = value != 0 ? SDL_KEYDOWN : SDL_KEYUP;
    event.key.keysym.sym = SDL_GetKeyFromName(name.c_str());
    SDL_PushEvent(&event);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): it stands in for SDL's own
extern "C" void SDL_RenderPresent(SDL_Renderer* renderer) {
  static int picture = 0;
  reinterpret_cast<void (*)(SDL_Renderer*)>(dlsym(RTLD_NEXT, "SDL_RenderPresent"))(renderer);
  std::istringstream steps(SDL_getenv("PAD_STEPS"));
  std::string name;
  for (int at = 0, value = 0; steps >> at >> name >> value;) {
    if (at == picture) change(name, value);
  }
  ++picture;
}
