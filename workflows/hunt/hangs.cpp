#include "workflows/hunt/hangs.hpp"

#include "diff/programs/usage.hpp"

namespace latchtrace::hunt {

namespace {

// Longer than a story or an ending keeps a player waiting.
constexpr std::uint32_t frames_to_hang = 3000;
constexpr std::uint32_t frames_a_control = 4;

bool looked_at_input(const Search& search, const Frame& frame) {
  constexpr Address system_variables_end = 0x300;
  for (const Step& step : frame.steps) {
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() == AccessKind::Read &&
          (access.is_chip() || access.address() < system_variables_end) &&
          programs::takes_input(search.build.machine(), access,
                                [&] { return search.code.is_firmware(step.pc); }))
        return true;
    }
  }
  return false;
}

// A drive that runs its own CPU takes minutes, in which the C64 polls the serial bus.
bool is_loading(const Machine& machine, const Frame& frame) {
  const auto polls_drive = [&](Access access) {
    return access.is_chip() && !access.is_write() &&
           machine.signal_at(access.address()) == Signal::Job;
  };
  return !frame.transfers.empty() ||
         (!machine.has_blitter && std::ranges::any_of(frame.accesses, polls_drive));
}

bool stays_deaf(const Search& search, LiveRun& run, const Move& move, Footprint& footprint) {
  bool is_deaf = true;
  const Halt halt = play_moves(run, {&move, 1}, [&](Halt) {
    const Frame& frame = run.last_frame();
    footprint.add(frame, search.code);
    return is_deaf = !looked_at_input(search, frame) && !is_loading(search.build.machine(), frame);
  });
  return is_deaf && halt == Halt::FrameEnd;
}

}  // namespace

bool ignores_input(const Search& search, LiveRun& run, std::uint32_t frames) {
  Footprint footprint;
  return stays_deaf(search, run, {.frames = frames}, footprint);
}

std::optional<std::uint64_t> frame_of_hang(const Search& search, const Moves& moves, LiveRun& run) {
  run.restore(search.build.start());
  std::optional<std::uint64_t> last_look;
  const Halt halt = play_moves(run, moves, [&](Halt) {
    if (looked_at_input(search, run.last_frame())) last_look = run.last_frame().number;
    return true;
  });
  Footprint footprint;
  if (halt != Halt::FrameEnd || !last_look ||
      !stays_deaf(search, run, {.frames = frames_to_hang}, footprint))
    return std::nullopt;
  // The system may wake it with a key, with no read of its own.
  const std::uint64_t asleep = footprint.digest();
  for (const Control& control : search.repertoire.controls()) {
    for (const Controls& held : {control.held, Controls{}}) {
      if (!stays_deaf(search, run, {held, frames_a_control}, footprint)) return std::nullopt;
    }
  }
  return footprint.digest() == asleep ? last_look : std::nullopt;
}

}  // namespace latchtrace::hunt
