#include "workflows/hunt/variables.hpp"

#include "analysis/paged_table.hpp"
#include "workflows/hunt/code_map.hpp"

namespace latchtrace::hunt {

namespace {

// A field of each of a dozen or two objects is still a set of variables.
constexpr std::size_t most_of_a_writer = 32;
// Unrolled code that draws would otherwise make reading them slower than running a frame.
constexpr std::size_t most_variables = 4096;
constexpr Address stack_reach = 64;  // on either side of the stack pointer

constexpr unsigned most_slow_values = 8;
constexpr std::uint64_t notes_to_a_slow_change = 32;

}  // namespace

// A small C64 game may keep its player's position nowhere but in the sprite's registers.
bool Variables::may_be_variable(Access write, Registers registers) const {
  if (write.is_chip()) {
    const ChipRange facts = machine_.facts_of(write.address());
    return facts.role == ChipRole::ReadsBack && facts.use == ChipUse::Picture;
  }
  const CpuLayout& cpu = machine_.cpu;
  const Address top = cpu.stack_base + (registers[cpu.stack_pointer] & cpu.stack_mask);
  return write.address() - (top - stack_reach) > 2 * stack_reach;
}

void Variables::study(const Frame& frame) {
  find_writers(frame);
  find_scratch(frame);
}

void Variables::find_scratch(const Frame& frame) {
  enum class Use : std::uint8_t { None, Written, Counted };
  std::vector<Use> uses(variables_.size());
  for (const Access access : frame.accesses) {
    if ((access.kind() != AccessKind::Read && access.kind() != AccessKind::Write) ||
        access.is_chip())
      continue;
    for (Address at = access.range().first; at <= access.range().last; ++at) {
      if (!low_address_bits_[at % low_address_bits_.size()]) continue;
      const auto found = numbers_.find(at);
      if (found == numbers_.end() || uses[found->second] == Use::Counted) continue;
      Variable& variable = variables_[found->second];
      const Use before =
          std::exchange(uses[found->second], access.is_write() ? Use::Written : Use::Counted);
      if (!access.is_write()) ++(before == Use::Written ? variable.read_back : variable.read_first);
    }
  }
}

void Variables::find_writers(const Frame& frame) {
  std::vector<Writer*> changed;
  for (std::size_t index = 0; index < frame.steps.size(); ++index) {
    const Step& step = frame.steps[index];
    for (const Access access : frame.accesses_of(step)) {
      if (access.kind() != AccessKind::Write || !may_be_variable(access, frame.before(index)))
        continue;
      Writer& writer = writers_[step.pc];
      for (Address at = access.range().first; at <= access.range().last; ++at) {
        const Address key = at | (access.is_chip() ? chip_space : 0);
        if (writer.fills_buffer || std::ranges::count(writer.keys, key) != 0) continue;
        writer.keys.push_back(key);
        writer.fills_buffer = writer.keys.size() > most_of_a_writer;
        changed.push_back(&writer);
      }
    }
  }
  for (Writer* writer : changed) count_in(*writer);
}

void Variables::count_in(Writer& writer) {
  if (writer.fills_buffer) {
    for (; writer.counted > 0; --writer.counted)
      --variables_[numbers_.at(writer.keys[writer.counted - 1])].writers;
    return;
  }
  for (; writer.counted < writer.keys.size() && variables_.size() < most_variables;
       ++writer.counted) {
    const Address key = writer.keys[writer.counted];
    const auto [place, is_new] = numbers_.try_emplace(key, variables_.size());
    if (is_new) {
      variables_.emplace_back();
      keys_.push_back(key);
    }
    ++variables_[place->second].writers;
    low_address_bits_.set(key % low_address_bits_.size());
  }
}

Values Variables::read(Model& model) const {
  const std::vector<RamRegion> ram = model.ram();
  Values values;
  values.reserve(variables_.size());
  for (const Variable& variable : variables_) {
    const Address key = keys_[values.size()];
    values.push_back(variable.writers == 0     ? variable.first_value
                     : (key & chip_space) != 0 ? model.peek(key & ~chip_space)
                                               : ram_byte(ram, key));
  }
  return values;
}

std::vector<std::size_t> Variables::note(const Values& before, const Values& now,
                                         Lateness lateness) {
  ++notes_;
  std::vector<std::size_t> fresh;
  for (std::size_t number = 0; number < now.size(); ++number) {
    Variable& variable = variables_[number];
    const std::uint8_t value = now[number];
    if (number < before.size() && before[number] != value) ++variable.changes;
    const bool is_first = variable.values[value].is_never();
    // A counter or a random number has all its values sooner and sooner, to no end.
    if ((!is_first && variable.value_count > most_slow_values) ||
        !lateness.improves(variable.values[value]))
      continue;
    if (is_first && variable.value_count++ == 0) {
      variable.first_value = value;
    } else if (!is_scratch(number)) {
      fresh.push_back(number);
    }
  }
  return fresh;
}

// A frame may end in the middle of a routine, which then reads its scratch first in the next.
bool Variables::is_scratch(std::size_t number) const {
  constexpr std::uint64_t reads_back_to_one_first = 4;
  const Variable& variable = variables_[number];
  return variable.read_back > reads_back_to_one_first * (variable.read_first + 1);
}

bool Variables::has_few_values(std::size_t number) const {
  return variables_[number].value_count <= most_slow_values;
}

bool Variables::is_slow(std::size_t number) const {
  const Variable& variable = variables_[number];
  return variable.writers != 0 && !is_scratch(number) && variable.value_count > 1 &&
         has_few_values(number) && variable.changes * notes_to_a_slow_change <= notes_;
}

}  // namespace latchtrace::hunt
