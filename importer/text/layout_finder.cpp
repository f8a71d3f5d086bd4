// Tries each column of a log's first records in each role, and keeps what the code bears out.

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "importer/fields.hpp"
#include "importer/listing/evidence.hpp"
#include "importer/scanner.hpp"
#include "importer/text/text_layout.hpp"

namespace latchtrace::logs {

namespace {

constexpr std::size_t sampled_records = 2000;
constexpr std::size_t widest_line = 24;  // in values without a name
// Fewer records than this show too little to overrule a name.
constexpr std::size_t telling_records = 8;

// Titles, interrupts and an emulator's faults leave a few lines out of any rule.
constexpr bool nearly_all(std::size_t count, std::size_t total) { return 10 * count >= 9 * total; }
constexpr bool most(std::size_t count, std::size_t total) { return 3 * count >= 2 * total; }

using Numbers = std::vector<Cycle>;

class LayoutFinder {
 public:
  LayoutFinder(const LogStart& start, const Machine& machine, bool glued_address)
      : start_(start),
        machine_(machine),
        cpu_(machine.cpu),
        layout_{.machine = &machine, .tokenizer = Tokenizer(cpu_.id)},
        assembler_(cpu_.id) {
    if (glued_address) layout_.tokenizer.expect_glued_address();
  }

  // False if it finds no address.
  bool find() {
    find_keys();
    if (!gather_records() || !find_code_and_address()) return false;
    find_registers();
    find_beam();
    find_clock();
    if (layout_.line && layout_.is_mame) layout_.line = layout_.column = std::nullopt;
    return true;
  }

  // How much of the log speaks for this CPU.
  [[nodiscard]] std::size_t support() const {
    const auto is_own = [&](const RegisterColumn& each) {
      return family_by_register(each.name) == machine_.family;
    };
    const auto has_code = [](const Observation& seen) { return seen.code.size != 0; };
    return std::ranges::count_if(layout_.registers, is_own) +
           (most(std::ranges::count_if(seen_, has_code), seen_.size()) ? 1 : 0) +
           (steps_fit_ ? 1 : 0) + (layout_.has_text ? 1 : 0);
  }
  [[nodiscard]] std::size_t record_count() const { return records_.size(); }
  TextLayout take() { return std::move(layout_); }

 private:
  struct Name {
    std::string role;
    FieldId id = FieldId::None;
    std::size_t lines = 0;
  };

  [[nodiscard]] bool is_register(const Name& name) const {
    return name.id < FieldId::Pc || name.id == FieldId::Flag;
  }

  // A name is one that stands on as many lines as the instructions do.
  void find_keys() {
    std::size_t texts = 0;
    std::size_t marked = 0;
    std::size_t bare = 0;
    Tokens tokens;
    for (const std::string_view line : start_.head) {
      layout_.tokenizer.split(line, tokens);
      std::set<Key> on_line;
      for (const Token& token : tokens.values) {
        if (token.key == 0 || !on_line.insert(token.key).second) continue;
        Name& name = names_[token.key];
        if (name.lines++ != 0) continue;
        name.role = start_.layout.renamed(token.name);
        name.id = field_named(name.role, cpu_.id);
      }
      if (tokens.text.empty() || tokens.values.empty()) continue;
      Scanner operand(tokens.text);
      operand.word();
      const bool is_marked = operand.rest().find('$') != std::string_view::npos ||
                             operand.rest().find("0x") != std::string_view::npos;
      operand.take_while([](char c) { return !is_name_character(c); });
      const std::string_view digits = operand.name();
      marked += is_marked ? 1 : 0;
      const bool looks_hex = digits.size() > 2 && number_in(digits, 16) &&
                             (digits[0] == '0' || !number_in(digits, 10));
      bare += looks_hex && !is_marked ? 1 : 0;
      if (++texts == sampled_records) break;
    }
    if (bare > marked) layout_.tokenizer.expect_bare_operands();
    usual_count_ = texts;
    for (const auto& [key, name] : names_) {
      if (name.id <= FieldId::Pc && joint_of(key) != Joint::Blank) {
        usual_count_ = std::max(usual_count_, name.lines);
      }
    }
    if (usual_count_ == 0) usual_count_ = std::min(start_.head.size(), sampled_records);
    layout_.has_text = texts != 0 && most(texts, usual_count_);
    std::erase_if(names_, [&](const auto& each) {
      const bool only_when_changed =
          each.second.id < FieldId::Pc && joint_of(each.first) == Joint::Tight;
      return !most(each.second.lines, usual_count_) && !only_when_changed;
    });
    std::vector<Key> keys;
    for (const auto& [key, name] : names_) {
      keys.push_back(key);
      if (name.id <= FieldId::Pc || name.id == FieldId::Flag) {
        if (most(name.lines, usual_count_)) record_keys_.push_back(key);
      }
    }
    layout_.tokenizer.accept_only(std::move(keys));
  }

