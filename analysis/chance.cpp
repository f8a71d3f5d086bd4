#include "analysis/chance.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/operands.hpp"

namespace latchtrace {

namespace {

// 25 MB in all. A program that takes more is lent its first ones.
constexpr std::size_t most_values = 1U << 21U;

enum class Use : std::uint8_t { Number, Compared, Schedules };

// A reading that goes back to the chip, or into a branch just ahead, keeps the program in step
// with the beam. Another run's would throw it out of step.
Use use_of(const Machine& machine, const Frame& frame, std::size_t index, Address read) {
  constexpr std::size_t reach = 8;    // instructions
  constexpr Address just_ahead = 16;  // bytes
  bool only_compared = true;
  bool branched = false;
  for (std::size_t at = index; at < std::min(index + reach, frame.steps.size()); ++at) {
    const Step& step = frame.steps[at];
    if (step.kind != StepKind::Instruction) break;
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write) continue;
      if (access.is_chip() ? access.address() == read : access.address() - step.pc < just_ahead)
        return Use::Schedules;
    }
    const isa::Instruction instruction = instruction_at(machine.cpu.id, frame, at);
    branched = branched || instruction.flow == isa::Flow::Branch;
    const bool keeps = instruction.flow != isa::Flow::Next ||
                       instruction.destination.kind == isa::Operand::Kind::Memory;
    if (!branched && keeps && instruction.action != isa::Action::Compare &&
        instruction.action != isa::Action::TestBit)
      only_compared = false;
  }
  return only_compared && branched ? Use::Compared : Use::Number;
}

// The count of timer interrupts that a program seeds its generator from.
AddressRange firmware_clock(const Header& header) {
  switch (header.machine->family) {
    case Family::C64:
      return header.firmware.empty() ? AddressRange{1, 0} : AddressRange{0xa0, 0xa2};
    case Family::A500:
      return {1, 0};
  }
  std::abort();
}

}  // namespace

class ReadCollector {
 public:
  explicit ReadCollector(const Machine& machine) : machine_(machine) {}

  void note(const Frame& frame, std::size_t index, Access access, const PollSites& polls) {
    const ChipRange facts = machine_.facts_of(access.address());
    if (access.kind() == AccessKind::Write && facts.use == ChipUse::Timer) {
      timers_[machine_.chip_register(access.address())] = access.value() & facts.working_bits;
    }
    const bool is_timer = facts.signal == Signal::Timer && facts.use == ChipUse::Timer;
    const Address pc = frame.steps[index].pc;
    if (access.kind() != AccessKind::Read || polls.contains(pc) ||
        !(is_timer || facts.signal == Signal::Beam || facts.signal == Signal::Noise)) {
      return;
    }
    const auto [entry, is_new] = index_.try_emplace(std::uint64_t{pc} << 32U | access.address());
    if (is_new) {
      const Use use = use_of(machine_, frame, index, access.address());
      if (use == Use::Schedules) return;
      entry->second = reads_.size();
      reads_.push_back({.first = {frame.number, index, pc},
                        .address = access.address(),
                        .only_compared = use == Use::Compared && facts.signal == Signal::Beam});
      if (is_timer) reads_.back().set_up = set_up_of(facts.registers.first);
    }
    add_value(entry->second, access, {frame.number, index});
  }

  void note_clock(const Frame& frame, std::size_t index, Access access) {
    const Address pc = frame.steps[index].pc;
    const auto [entry, is_new] =
        index_.try_emplace(std::uint64_t{pc} << 32U | access.address(), reads_.size());
    if (is_new)
      reads_.push_back(
          {.first = {frame.number, index, pc}, .address = access.address(), .in_memory = true});
    add_value(entry->second, access, {frame.number, index});
  }

  std::vector<ChanceRead> take(const PollSites& polls) {
    std::erase_if(reads_, [&](const ChanceRead& read) { return polls.contains(read.first.pc()); });
    return std::move(reads_);
  }

 private:
  void add_value(std::optional<std::size_t> read, Access access, Moment at) {
    if (!read || ++count_ > most_values) return;
    reads_[*read].values.push_back(access.value());
    reads_[*read].times.push_back(at);
  }

  // A CIA has sixteen registers, and its timers begin at the fifth.
  [[nodiscard]] std::map<Address, std::uint16_t> set_up_of(Address first_timer) const {
    std::map<Address, std::uint16_t> written;
    const Address stride = machine_.chip_register_size == 1 ? 1 : 0x100;
    for (const auto& [address, value] : timers_) {
      if (address - first_timer < 12 * stride) written[address] = value;
    }
    return written;
  }

