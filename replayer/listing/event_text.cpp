#include "replayer/listing/event_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "recorder/input_script.hpp"
#include "replayer/names.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

struct EventWording {
  const Header& header;
  const Frame& frame;
  const Machine& machine = *header.machine;

  [[nodiscard]] std::string word(std::uint32_t value) const {
    return fmt::format("${:0{}x}", value, 2 * machine.chip_register_size);
  }

  [[nodiscard]] std::string meeting(const LatchSet& set) const {
    return fmt::format("{} at line {}, x {}", object_names(machine, set.objects), set.line,
                       static_cast<std::int32_t>(set.x));
  }

  std::string operator()(const CopperWrite& write) const {
    return fmt::format("copper {} = {}, from {}", machine.chip_register_name(write.address),
                       word(write.value), place_name(header, write.source));
  }

  std::string operator()(const LatchSet& set) const {
    const bool is_latch = machine.latch_at(set.address) != nullptr;
    return fmt::format("{} {} {} by {}", machine.chip_register_name(set.address),
                       is_latch ? "set" : "leaves out a hit,", word(set.bits), meeting(set));
  }

  std::string operator()(const InterruptRequest& request) const {
    return "interrupt requests: " + interrupt_names(machine, request.sources);
  }

  std::string operator()(const Blit& blit) const {
    std::string text =
        draws_line(blit) ? fmt::format("blit of a line of {} pixels", rows_down(blit))
                         : fmt::format("blit of {}x{} words", words_across(blit), rows_down(blit));
    text += fmt::format(" ends after {} cycles: BLTCON ${:08x}", blit.duration, blit.control);
    const Address pointers[] = {blit.a, blit.b, blit.c, blit.d};
    for (std::size_t i = 0; i < std::size(pointers); ++i) {
      if (!blit_bounds(blit, static_cast<BlitChannel>(i))) continue;
      text += fmt::format(", {} {}", "ABCD"[i], place_name(header, pointers[i]));
    }
    return text + fmt::format(", BZERO {}", blit.zero != 0 ? 1 : 0);
  }

  std::string operator()(const Displayed& shown) const {
    constexpr std::string_view layers[] = {"sprite",     "bitplane", "screen",        "colours",
                                           "characters", "bitmap",   "sprite pointer"};
    const std::size_t layer = static_cast<std::size_t>(shown.layer) % std::size(layers);
    return fmt::format("displayed {}{}: {} rows of {} bytes from {}, {} apart", layers[layer],
                       shown.layer <= Layer::Bitplane || shown.layer > Layer::Bitmap
                           ? fmt::format(" {}", shown.number)
                           : "",
                       shown.rows, shown.width, place_name(header, shown.address), shown.stride);
  }

  std::string operator()(const Transfer& transfer) const {
    return fmt::format("loaded {} bytes at {}", transfer.size,
                       place_name(header, transfer.address));
  }

  std::string operator()(const InputEvent& input) const {
    return "input " + describe(input, machine.family);
  }

  std::string operator()(const LatchEvent& event) const {
    const std::string text =
        fmt::format("{:<7} {:<7} {}  ", event.latch->name, name_of(event.kind), word(event.bits));
    if (event.collision) return text + "by " + meeting(*event.collision);
    if (!event.step) return text + "by a blit";
    const Step& step = frame.steps[*event.step];
    const InstructionBytes bytes = instruction_bytes(step, frame.accesses_of(step));
    return text + fmt::format("at {}: {}", place_name(header, step.pc),
                              describe_instruction(header, step.pc, bytes).text);
  }

  std::string operator()(const DmaAccess& access) const {
    return fmt::format("{} {} {} = {}", access.channel, access.is_write ? "write" : "read",
                       place_name(header, access.address), word(access.value));
  }
};

}  // namespace

std::string_view name_of(AccessKind kind) {
  constexpr std::string_view names[] = {"fetch", "read", "dummy read", "write", "dummy write"};
  return names[static_cast<std::size_t>(kind) % std::size(names)];
}

std::string target_name(const Header& header, Access access) {
  if (access.is_chip()) return header.machine->chip_register_name(access.address());
  return printable(header.symbols.describe(access.address()));
}

std::string describe(const Header& header, const Frame& frame, const ChipEvent& event) {
  return std::visit(EventWording{header, frame}, event.what);
}

}  // namespace latchtrace