  [[nodiscard]] bool is_whole_record(const Tokens& tokens) const {
    const auto has = [&](Key key) {
      return std::ranges::count(tokens.values, key, &Token::key) != 0;
    };
    if (layout_.has_text && tokens.text.empty()) return false;
    if (tokens.tells_of_interrupt && tokens.text.empty()) return false;
    return !tokens.values.empty() && std::ranges::all_of(record_keys_, has);
  }

  bool gather_records() {
    Tokens tokens;
    std::vector<std::string>& sample = layout_.sample;
    const auto keep = [&](std::optional<std::string_view> record) {
      if (!record || sample.size() == sampled_records) return;
      layout_.tokenizer.split(*record, tokens);
      if (is_whole_record(tokens)) sample.emplace_back(*record);
    };
    std::size_t apart = 0;  // lines of an address and code, without the registers
    for (const std::string_view line : start_.head) {
      if (sample.size() == sampled_records) break;
      keep(line);
      apart += lists_code(tokens) && !is_whole_record(tokens) ? 1 : 0;
    }
    if (!most(sample.size(), std::min(usual_count_, sampled_records)) ||
        (!layout_.has_text && nearly_all(apart, sample.size()) &&
         nearly_all(sample.size(), apart))) {
      sample.clear();
      layout_.joiner.emplace(record_keys_);
      RecordJoiner joiner(record_keys_);
      for (const std::string_view line : start_.head) {
        if (sample.size() == sampled_records) break;
        layout_.tokenizer.split(line, tokens);
        keep(joiner.add(line, tokens));
      }
      keep(joiner.finish());
    }
    records_.resize(sample.size());
    for (std::size_t i = 0; i < sample.size(); ++i) layout_.tokenizer.split(sample[i], records_[i]);
    return !records_.empty();
  }

  [[nodiscard]] std::vector<Column> columns() const {
    std::vector<Column> all;
    const auto add_if_usual = [&](const Column& column) {
      const auto has = [&](const Tokens& record) { return column.find(record) != nullptr; };
      const bool is_usual = most(std::ranges::count_if(records_, has), records_.size());
      if (is_usual) all.push_back(column);
      return is_usual;
    };
    for (const auto& [key, name] : names_) {
      // Outside a full set of flags, C and V may be a cycle and a line.
      if (name.id < FieldId::Pc) continue;
      for (std::size_t i = 0; i < 2 && add_if_usual({.key = key, .index = i}); ++i) {
      }
    }
    for (const Column::Anchor anchor : {Column::Anchor::Start, Column::Anchor::End}) {
      for (std::size_t i = 0; i < widest_line && add_if_usual({anchor, 0, i}); ++i) {
      }
    }
    return all;
  }

  // Those that no role has taken, in each radix in which they can be read.
  [[nodiscard]] std::vector<std::pair<Column, Numbers>> numeric_columns() const {
    std::vector<std::pair<Column, Numbers>> found;
    for (Column column : columns()) {
      const auto is_it = [&](const Column& used) { return are_one(used, column); };
      if (std::ranges::any_of(used_, is_it)) continue;
      for (const unsigned radix : {10U, 16U}) {
        column.radix = radix;
        Numbers numbers;
        std::size_t read = 0;
        for (const Tokens& record : records_) {
          constexpr std::uint64_t largest = std::uint64_t{1} << 56U;
          const std::optional<std::uint64_t> number = column.number(record);
          read += number ? 1 : 0;
          numbers.push_back(std::min(number.value_or(0), largest));
        }
        // The first line may be a title, and the last cut short.
        if (read != 0 && read + (records_.size() < telling_records ? 0 : 2) >= records_.size()) {
          found.emplace_back(column, std::move(numbers));
        }
      }
    }
    return found;
  }

  [[nodiscard]] bool are_one(const Column& a, const Column& b) const {
    const auto same = [&](const Tokens& record) {
      return a.find(record) != nullptr && a.find(record) == b.find(record);
    };
    // Counted from the end of a line that is a value short, a column falls on another.
    return std::ranges::count_if(records_, same) > std::ssize(records_) / 500;
  }

