#include "workflows/hunt/unreached.hpp"

#include <map>
#include <unordered_set>

#include "base/text.hpp"
#include "diff/programs/image.hpp"

namespace latchtrace::hunt {

namespace {

// The lengths of those instructions, by address.
std::map<Address, unsigned> walk_from(const CodeMap& code, const Header& names, LiveRun& run) {
  const Machine& machine = *names.machine;
  const std::vector<RamRegion> ram = run.model().ram();
  std::map<Address, unsigned> unreached;
  std::unordered_set<Address> seen;
  for (std::vector<Address> waiting = code.instructions(); !waiting.empty();) {
    const Address pc = waiting.back();
    waiting.pop_back();
    const bool is_loaded = names.symbols.segment_at(pc) != nullptr;
    if (!seen.insert(pc).second || code.is_firmware(pc) ||
        (machine.is_rom_address(pc) && !is_loaded && !code.has_run(pc)))
      continue;
    InstructionBytes bytes{};
    for (Address i = 0; i < bytes.size(); ++i)
      bytes[i] =
          machine.chip_addresses.contains(pc) ? ram_byte(ram, pc + i) : run.model().peek(pc + i);
    const isa::Instruction found = isa::decode(machine.cpu.id, pc, bytes);
    if (!code.has_run(pc)) {
      // A branch that is always taken may have data after it.
      if (found.flow >= isa::Flow::Trap || (bytes[0] | bytes[1]) == 0) continue;
      unreached[pc] = found.length;
    }
    if (programs::falls_through(found.flow)) waiting.push_back(pc + found.length);
    if (const auto target = fixed_target(found)) waiting.push_back(*target);
  }
  return unreached;
}

}  // namespace

std::vector<Unreached> unreached_code(const CodeMap& code, const Header& names, LiveRun& run) {
  std::vector<Unreached> places;
  for (const auto& [pc, length] : walk_from(code, names, run)) {
    const Symbol* symbol = names.symbols.symbol_at(pc);
    const std::string name = symbol != nullptr ? printable(symbol->name) : "";
    if (places.empty() || places.back().symbol != name ||
        (name.empty() && places.back().address + places.back().bytes < pc)) {
      places.push_back({.side = Side::A, .symbol = name, .address = pc});
    }
    places.back().bytes += length;
  }
  std::ranges::stable_sort(places, std::greater(), &Unreached::bytes);
  return places;
}

}  // namespace latchtrace::hunt
