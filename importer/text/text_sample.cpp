#include "importer/text/text_sample.hpp"

#include <algorithm>
#include <set>

#include "importer/listing/evidence.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

TextSample::TextSample(const LogStart& log_start, const Machine& presumed, bool glued_address)
    : start(log_start),
      machine(presumed),
      cpu(machine.cpu),
      layout{.machine = &machine, .tokenizer = Tokenizer(cpu.id)},
      assembler_(cpu.id) {
  if (glued_address) layout.tokenizer.expect_glued_address();
  find_keys();
  gather_records();
}

// A name is one that stands on as many lines as the instructions do.
void TextSample::find_keys() {
  std::size_t texts = 0;
  std::size_t marked = 0;
  std::size_t bare = 0;
  Tokens tokens;
  for (const std::string_view line : start.head) {
    layout.tokenizer.split(line, tokens);
    std::set<Key> on_line;
    for (const Token& token : tokens.values) {
      if (token.key == 0 || !on_line.insert(token.key).second) continue;
      Name& name = names[token.key];
      if (name.lines++ != 0) continue;
      name.role = start.layout.renamed(token.name);
      name.id = field_named(name.role, cpu.id);
    }
    if (tokens.text.empty() || tokens.values.empty()) continue;
    Scanner operand(tokens.text);
    operand.word();
    const bool is_marked = operand.rest().find('$') != std::string_view::npos ||
                           operand.rest().find("0x") != std::string_view::npos;
    operand.take_while([](char c) { return !is_name_character(c); });
    const std::string_view digits = operand.name();
    marked += is_marked ? 1 : 0;
    const bool looks_hex =
        digits.size() > 2 && number_in(digits, 16) && (digits[0] == '0' || !number_in(digits, 10));
    bare += looks_hex && !is_marked ? 1 : 0;
    if (++texts == sampled_records) break;
  }
  if (bare > marked) layout.tokenizer.expect_bare_operands();
  usual_count_ = texts;
  for (const auto& [key, name] : names) {
    if (name.id <= FieldId::Pc && joint_of(key) != Joint::Blank) {
      usual_count_ = std::max(usual_count_, name.lines);
    }
  }
  if (usual_count_ == 0) usual_count_ = std::min(start.head.size(), sampled_records);
  layout.has_text = texts != 0 && most(texts, usual_count_);
  std::erase_if(names, [&](const auto& each) {
    const bool only_when_changed =
        each.second.id < FieldId::Pc && joint_of(each.first) == Joint::Tight;
    return !most(each.second.lines, usual_count_) && !only_when_changed;
  });
  std::vector<Key> keys;
  for (const auto& [key, name] : names) {
    keys.push_back(key);
    if (name.id <= FieldId::Pc || name.id == FieldId::Flag) {
      if (most(name.lines, usual_count_)) record_keys.push_back(key);
    }
  }
  layout.tokenizer.accept_only(std::move(keys));
}

bool TextSample::is_whole_record(const Tokens& tokens) const {
  const auto has = [&](Key key) {
    return std::ranges::count(tokens.values, key, &Token::key) != 0;
  };
  if (layout.has_text && tokens.text.empty()) return false;
  if (tokens.tells_of_interrupt && tokens.text.empty()) return false;
  return !tokens.values.empty() && std::ranges::all_of(record_keys, has);
}

void TextSample::gather_records() {
  Tokens tokens;
  std::vector<std::string>& sample = layout.sample;
  const auto keep = [&](std::optional<std::string_view> record) {
    if (!record || sample.size() == sampled_records) return;
    layout.tokenizer.split(*record, tokens);
    if (is_whole_record(tokens)) sample.emplace_back(*record);
  };
  std::size_t apart = 0;  // lines of an address and code, without the registers
  for (const std::string_view line : start.head) {
    if (sample.size() == sampled_records) break;
    keep(line);
    apart += lists_code(tokens) && !is_whole_record(tokens) ? 1 : 0;
  }
  if (!most(sample.size(), std::min(usual_count_, sampled_records)) ||
      (!layout.has_text && nearly_all(apart, sample.size()) && nearly_all(sample.size(), apart))) {
    sample.clear();
    layout.joiner.emplace(record_keys);
    RecordJoiner joiner(record_keys);
    for (const std::string_view line : start.head) {
      if (sample.size() == sampled_records) break;
      layout.tokenizer.split(line, tokens);
      keep(joiner.add(line, tokens));
    }
    keep(joiner.finish());
  }
  records.resize(sample.size());
  for (std::size_t i = 0; i < sample.size(); ++i) layout.tokenizer.split(sample[i], records[i]);
}

std::vector<Column> TextSample::columns() const {
  constexpr std::size_t widest_line = 24;  // in values without a name
  std::vector<Column> all;
  const auto add_if_usual = [&](const Column& column) {
    const auto has = [&](const Tokens& record) { return column.find(record) != nullptr; };
    const bool is_usual = most(std::ranges::count_if(records, has), records.size());
    if (is_usual) all.push_back(column);
    return is_usual;
  };
  for (const auto& [key, name] : names) {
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

std::vector<std::pair<Column, Numbers>> TextSample::numeric_columns() const {
  std::vector<std::pair<Column, Numbers>> found;
  for (Column column : columns()) {
    const auto is_it = [&](const Column& taken) { return are_one(taken, column); };
    if (std::ranges::any_of(used, is_it)) continue;
    for (const unsigned radix : {10U, 16U}) {
      column.radix = radix;
      Numbers numbers;
      std::size_t read = 0;
      for (const Tokens& record : records) {
        constexpr std::uint64_t largest = std::uint64_t{1} << 56U;
        const std::optional<std::uint64_t> number = column.number(record);
        read += number ? 1 : 0;
        numbers.push_back(std::min(number.value_or(0), largest));
      }
      // The first line may be a title, and the last cut short.
      if (read != 0 && read + (records.size() < telling_records ? 0 : 2) >= records.size()) {
        found.emplace_back(column, std::move(numbers));
      }
    }
  }
  return found;
}

bool TextSample::are_one(const Column& a, const Column& b) const {
  const auto same = [&](const Tokens& record) {
    return a.find(record) != nullptr && a.find(record) == b.find(record);
  };
  // Counted from the end of a line that is a value short, a column falls on another.
  return std::ranges::count_if(records, same) > std::ssize(records) / 500;
}

FieldId TextSample::id_of(const Column& column) const {
  if (column.anchor == Column::Anchor::Name) return names.at(column.key).id;
  if (column.anchor == Column::Anchor::End) return FieldId::None;
  return field_named(start.layout.renamed(std::to_string(column.index + 1)), cpu.id);
}

void TextSample::use_code(const std::optional<CodeColumn>& code) {
  layout.code = code;
  seen.assign(records.size(), {});
  instructions.clear();
  for (std::size_t i = 0; i < records.size(); ++i) {
    layout.tokenizer.split(layout.sample[i], records[i]);
    const Code bytes = code ? code->take(cpu.id, records[i]) : Code{};
    seen[i].code = layout.code_of(0, bytes, records[i].text, assembler_);
    instructions.push_back(instruction_of(cpu.id, seen[i]));
  }
  used.clear();
  if (code && code->first) used.push_back(*code->first);
}

}  // namespace latchtrace::logs