  [[nodiscard]] FieldId id_of(const Column& column) const {
    if (column.anchor == Column::Anchor::Name) return names_.at(column.key).id;
    if (column.anchor == Column::Anchor::End) return FieldId::None;
    return field_named(start_.layout.renamed(std::to_string(column.index + 1)), cpu_.id);
  }

  // Takes the code out of the records, and decodes it.
  void use_code(const std::optional<CodeColumn>& code) {
    layout_.code = code;
    seen_.assign(records_.size(), {});
    instructions_.clear();
    for (std::size_t i = 0; i < records_.size(); ++i) {
      layout_.tokenizer.split(layout_.sample[i], records_[i]);
      const Code bytes = code ? code->take(cpu_.id, records_[i]) : Code{};
      seen_[i].code = layout_.code_of(0, bytes, records_[i].text, assembler_);
      instructions_.push_back(instruction_of(cpu_.id, seen_[i]));
    }
    used_.clear();
    if (code && code->first) used_.push_back(*code->first);
  }

  // Whether the bytes there are the instructions that the text names; and if so, with operands.
  [[nodiscard]] std::optional<CodeColumn> code_agreeing_with_text(CodeColumn code) {
    constexpr std::size_t enough = 200;
    std::size_t named = 0;
    std::size_t with_operands = 0;
    std::size_t same_operands = 0;
    const std::size_t count = std::min(records_.size(), enough);
    for (std::size_t i = 0; i < count; ++i) {
      Tokens record = records_[i];
      const Code bytes = code.take(cpu_.id, record);
      if (bytes.size == 0) continue;
      const isa::Instruction decoded = isa::decode(cpu_.id, 0, bytes.bytes);
      const Code written = seen_[i].code;
      const bool same_name = written.size != 0 ? instructions_[i].mnemonic == decoded.mnemonic
                                               : equal_ignoring_case(record.text.substr(0, 2),
                                                                     decoded.mnemonic.substr(0, 2));
      named += same_name ? 1 : 0;
      const bool is_absolute = decoded.flow != isa::Flow::Branch && written.size == decoded.length;
      if (!is_absolute || decoded.length == cpu_.opcode_size) continue;
      ++with_operands;
      same_operands += bytes.bytes == written.bytes ? 1 : 0;
    }
    code.opcode_only = 2 * same_operands < with_operands;
    return most(named, count) ? std::optional(code) : std::nullopt;
  }

  bool find_code_and_address() {
    use_code({});
    std::vector<CodeColumn> candidates;
    constexpr std::size_t latest_code = 8;
    for (const Column& column : columns()) {
      if (column.anchor == Column::Anchor::End || column.index > latest_code) continue;
      if (id_of(column) != FieldId::Pc) candidates.push_back({column});
    }
    if (layout_.has_text) {
      candidates.emplace_back();
      for (const CodeColumn& candidate : candidates) {
        const std::optional<CodeColumn> code = code_agreeing_with_text(candidate);
        if (!code) continue;
        use_code(code);
        break;
      }
      return find_address();
    }
    for (CodeColumn& candidate : candidates) {
      use_code(candidate);
      if (!find_address() || !steps_fit_) continue;
      if (targets_fit()) return true;
      candidate.opcode_only = true;
      use_code(candidate);
      return find_address();
    }
    use_code({});
    return find_address();
  }

  // Values after an opcode may be registers, and then lead no branch to where it went.
  [[nodiscard]] bool targets_fit() const {
    std::size_t cases = 0;
    std::size_t fitting = 0;
    for (std::size_t i = 1; i < seen_.size(); ++i) {
      const Observation& seen = seen_[i - 1];
      const isa::Instruction& instruction = instructions_[i - 1];
      if (seen.code.size < instruction.length) return false;
      if (instruction.flow == isa::Flow::Next || seen_[i].pc == seen.pc + instruction.length)
        continue;
      const auto leads = InstructionFacts(cpu_.id, seen.pc, seen.code).leads_to(seen_[i].pc);
      cases += leads ? 1 : 0;
      fitting += leads == true ? 1 : 0;
    }
    return address_is_next_ || most(fitting, cases);
  }

  struct AddressFit {
    double share = 0;  // of the steps from one value to the next that are as an address's
    bool by_code = false;
    bool is_next = false;
  };