  const Machine& machine_;
  std::unordered_map<std::uint64_t, std::optional<std::size_t>> index_;
  std::vector<ChanceRead> reads_;
  std::map<Address, std::uint16_t> timers_;
  std::size_t count_ = 0;
};

// Finds the counters that the main program's waits carry from turn to turn, and where those end.
class StirFinder {
 public:
  explicit StirFinder(const CpuLayout& cpu) : cpu_(cpu) {}

  void follow(const WaitFollower& waits, const Frame& frame, std::size_t index) {
    const Step& step = frame.steps[index];
    if (const IdleLoop* idle = waits.idle_loop(); waits.begins_repeated_turn()) {
      const bool goes_on = loop_ != nullptr && idle->turns > 1;
      loop_ = &loops_[idle->head];
      if (goes_on && studying_) commit_turn(frame.before(index));
      studying_ = idle->turns <= WaitFollower::turns_followed;
      turn_.clear();
      read_.clear();
      stirred_.clear();
      if (studying_) registers_.assign(frame.before(index).begin(), frame.before(index).end());
    }
    if (loop_ == nullptr) return;
    if (const IdleLoop* idle = waits.idle_loop()) loop_->polls = loop_->polls || idle->polls;
    turn_.emplace_back(frame.number, index, step.pc);
    if (studying_) study(frame, step);
    if (waits.idle_loop() == nullptr) look_for_exit();
  }

  void finish(Chance& chance) {
    for (const auto& [head, loop] : loops_) {
      // A loop that computes ends by itself. One that never ends is the idling between handlers.
      if (loop.counters.empty() || (!loop.polls && loop.has_ended)) continue;
      chance.stirring_code.insert(loop.code.begin(), loop.code.end());
      for (const StirredWait::Counter& counter : loop.counters) {
        if (!counter.is_register) chance.stirred.insert(counter.address);
      }
      for (const auto& [pc, exit] : loop.exits) {
        if (!loop.code.contains(pc)) chance.exits.push_back({exit, loop.counters});
      }
    }
    std::ranges::sort(chance.exits, {}, &StirredWait::at);
  }

 private:
  struct Loop {
    bool polls = false;
    bool has_ended = false;
    std::set<Address> code;
    std::vector<StirredWait::Counter> counters;
    std::map<Address, Moment> exits;
  };

  void study(const Frame& frame, const Step& step) {
    for (const Access access : frame.accesses_of(step)) {
      for (Address at = access.address(); at <= access.range().last && !access.is_chip(); ++at) {
        // Whichever comes first in a turn decides: a byte that is written first carries nothing.
        const bool writes = access.kind() == AccessKind::Write;
        if (!writes && access.kind() != AccessKind::Read) continue;
        const bool was_read = read_.try_emplace(at, !writes).first->second;
        if (writes && was_read) stirred_.push_back(at);
      }
    }
  }

  void commit_turn(Registers now) {
    for (const Moment step : turn_) loop_->code.insert(step.pc());
    const auto add = [&](bool is_register, Address address) {
      const auto is_it = [&](const auto& each) {
        return each.is_register == is_register && each.address == address;
      };
      if (std::ranges::none_of(loop_->counters, is_it))
        loop_->counters.push_back({is_register, address, {}});
    };
    for (const Address address : stirred_) add(false, address);
    // A register that follows the beam steps by one too, but not in turn after turn.
    constexpr unsigned steady_turns = 8;
    for (std::size_t number = 0; number < cpu_.stack_pointer; ++number) {
      const std::uint8_t change = now[number] - registers_[number];
      steady_[number] = change == 1 || change == 0xff ? steady_[number] + 1 : 0;
      if (steady_[number] == steady_turns) add(true, number);
    }
  }

  // A carry or a shift register's feedback leaves the usual turn only for an instruction or two.
  void look_for_exit() {
    constexpr std::size_t longest_detour = 3;
    constexpr std::size_t patience = 1024;  // steps
    const auto is_outside = [&](Moment step) { return !loop_->code.contains(step.pc()); };
    if (loop_->counters.empty() || turn_.size() > patience) {
      loop_ = nullptr;
      return;
    }
    if (turn_.size() <= longest_detour) return;
    const auto exit = std::search_n(turn_.begin(), turn_.end(), longest_detour + 1, true,
                                    [&](Moment step, bool) { return is_outside(step); });
    if (exit == turn_.end()) return;
    loop_->exits.try_emplace(exit->pc(), *exit);
    loop_->has_ended = true;
    loop_ = nullptr;
  }

