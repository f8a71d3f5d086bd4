// Finds a text log's code, and the column that steps as its address does.

#include <algorithm>

#include "base/text.hpp"
#include "importer/listing/evidence.hpp"
#include "importer/text/text_sample.hpp"

namespace latchtrace::logs {

namespace {

// Whether the bytes there are the instructions that the text names; and if so, with operands.
std::optional<CodeColumn> code_agreeing_with_text(const TextSample& log, CodeColumn code) {
  constexpr std::size_t enough = 200;
  std::size_t named = 0;
  std::size_t with_operands = 0;
  std::size_t same_operands = 0;
  const std::size_t count = std::min(log.records.size(), enough);
  for (std::size_t i = 0; i < count; ++i) {
    Tokens record = log.records[i];
    const Code bytes = code.take(log.cpu.id, record);
    if (bytes.size == 0) continue;
    const isa::Instruction decoded = isa::decode(log.cpu.id, 0, bytes.bytes);
    const Code written = log.seen[i].code;
    const bool same_name = written.size != 0 ? log.instructions[i].mnemonic == decoded.mnemonic
                                             : equal_ignoring_case(record.text.substr(0, 2),
                                                                   decoded.mnemonic.substr(0, 2));
    named += same_name ? 1 : 0;
    const bool is_absolute = decoded.flow != isa::Flow::Branch && written.size == decoded.length;
    if (!is_absolute || decoded.length == log.cpu.opcode_size) continue;
    ++with_operands;
    same_operands += bytes.bytes == written.bytes ? 1 : 0;
  }
  code.opcode_only = 2 * same_operands < with_operands;
  return most(named, count) ? std::optional(code) : std::nullopt;
}

// Values after an opcode may be registers, and then lead no branch to where it went.
bool targets_fit(const TextSample& log) {
  std::size_t cases = 0;
  std::size_t fitting = 0;
  for (std::size_t i = 1; i < log.seen.size(); ++i) {
    const Observation& seen = log.seen[i - 1];
    const isa::Instruction& instruction = log.instructions[i - 1];
    if (seen.code.size < instruction.length) return false;
    if (instruction.flow == isa::Flow::Next || log.seen[i].pc == seen.pc + instruction.length)
      continue;
    const auto leads = InstructionFacts(log.cpu.id, seen.pc, seen.code).leads_to(log.seen[i].pc);
    cases += leads ? 1 : 0;
    fitting += leads == true ? 1 : 0;
  }
  return log.address_is_next || most(fitting, cases);
}

constexpr double sure_by_code = 0.8;

struct AddressFit {
  double share = 0;  // of the steps from one value to the next that are as an address's
  bool by_code = false;
  bool is_next = false;
};

AddressFit fit_as_address(const TextSample& log, const Numbers& numbers) {
  const Cycle longest = log.cpu.id == Cpu::Mos6510 ? 3 : 10;
  FlowEvidence flow;
  std::size_t short_steps = 0;
  std::size_t least_steps = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    const Cycle step = numbers[i] - numbers[i - 1];
    flow.add(log.instructions[i - 1], log.instructions[i], step);
    short_steps += step > 0 && step <= longest && step % log.cpu.opcode_size == 0 ? 1 : 0;
    least_steps += step == 1 ? 1 : 0;
  }
  const bool is_next = flow.leans_to_next();
  const auto [cases, misses] = is_next ? flow.next : flow.own;
  if (cases != 0 && 5 * cases >= numbers.size()) {
    const double share = (is_next ? 0.99 : 1.0) * (cases - misses) / cases;
    // One interrupt is a large share of a few lines.
    const bool is_one_interrupt = misses == 1 && cases > 2;
    return {is_one_interrupt ? std::max(share, sure_by_code) : share, true, is_next};
  }
  // A count of lines or cycles goes up by one.
  const bool is_count = least_steps == short_steps && numbers.size() >= telling_records;
  if (is_count || numbers.size() < 2) return {};
  return {static_cast<double>(short_steps) / static_cast<double>(numbers.size() - 1)};
}

// Hexadecimal shows a letter or a leading zero before long.
bool looks_decimal(const TextSample& log) {
  const auto shows_hex = [](const Token& token) {
    return !number_in(token.value, 10) || (token.value.size() > 1 && token.value[0] == '0');
  };
  return !log.record_keys.empty() && std::ranges::none_of(log.records, [&](const Tokens& record) {
    return std::ranges::any_of(record.values, shows_hex);
  }) && log.records.front().values.size() > 2;
}

bool find_address(TextSample& log) {
  constexpr double likely = 0.4;  // a loop of two instructions jumps every other step
  std::optional<std::pair<Column, Numbers>> best;
  AddressFit best_fit;
  double best_merit = 0;
  const unsigned likely_radix = looks_decimal(log) ? 10 : 16;
  for (auto& candidate : log.numeric_columns()) {
    const auto& [column, numbers] = candidate;
    if (log.cpu.id == Cpu::Mos6510 && std::ranges::max(numbers) > log.cpu.address_mask) continue;
    const AddressFit fit = fit_as_address(log, numbers);
    const Tokens& first = log.records.back();
    const Token* token = column.find(first);
    const bool is_named = log.id_of(column) == FieldId::Pc;
    const bool is_wide = token != nullptr && token->value.size() >= 4;
    const bool leads_text =
        is_wide && token->key == 0 && first.has_colon && token == &first.values[first.text_at - 1];
    const bool goes_back = !std::ranges::is_sorted(numbers);
    const bool is_borne_out = fit.share >= (fit.by_code ? sure_by_code : likely);
    const bool has_company = fit.by_code || log.layout.has_text || !log.record_keys.empty();
    const bool is_short_log = log.records.size() < 4 * telling_records;
    if (!(is_borne_out && (is_named || (has_company && (is_wide || fit.by_code)))) &&
        !((is_named || leads_text) && is_short_log)) {
      continue;
    }
    // Where the code does not decide, a name does, or a jump back; and the other numbers' radix.
    const double merit = 1 + fit.share + (is_named || leads_text ? (fit.by_code ? 0.005 : 2) : 0) +
                         (goes_back && !fit.by_code ? 1 : 0) +
                         (column.radix == likely_radix ? 0.001 : 0);
    if (merit <= best_merit) continue;
    best_merit = merit;
    best_fit = fit;
    best = std::move(candidate);
  }
  if (!best) return false;
  log.layout.pc = best->first;
  log.used.push_back(log.layout.pc);
  log.steps_fit = best_fit.by_code && best_fit.share >= sure_by_code;
  log.address_is_next = best_fit.is_next;
  for (std::size_t i = 0; i < log.seen.size(); ++i) log.seen[i].pc = best->second[i];
  const Tokens& last = log.records.back();
  log.layout.is_mame = !log.layout.code && last.has_colon && last.text.front() >= 'a' &&
                       log.layout.pc.find(last) == &last.values[last.text_at - 1];
  return true;
}

}  // namespace

bool find_code_and_address(TextSample& log) {
  log.use_code({});
  std::vector<CodeColumn> candidates;
  constexpr std::size_t latest_code = 8;
  for (const Column& column : log.columns()) {
    if (column.anchor == Column::Anchor::End || column.index > latest_code) continue;
    if (log.id_of(column) != FieldId::Pc) candidates.push_back({column});
  }
  if (log.layout.has_text) {
    candidates.emplace_back();
    for (const CodeColumn& candidate : candidates) {
      const std::optional<CodeColumn> code = code_agreeing_with_text(log, candidate);
      if (!code) continue;
      log.use_code(code);
      break;
    }
    return find_address(log);
  }
  for (CodeColumn& candidate : candidates) {
    log.use_code(candidate);
    if (!find_address(log) || !log.steps_fit) continue;
    if (targets_fit(log)) return true;
    candidate.opcode_only = true;
    log.use_code(candidate);
    return find_address(log);
  }
  log.use_code({});
  return find_address(log);
}

}  // namespace latchtrace::logs