  [[nodiscard]] AddressFit fit_as_address(const Numbers& numbers) const {
    const Cycle longest = cpu_.id == Cpu::Mos6510 ? 3 : 10;
    FlowEvidence flow;
    std::size_t short_steps = 0;
    std::size_t least_steps = 0;
    for (std::size_t i = 1; i < numbers.size(); ++i) {
      const Cycle step = numbers[i] - numbers[i - 1];
      flow.add(instructions_[i - 1], instructions_[i], step);
      short_steps += step > 0 && step <= longest && step % cpu_.opcode_size == 0 ? 1 : 0;
      least_steps += step == 1 ? 1 : 0;
    }
    const bool is_next = flow.favours_next();
    const auto [cases, misses] = is_next ? flow.next : flow.own;
    if (cases != 0 && 5 * cases >= numbers.size()) {
      return {(is_next ? 0.99 : 1.0) * (cases - misses) / cases, true, is_next};
    }
    // A count of lines or cycles goes up by one.
    const bool is_count = least_steps == short_steps && numbers.size() >= telling_records;
    if (is_count || numbers.size() < 2) return {};
    return {static_cast<double>(short_steps) / static_cast<double>(numbers.size() - 1)};
  }

  // Hexadecimal shows a letter or a leading zero before long.
  [[nodiscard]] bool looks_decimal() const {
    const auto shows_hex = [](const Token& token) {
      return !number_in(token.value, 10) || (token.value.size() > 1 && token.value[0] == '0');
    };
    return !record_keys_.empty() && std::ranges::none_of(records_, [&](const Tokens& record) {
      return std::ranges::any_of(record.values, shows_hex);
    }) && records_.front().values.size() > 2;
  }

  bool find_address() {
    constexpr double sure_by_code = 0.8;
    constexpr double likely = 0.4;  // a loop of two instructions jumps every other step
    std::optional<std::pair<Column, Numbers>> best;
    AddressFit best_fit;
    double best_merit = 0;
    const unsigned likely_radix = looks_decimal() ? 10 : 16;
    for (auto& candidate : numeric_columns()) {
      const auto& [column, numbers] = candidate;
      if (cpu_.id == Cpu::Mos6510 && std::ranges::max(numbers) > cpu_.address_mask) continue;
      const AddressFit fit = fit_as_address(numbers);
      const Tokens& first = records_.back();
      const Token* token = column.find(first);
      const bool is_named = id_of(column) == FieldId::Pc;
      const bool is_wide = token != nullptr && token->value.size() >= 4;
      const bool leads_text = is_wide && token->key == 0 && first.has_colon &&
                              token == &first.values[first.text_at - 1];
      const bool goes_back = !std::ranges::is_sorted(numbers);
      const bool is_borne_out = fit.share >= (fit.by_code ? sure_by_code : likely);
      const bool has_company = fit.by_code || layout_.has_text || !record_keys_.empty();
      const bool is_short_log = records_.size() < 4 * telling_records;
      if (!(is_borne_out && (is_named || (has_company && (is_wide || fit.by_code)))) &&
          !((is_named || leads_text) && is_short_log)) {
        continue;
      }
      // Where the code does not decide, a name does, or a jump back; and the other numbers' radix.
      const double merit =
          1 + fit.share + (is_named || leads_text ? (fit.by_code ? 0.005 : 2) : 0) +
          (goes_back && !fit.by_code ? 1 : 0) + (column.radix == likely_radix ? 0.001 : 0);
      if (merit <= best_merit) continue;
      best_merit = merit;
      best_fit = fit;
      best = std::move(candidate);
    }
    if (!best) return false;
    layout_.pc = best->first;
    used_.push_back(layout_.pc);
    steps_fit_ = best_fit.by_code && best_fit.share >= sure_by_code;
    address_is_next_ = best_fit.is_next;
    for (std::size_t i = 0; i < seen_.size(); ++i) seen_[i].pc = best->second[i];
    const Tokens& last = records_.back();
    layout_.is_mame = !layout_.code && last.has_colon && last.text.front() >= 'a' &&
                      layout_.pc.find(last) == &last.values[last.text_at - 1];
    return true;
  }

  void add_register(const Column& column, std::string name, bool on_every_line = true) {
    layout_.registers.push_back({column, std::move(name), on_every_line});
    used_.push_back(column);
  }

  [[nodiscard]] bool has_register(FieldId id) const {
    return std::ranges::any_of(layout_.registers, [&](const RegisterColumn& each) {
      return field_named(each.name, cpu_.id) == id;
    });
  }