  const CpuLayout& cpu_;
  std::map<Address, Loop> loops_;
  Loop* loop_ = nullptr;  // the one that runs, or has just ended
  bool studying_ = false;
  std::vector<Moment> turn_;
  std::map<Address, bool> read_;  // first in this turn
  std::vector<Address> stirred_;
  std::vector<std::uint32_t> registers_;  // at its start
  std::array<unsigned, m68000_register::Count> steady_{};
};

struct ChanceFinder::State {
  const Machine& machine;
  ReadCollector reads;
  StirFinder stirs;
  AddressRange clock;
  bool ticks = false;
};

ChanceFinder::ChanceFinder(const Header& header)
    : state_(std::make_unique<State>(State{*header.machine, ReadCollector(*header.machine),
                                           StirFinder(header.machine->cpu),
                                           firmware_clock(header)})) {}

ChanceFinder::~ChanceFinder() = default;

void ChanceFinder::follow(const WaitFollower& waits, const Frame& frame, std::size_t index) {
  State& state = *state_;
  if (waits.in_main_program()) state.stirs.follow(waits, frame, index);
  for (const Access access : frame.accesses_of(frame.steps[index])) {
    if (access.is_chip()) state.reads.note(frame, index, access, waits.polls());
    if (!state.clock.contains(access.address())) continue;
    // A program that has switched the firmware off may keep its own variables there.
    if (access.kind() == AccessKind::Write && !waits.in_main_program())
      state.ticks = state.machine.is_rom_address(frame.steps[index].pc);
    if (access.kind() == AccessKind::Read && waits.in_main_program() && state.ticks)
      state.reads.note_clock(frame, index, access);
  }
}

Chance ChanceFinder::finish(const WaitFollower& waits) {
  Chance chance{.reads = state_->reads.take(waits.polls())};
  state_->stirs.finish(chance);
  return chance;
}

Chance with_counters(Chance chance, const Trace& trace, const Progress& progress) {
  const std::set<Address>& stirred = chance.stirred;
  const std::set<Address>& code = chance.stirring_code;
  if (code.empty()) return chance;
  std::unordered_map<Address, std::optional<std::uint32_t>> bytes;
  for (const Address address : stirred) bytes[address];
  std::map<std::pair<Address, Address>, std::size_t> readers;  // by instruction and byte
  std::size_t count = 0;
  FrameReader reader(trace);
  for (Frame frame; count < most_values && reader.next(frame);
       progress.cancel.throw_if_requested()) {
    for (std::size_t index = 0; index < frame.steps.size(); ++index) {
      const Step& step = frame.steps[index];
      for (StirredWait& exit : chance.exits) {
        if (step.pc != exit.at.pc() || step.kind != StepKind::Instruction) continue;
        for (StirredWait::Counter& counter : exit.counters) {
          counter.values.push_back(counter.is_register ? frame.before(index)[counter.address]
                                                       : bytes[counter.address]);
          ++count;
        }
      }
      for (const Access access :
           stirred.empty() ? std::span<const Access>() : frame.accesses_of(step)) {
        if (access.range().last < *stirred.begin() || access.address() > *stirred.rbegin() ||
            access.is_chip())
          continue;
        for (Address at = access.address(); at <= access.range().last; ++at) {
          const auto byte = bytes.find(at);
          if (byte == bytes.end()) continue;
          const std::uint32_t value = access.value() >> (8 * (access.range().last - at)) & 0xffU;
          if (access.kind() == AccessKind::Write) byte->second = value;
          if (access.kind() != AccessKind::Read || code.contains(step.pc)) continue;
          const auto [known, is_new] = readers.try_emplace({step.pc, at}, chance.readers.size());
          const Moment now{frame.number, index, step.pc};
          if (is_new) chance.readers.push_back({.first = now, .address = at, .in_memory = true});
          chance.readers[known->second].values.push_back(value);
          chance.readers[known->second].times.push_back(now);
          ++count;
        }
      }
    }
  }
  for (StirredWait& exit : chance.exits) {
    std::erase_if(exit.counters, [&](const StirredWait::Counter& counter) {
      return !counter.is_register && std::ranges::any_of(readers, [&](const auto& each) {
        return each.first.second == counter.address;
      });
    });
  }
  std::erase_if(chance.exits, [](const StirredWait& exit) { return exit.counters.empty(); });
  return chance;
}

}  // namespace latchtrace
