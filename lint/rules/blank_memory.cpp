#include "lint/rules/blank_memory.hpp"

#include "base/text.hpp"

namespace latchtrace {

namespace {

// The KERNAL clears the first kilobyte and the screen, and BASIC the start of its program. It does
// not touch the sprite pointers. A cartridge starts before all that, and banks its ROM in at will.
std::vector<AddressRange> blank_in_c64(const Header& header) {
  if (is_cartridge(header)) return {{0x0002, 0x7fff}, {0xc000, 0xdfff}};
  return {{0x07e8, 0x07ff}, {0x0803, 0xffff}};
}

// A real ROM has used much of the memory before the entry, and left zeros that mean something.
// The built-in system keeps to the bottom of chip RAM, if there is other RAM for its structures.
std::vector<AddressRange> blank_in_amiga(const Header& header, const KeyframeMemory& memory,
                                         Registers registers) {
  constexpr Address system_chip_ram = 0x8000;
  constexpr Address most_chip_ram = 0x200000;
  constexpr Address least_stack = 4000;
  if (std::ranges::any_of(header.firmware, &Firmware::chosen_by_user)) return {};
  const Address stack = registers[m68000_register::Sp];
  const auto chip_ram = static_cast<Address>(memory.view(0, most_chip_ram).size());
  if (stack < least_stack || stack > m68000_layout.address_mask) return {};
  std::vector<AddressRange> blank{{stack - least_stack, stack - 1}};
  if (stack > chip_ram && chip_ram > system_chip_ram)
    blank.push_back({system_chip_ram, chip_ram - 1});
  return blank;
}

}  // namespace

bool is_cartridge(const Header& header) {
  return as_text(header.program).starts_with("C64 CARTRIDGE");
}

std::vector<AddressRange> blank_at_entry(const Header& header, const KeyframeMemory& memory,
                                         Registers registers) {
  switch (header.machine->family) {
    case Family::C64:
      return blank_in_c64(header);
    case Family::A500:
      return blank_in_amiga(header, memory, registers);
  }
  std::abort();
}

std::optional<LibraryCall> library_call_at(const Frame& frame, std::size_t step,
                                           Address exec_base) {
  constexpr std::int16_t alloc_mem = -198;
  constexpr std::int16_t alloc_vec = -684;
  constexpr std::uint32_t memf_clear = 0x10000;
  constexpr Address largest_structure = 260;  // a FileInfoBlock
  constexpr Address call_length = 4;
  using namespace m68000_register;

  const Step& at = frame.steps[step];
  if (!may_call_library(at) || at.kind != StepKind::Instruction) return std::nullopt;
  const Registers registers = frame.before(step);
  const auto function = static_cast<std::int16_t>(at.code);
  LibraryCall call{.return_address = at.pc + call_length};
  if (registers[A0 + 6] == exec_base && (function == alloc_mem || function == alloc_vec)) {
    if ((registers[D0 + 1] & memf_clear) == 0) call.blank_size = registers[D0];
  } else {
    for (const std::size_t number : {D0 + 2, A0 + 1}) {
      const Address structure = registers[number] & m68000_layout.address_mask;
      call.fills.push_back({structure, structure + largest_structure - 1});
    }
  }
  return call;
}

}  // namespace latchtrace