  template <class Predicate>
  [[nodiscard]] std::size_t count_values(const Column& column, Predicate holds) const {
    return std::ranges::count_if(records_, [&](const Tokens& record) {
      const Token* token = column.find(record);
      return token != nullptr && holds(token->value);
    });
  }

  void find_registers() {
    const auto is_flags = [&](std::string_view value) {
      return flags_in(cpu_.id, value).has_value();
    };
    const auto is_digit = [](std::string_view value) { return value.size() <= 2; };
    std::vector<std::pair<Key, Name>> names(names_.begin(), names_.end());
    std::ranges::stable_sort(names, std::greater(),
                             [](const auto& each) { return each.second.lines; });
    std::vector<std::pair<Key, Name>> flags;
    for (const auto& [key, name] : names) {
      const Column column{.key = key};
      if (name.id == FieldId::Flag && count_values(column, is_digit) == records_.size()) {
        flags.emplace_back(key, name);
      } else if (name.id < FieldId::Pc && !has_register(name.id)) {
        const std::size_t lines = count_values(column, [](std::string_view) { return true; });
        if (lines != 0) add_register(column, name.role, lines == records_.size());
      }
    }
    const FieldId status{cpu_.status};
    constexpr std::size_t fewest_flags = 4;
    if (flags.size() >= fewest_flags && !has_register(status)) {
      for (const auto& [key, name] : flags) add_register({.key = key}, name.role);
    }
    for (const Column& column : columns()) {
      const FieldId id = id_of(column);
      if (id < FieldId::Pc && !has_register(id)) {
        add_register(column, std::string(start_.layout.renamed(std::to_string(column.index + 1))));
      } else if (!has_register(status) && !has_register(FieldId::Flag) &&
                 count_values(column, is_flags) + records_.size() / 100 >= records_.size()) {
        add_register(column, "flags");
      }
    }
    if (steps_fit_) find_unnamed_registers();

    // So many values of hexadecimal registers would hold a letter.
    constexpr std::size_t many_values = 24;
    std::set<std::string_view> values;
    for (const RegisterColumn& each : layout_.registers) {
      for (const Tokens& record : records_) {
        if (const Token* token = each.column.find(record)) values.insert(token->value);
      }
    }
    if (values.size() >= many_values || layout_.pc.radix == 10) layout_.usual_radix = 10;
  }

  // A column is a register if it changes, and only beside instructions that write that one.
  void find_unnamed_registers() {
    constexpr std::size_t fewest_changes = 3;
    const auto candidates = numeric_columns();
    for (unsigned index = 0; index <= cpu_.status; ++index) {
      const bool is_status = index == cpu_.status;
      for (const auto& [column, numbers] : candidates) {
        if (has_register(static_cast<FieldId>(index)) || (is_status && has_register(FieldId::Flag)))
          break;
        const auto is_it = [&, &own = column](const Column& used) { return are_one(used, own); };
        const auto row = [&, &values = numbers](std::size_t i) {
          RegisterRow alone;
          is_status ? alone.set_status(cpu_, values[i]) : alone.set(index, values[i]);
          return alone;
        };
        std::size_t changes = 0;
        std::array<std::size_t, 2> explained{};  // as the state before, and after
        for (std::size_t i = 1; i < numbers.size(); ++i) {
          const Cycle change = numbers[i] ^ numbers[i - 1];
          if ((is_status ? isa::flags_of(cpu_.id, change) : change) == 0) continue;
          ++changes;
          for (const std::size_t late : {0, 1}) {
            explained[late] +=
                could_change(cpu_, instructions_[i - 1 + late], row(i - 1), row(i)) ? 1 : 0;
          }
        }
        const std::size_t misses = changes - std::ranges::max(explained);
        const bool fits = index == cpu_.stack_pointer ? nearly_all(changes - misses, changes)
                                                      : 100 * misses <= changes;
        if (changes >= fewest_changes && fits && std::ranges::none_of(used_, is_it)) {
          add_register(column, std::string(cpu_.register_names[index]));
        }
      }
    }
  }

  [[nodiscard]] ClockReading reading_of(const Numbers& numbers) const {
    std::vector<Duration> durations;
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      durations.push_back(duration_of(cpu_.id, seen_[i], instructions_[i]));
    }
    return read_clock(machine_, numbers, durations);
  }

