#pragma once

// Code that the programmer did not write: a compiler's runtime and library, and the ROMs.

#include <optional>
#include <span>
#include <string>

#include "analysis/point.hpp"
#include "isa/instruction.hpp"

namespace latchtrace {

// Knows the runtimes of cc65, gcc and vbcc by their names, and by having no source lines where C
// has some. A program in assembler, or one without symbols, has no runtime. The header must
// outlive it.
class Runtime {
 public:
  explicit Runtime(const Header& header);

  [[nodiscard]] bool holds(Address pc) const;
  // Whether `store`, which went to `address`, is to cc65's own stack or to the part of the zero
  // page that it uses as registers.
  [[nodiscard]] bool is_workspace(const isa::Instruction& store, Address address) const;

 private:
  [[nodiscard]] bool routine_has_lines(Address pc) const;

  const SymbolTable& symbols_;
  bool is_c_ = false;
  bool has_c_lines_ = false;
  bool is_cc65_ = false;
  std::optional<AddressRange> cc65_library_;
  Address cc65_stack_pointer_ = 2;  // where its linker files for the C64 put it
};

// Whether firmware can lie at `pc`, and the program neither was loaded nor ever wrote there.
bool is_in_rom(const Trace& trace, Address pc);

// Gives each point inside a runtime or a ROM the symbol and source of the call in the program's own
// code, and fills in its `within` and `stack`. One that the program did not call, such as a ROM's
// interrupt handler, keeps its own. Decodes only the chunks that hold such points, once.
void show_at_callers(const Trace& trace, std::span<Point* const> points);

// "inside pushax, called from draw+12 (game.c:40) < main+3 (game.c:71)", or empty.
std::string calls_text(const Point& point);

}  // namespace latchtrace
