#include "tests/mutation/oracle/course.hpp"

#include <array>
#include <fstream>
#include <unordered_map>
#include <utility>

#include "isa/instruction.hpp"

namespace latchtrace::oracle {

namespace {

constexpr std::int64_t added = -1;
constexpr std::int64_t firmware =
    1 << 24;  // plus its address: the origin of code outside the program
constexpr unsigned flag_count = 5;
constexpr std::uint32_t uses_destination = 1U << 24U;  // USED, in Blit::control

struct SourceRow {
  std::int64_t origin = added;
  bool is_wait = false;
  bool uses_latch = false;
};

std::map<Address, SourceRow> read_rows(const Header& header, const std::filesystem::path& path) {
  std::map<Address, SourceRow> rows;
  std::ifstream file(path);
  int hunk = 0;
  Address offset = 0;
  for (SourceRow row; file >> hunk >> offset >> row.origin >> row.is_wait >> row.uses_latch;) {
    rows[offset + (hunk < 0 ? 0 : header.symbols.segments().at(hunk).address)] = row;
  }
  return rows;
}

std::uint64_t mixed(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t product = (a * 0x9e3779b97f4a7c15U + b + 1) * 0xbf58476d1ce4e5b9U;
  return product ^ (product >> 29U);
}

class Follower {
 public:
  Follower(const Trace& trace, const std::filesystem::path& lines)
      : header_(trace.header()), rows_(read_rows(header_, lines)) {}

  void follow(const Frame& frame) {
    for (const Step& step : frame.steps) {
      if (step.kind == StepKind::Interrupt) {
        contexts_.push_back({.key = step.code});
        for (const Access access : frame.accesses_of(step)) {
          if (access.is_write()) writers_[access.address()] = 0;  // a handler may look at its frame
        }
      } else {
        execute(frame, step);
        ++instructions_;
      }
    }
    for (const Blit& blit : frame.blits) {
      course_.contexts[Course::blitter].push_back(
          {.at = {.instruction = frame.first_instruction, .frame = frame.number},
           .sources = blit.digest,
           .pushed = (blit.control & uses_destination) != 0 ? blit.digest : 0});
    }
    course_.frames = frame.number + 1;
  }

  Course finish() { return std::move(course_); }

 private:
  struct Site {
    SourceRow row;
    isa::Instruction instruction;
    std::uint64_t* turns;
    std::uint64_t occurrences = 0;
  };

  struct Context {
    std::uint32_t key = 0;
    bool is_waiting = false;
    std::optional<Moment> comparison;
    std::array<std::optional<Moment>, flag_count> flag_setters;
    std::array<std::uint64_t, m68000_register::Count> register_writers{};
  };

  Site& site_of(const Frame& frame, const Step& step) {
    if (const auto known = sites_.find(step.pc); known != sites_.end()) return known->second;
    const auto found = rows_.find(step.pc);
    const SourceRow row = found == rows_.end() ? SourceRow{firmware + step.pc} : found->second;
    course_.addresses[row.origin] = step.pc;
    const InstructionBytes bytes = instruction_bytes(step, frame.accesses_of(step));
    return sites_[step.pc] = {row, isa::decode(header_.machine->cpu.id, step.pc, bytes),
                              &course_.uses[row.origin]};
  }

  void execute(const Frame& frame, const Step& step) {
    Site& site = site_of(frame, step);
    Context& context = contexts_.back();
    const Moment now{site.row.origin,    ++*site.turns, step.pc,
                     ++site.occurrences, instructions_, frame.number};
    const isa::Instruction& instruction = site.instruction;
    if (instruction.flow == isa::Flow::InterruptReturn && contexts_.size() > 1) {
      contexts_.pop_back();
    } else if (site.row.is_wait) {
      if (!std::exchange(context.is_waiting, true)) {
        course_.contexts[context.key].push_back({.at = now, .comparison = context.comparison});
      }
      context.comparison.reset();
      context.flag_setters = {};
    } else if (instruction.flow == isa::Flow::Branch) {
      context.comparison = instruction.flags_read == 0
                               ? std::nullopt
                               : context.flag_setters[std::countr_zero(instruction.flags_read)];
    } else if (instruction.flow == isa::Flow::Next) {
      for (unsigned flag = 0; flag < flag_count; ++flag) {
        if ((instruction.flags_written >> flag & 1U) != 0) context.flag_setters[flag] = now;
      }
      if (now.origin != added) work(site, now, frame.accesses_of(step));
    }
  }

  void work(const Site& site, const Moment& now, std::span<const Access> accesses) {
    Context& context = contexts_.back();
    Deed deed{.at = now, .comparison = std::exchange(context.comparison, {})};
    const std::uint64_t identity = mixed(now.origin, now.turn);
    const std::uint8_t stack_pointer = header_.machine->cpu.stack_pointer;
    for (unsigned r = 0; r < context.register_writers.size(); ++r) {
      if (r == stack_pointer) continue;
      std::uint64_t& writer = context.register_writers[r];
      if ((site.instruction.registers_read >> r & 1U) != 0) deed.sources += writer;
      if ((site.instruction.registers_written >> r & 1U) != 0) writer = identity;
    }
    const bool pushes = site.instruction.destination.base == stack_pointer;
    for (const Access access : accesses) {
      if (access.kind() == AccessKind::Read) read(site, access, deed);
      if (access.kind() != AccessKind::Write) continue;
      for (Address at = access.address(); at <= access.range().last; ++at) writers_[at] = identity;
      if (pushes && context.key != 0) continue;  // saves whatever the interrupt found
      (pushes ? deed.pushed : deed.stored) += mixed(access.address(), access.value());
    }
    context.is_waiting = false;
    course_.contexts[context.key].push_back(deed);
  }

  void read(const Site& site, Access access, Deed& deed) {
    const Latch* latch = access.is_chip() ? header_.machine->latch_at(access.address()) : nullptr;
    if (latch != nullptr) {
      const bool is_high_byte =
          latch->bits > 0xff && !access.is_word() && access.address() % 2 == 0;
      deed.latch = (access.value() << (is_high_byte ? 8U : 0U)) & latch->bits;
      deed.latch_counts = !latch->shares_register || site.row.uses_latch;
      deed.sources += deed.latch;
    } else if (access.is_chip()) {
      // What a test makes of the value shows in the flow.
      const bool is_test =
          site.instruction.registers_written == 0 && site.instruction.action != isa::Action::Move;
      deed.sources += mixed(access.address(), is_test ? 0 : access.value());
    } else if (const auto writer = writers_.find(access.address()); writer != writers_.end()) {
      deed.sources += writer->second;
    } else if (const auto after = rows_.upper_bound(access.address());
               after != rows_.begin() && header_.symbols.segment_at(access.address()) != nullptr) {
      const auto& [start, row] = *std::prev(after);
      ++course_.uses[row.origin];
      // The zeros between segments belong to no line.
      if (access.value() != 0) deed.sources += mixed(row.origin, access.address() - start);
    } else {
      deed.sources += access.value();
    }
  }

  const Header& header_;
  std::map<Address, SourceRow> rows_;
  std::unordered_map<Address, Site> sites_;
  std::unordered_map<Address, std::uint64_t> writers_;
  std::vector<Context> contexts_{1};
  std::uint64_t instructions_ = 0;
  Course course_;
};

}  // namespace

Course course_of(const Trace& trace, const std::filesystem::path& lines) {
  Follower follower(trace, lines);
  FrameReader reader(trace);
  for (Frame frame; reader.next(frame);) follower.follow(frame);
  return follower.finish();
}

}  // namespace latchtrace::oracle