  // Two columns are the beam if together they make a clock.
  void find_beam() {
    const auto candidates = numeric_columns();
    for (const auto& [line, lines] : candidates) {
      const auto [top, bottom] = std::ranges::minmax(lines);
      if (bottom >= machine_.lines || (top == bottom && id_of(line) != FieldId::Line)) continue;
      for (const auto& [column, places] : candidates) {
        const auto [left, right] = std::ranges::minmax(places);
        const Cycle first =
            right == machine_.columns && left > 0 && !machine_.lines_alternate ? 1 : 0;
        if (right - first >= machine_.columns + (machine_.lines_alternate ? 1 : 0)) continue;
        if (top == bottom && id_of(column) != FieldId::Column) continue;
        Numbers times;
        bool goes_on = true;
        for (std::size_t i = 0; i < lines.size(); ++i) {
          times.push_back((lines[i] * machine_.columns + places[i] - first) *
                          machine_.clocks_per_column);
          goes_on = goes_on && (i == 0 || ticks_between(machine_, {}, times[i - 1], times[i]) > 0);
        }
        if (!goes_on || are_one(line, column)) continue;
        const ClockReading reading = reading_of(times);
        const bool fits = reading.is_convincing() && reading.kind <= ClockKind::End &&
                          reading.ticks == reading.per;
        if (!fits && (top != bottom || lines.size() >= telling_records)) continue;
        layout_.line = line;
        layout_.column = column;
        layout_.first_column = first;
        used_.insert(used_.end(), {line, column});
        return;
      }
    }
  }

  void find_clock() {
    int best = 0;
    for (const auto& [column, numbers] : numeric_columns()) {
      const ClockReading reading = reading_of(numbers);
      const bool is_counter = reading.kind <= ClockKind::End;
      const bool goes_back = std::ranges::adjacent_find(numbers, [&](Cycle from, Cycle to) {
                               return ticks_between(machine_, reading, from, to) < 0;
                             }) != numbers.end();
      const bool is_named = id_of(column) == FieldId::Cycle;
      // A counter that begins again in each line says too little.
      if (is_counter && goes_back && (!is_named || reading.is_possible())) continue;
      const bool fits = reading.is_convincing() && (is_named || is_counter || steps_fit_);
      if (!fits && !is_named) continue;
      // A counter counts interrupts too, so it is better than lengths.
      const int merit = 1 + (fits ? 4 : 0) + (fits && is_counter ? 2 : 0) + (is_named ? 1 : 0);
      const auto rank = static_cast<int>(merit * (sampled_records + 1) + reading.usual);
      // A line about an interrupt has no code, so a column is best counted from the nearer end.
      const bool is_nearer = layout_.clock && column.index < layout_.clock->index;
      if (rank < best || (rank == best && !is_nearer)) continue;
      best = rank;
      layout_.clock = column;
    }
  }

  const LogStart& start_;
  const Machine& machine_;
  const CpuLayout& cpu_;
  TextLayout layout_;
  CachingAssembler assembler_;

  std::map<Key, Name> names_;
  std::size_t usual_count_ = 0;
  std::vector<Key> record_keys_;  // of the address and the registers that every record has

  // One for each record of the sample.
  std::vector<Tokens> records_;
  std::vector<Observation> seen_;
  std::vector<isa::Instruction> instructions_;

  std::vector<Column> used_;
  bool steps_fit_ = false;
  bool address_is_next_ = false;
};

}  // namespace

std::optional<TextLayout> find_text_layout(const LogStart& start) {
  constexpr std::size_t beyond_doubt = 3;
  std::optional<TextLayout> best;
  std::pair<std::size_t, std::size_t> best_support;
  bool is_tied = false;
  const Machine* preferred =
      start.options.machine != nullptr ? start.options.machine : start.options.likely_machine;
  for (const bool glued_address : {false, true}) {
    for (const Family family : {Family::C64, Family::A500}) {
      if (best_support.first >= beyond_doubt) break;
      const bool is_preferred = preferred != nullptr && preferred->family == family;
      LayoutFinder finder(start, is_preferred ? *preferred : usual_machine(family), glued_address);
      if (!finder.find()) continue;
      const std::pair support(finder.support(), finder.record_count());
      is_tied = best ? support == best_support || (is_tied && support < best_support) : false;
      if (best && (support < best_support || (is_tied && !is_preferred))) continue;
      best_support = support;
      best = finder.take();
    }
    if (best) break;
  }
  if (best && is_tied && preferred == nullptr) {
    reject("nothing says which machine it comes from; give --machine");
  }
  return best;
}

}  // namespace latchtrace::logs
