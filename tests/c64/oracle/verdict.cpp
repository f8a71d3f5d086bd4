#include "tests/c64/oracle/verdict.hpp"

#include "models/c64/c64.hpp"

namespace latchtrace::test {

std::optional<std::uint8_t> run_to_verdict(Model& model, Cycle cycles) {
  constexpr Address verdict_register = 0xd7ff;
  auto& machine = dynamic_cast<c64::C64&>(model);
  const RunLimits limits{.cycle = machine.now() + cycles};
  Frame frame;
  while (true) {
    machine.log().watch_writes_to(verdict_register);
    const Halt halt = machine.run(limits);
    if (halt == Halt::FrameEnd) {
      machine.take_frame(frame);
    } else if (halt != Halt::WatchedWrite) {
      return std::nullopt;
    } else if (machine.bank_at(verdict_register) == c64::Bank::Io) {
      return machine.log().watched_value();
    }
  }
}

}  // namespace latchtrace::test
