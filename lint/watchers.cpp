#include "lint/watchers.hpp"

#include "analysis/runtime.hpp"
#include "diff/explain/wording.hpp"

namespace latchtrace {

bool LintContext::is_firmware(Address pc) {
  if (!machine().is_rom_address(pc)) return false;
  const auto [known, is_new] = firmware_.try_emplace(pc);
  if (is_new) known->second = is_in_rom(trace, pc);
  return known->second;
}

Moment LintContext::start_of_handler(const Frame& frame, std::size_t step) {
  constexpr std::size_t longest_dispatch = 48;  // steps, of the KERNAL or of exec
  const std::size_t end = std::min(step + longest_dispatch, frame.steps.size());
  std::size_t own = step + 1;
  const auto is_instruction = [&] {
    return own < end && frame.steps[own].kind == StepKind::Instruction;
  };
  while (is_instruction() && is_firmware(frame.steps[own].pc)) ++own;
  if (!is_instruction()) own = std::min(step + 1, end - 1);
  return {frame.number, own, frame.steps[own].pc};
}

std::string LintContext::register_name(Address address) const {
  return register_text(machine(), address);
}

}  // namespace latchtrace
