// Finds a text log's registers, by their names or by when they change.

#include <algorithm>
#include <array>
#include <set>

#include "importer/flag_letters.hpp"
#include "importer/listing/evidence.hpp"
#include "importer/text/text_sample.hpp"

namespace latchtrace::logs {

namespace {

void add_register(TextSample& log, const Column& column, std::string name,
                  bool on_every_line = true) {
  log.layout.registers.push_back({column, std::move(name), on_every_line});
  log.used.push_back(column);
}

bool has_register(const TextSample& log, FieldId id) {
  return std::ranges::any_of(log.layout.registers, [&](const RegisterColumn& each) {
    return field_named(each.name, log.cpu.id) == id;
  });
}

template <class Predicate>
std::size_t count_values(const TextSample& log, const Column& column, Predicate holds) {
  return std::ranges::count_if(log.records, [&](const Tokens& record) {
    const Token* token = column.find(record);
    return token != nullptr && holds(token->value);
  });
}

// A column is a register if it changes, and only beside instructions that write that one.
void find_unnamed_registers(TextSample& log) {
  constexpr std::size_t fewest_changes = 3;
  const auto candidates = log.numeric_columns();
  for (unsigned index = 0; index <= log.cpu.status; ++index) {
    const bool is_status = index == log.cpu.status;
    for (const auto& [column, numbers] : candidates) {
      if (has_register(log, static_cast<FieldId>(index)) ||
          (is_status && has_register(log, FieldId::Flag)))
        break;
      const auto is_it = [&, &own = column](const Column& used) { return log.are_one(used, own); };
      const auto row = [&, &values = numbers](std::size_t i) {
        RegisterRow alone;
        is_status ? alone.set_status(log.cpu, values[i]) : alone.set(index, values[i]);
        return alone;
      };
      std::size_t changes = 0;
      std::array<std::size_t, 2> explained{};  // as the state before, and after
      for (std::size_t i = 1; i < numbers.size(); ++i) {
        const Cycle change = numbers[i] ^ numbers[i - 1];
        if ((is_status ? isa::flags_of(log.cpu.id, change) : change) == 0) continue;
        ++changes;
        for (const std::size_t late : {0, 1}) {
          explained[late] +=
              could_change(log.cpu, log.instructions[i - 1 + late], row(i - 1), row(i)) ? 1 : 0;
        }
      }
      const std::size_t misses = changes - std::ranges::max(explained);
      const bool fits = index == log.cpu.stack_pointer ? nearly_all(changes - misses, changes)
                                                       : 100 * misses <= changes;
      if (changes >= fewest_changes && fits && std::ranges::none_of(log.used, is_it)) {
        add_register(log, column, std::string(log.cpu.register_names[index]));
      }
    }
  }
}

}  // namespace

void find_registers(TextSample& log) {
  const auto is_flags = [&](std::string_view value) {
    return flags_in(log.cpu.id, value).has_value();
  };
  const auto is_digit = [](std::string_view value) { return value.size() <= 2; };
  std::vector<std::pair<Key, TextSample::Name>> names(log.names.begin(), log.names.end());
  std::ranges::stable_sort(names, std::greater(),
                           [](const auto& each) { return each.second.lines; });
  std::vector<std::pair<Key, TextSample::Name>> flags;
  for (const auto& [key, name] : names) {
    const Column column{.key = key};
    if (name.id == FieldId::Flag && count_values(log, column, is_digit) == log.records.size()) {
      flags.emplace_back(key, name);
    } else if (name.id < FieldId::Pc && !has_register(log, name.id)) {
      const std::size_t lines = count_values(log, column, [](std::string_view) { return true; });
      if (lines != 0) add_register(log, column, name.role, lines == log.records.size());
    }
  }
  const FieldId status{log.cpu.status};
  constexpr std::size_t fewest_flags = 4;
  if (flags.size() >= fewest_flags && !has_register(log, status)) {
    for (const auto& [key, name] : flags) add_register(log, {.key = key}, name.role);
  }
  for (const Column& column : log.columns()) {
    const FieldId id = log.id_of(column);
    if (id < FieldId::Pc && !has_register(log, id)) {
      add_register(log, column,
                   std::string(log.start.layout.renamed(std::to_string(column.index + 1))));
    } else if (!has_register(log, status) && !has_register(log, FieldId::Flag) &&
               count_values(log, column, is_flags) + log.records.size() / 100 >=
                   log.records.size()) {
      add_register(log, column, "flags");
    }
  }
  if (log.steps_fit) find_unnamed_registers(log);

  // So many values of hexadecimal registers would hold a letter.
  constexpr std::size_t many_values = 24;
  std::set<std::string_view> values;
  for (const RegisterColumn& each : log.layout.registers) {
    for (const Tokens& record : log.records) {
      if (const Token* token = each.column.find(record)) values.insert(token->value);
    }
  }
  if (values.size() >= many_values || log.layout.pc.radix == 10) log.layout.usual_radix = 10;
}

}  // namespace latchtrace::logs
