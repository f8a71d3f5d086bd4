// Any text with a record for each instruction.

#include <algorithm>

#include "base/text.hpp"
#include "importer/fields.hpp"
#include "importer/listing/listing.hpp"
#include "importer/scanner.hpp"
#include "importer/text/known_records.hpp"
#include "importer/text/text_layout.hpp"

namespace latchtrace::logs {

namespace {

class TextParser : public LogParser {
 public:
  TextParser(const LogStart& start, TextLayout layout)
      : LogParser(start.trace, start.machine(*layout.machine)),
        cpu_(run_.machine().cpu),
        layout_(std::move(layout)),
        fields_(cpu_, layout_.usual_radix),
        assembler_(cpu_.id),
        listing_(run_, start.layout, {.lists_put_off_instruction = layout_.is_mame}) {
    for (const std::string& text : layout_.sample) {
      TextRecord& record = known_.fresh(text);
      split(record);
      gather_registers(record);
      fields_.learn_from(record.registers);
    }
  }

  void parse(std::string_view line) override {
    if (take_remark(line)) return;
    if (!layout_.joiner) return take(line);
    layout_.tokenizer.split(line, tokens_);
    if (const auto record = layout_.joiner->add(line, tokens_)) take(*record);
  }

  void finish(Header header) override {
    if (const auto record = layout_.joiner ? layout_.joiner->finish() : std::nullopt) {
      try {
        take(*record);
      } catch (const BadLine&) {
        throw;
      } catch (const BadEntry&) {  // the log ends within a record
      }
    }
    if (layout_.is_mame) header.producer = mame_format.producer;
    listing_.finish(std::move(header), cut_line());
  }

 private:
  using Kind = Listing::Step::Kind;

  // MAME's, as "   (loops for 1021 instructions)".
  bool take_remark(std::string_view line) {
    Scanner scanner(line);
    if (scanner.skip_blanks().take("(loops for ")) {
      listing_.add(Listing::Gap{static_cast<std::uint32_t>(scanner.number(10).value_or(0))},
                   line_number());
    } else if (scanner.take("(interrupted at ")) {
      listing_.add(Listing::PutOff{static_cast<Address>(scanner.number(16).value_or(0))},
                   line_number());
    } else {
      return false;
    }
    return true;
  }

  // Returns the bytes of its code.
  Code split(TextRecord& record) {
    layout_.tokenizer.split(record.text, record.tokens);
    return layout_.code ? layout_.code->take(cpu_.id, record.tokens) : Code{};
  }

  struct Presence {
    std::size_t named = 0;
    std::size_t named_present = 0;
    const RegisterColumn* missing = nullptr;
  };

  Presence gather_registers(TextRecord& record) const {
    Presence presence;
    for (const RegisterColumn& each : layout_.registers) {
      const Token* token = each.column.find(record.tokens);
      const bool is_named = each.on_every_line && each.column.key != 0;
      presence.named += is_named ? 1 : 0;
      presence.named_present += is_named && token != nullptr ? 1 : 0;
      if (token == nullptr && each.on_every_line) presence.missing = &each;
      if (token == nullptr || token->value.front() == '?') continue;
      const bool has_suffix = (token->value.back() | 0x20) == 'h';
      record.registers.push_back({each.name, has_suffix ? digits_of(token->value) : token->value});
      record.let_vary(token->value);
    }
    return presence;
  }

  void gather_times(TextRecord& record) const {
    const auto token_in = [&](const std::optional<Column>& column) {
      const Token* token = column ? column->find(record.tokens) : nullptr;
      if (token != nullptr) record.let_vary(token->value);
      return token;
    };
    record.clock = token_in(layout_.clock);
    record.line = token_in(layout_.line);
    record.column = token_in(layout_.column);
  }

  // Other lines may name an address or a register, but not have the shape of a record.
  [[nodiscard]] bool is_record(const TextRecord& record, const Presence& presence,
                               const Code& bytes) const {
    const Tokens& tokens = record.tokens;
    if (presence.named > 1) {
      const bool lists_code = record.pc && !tokens.text.empty() && bytes.size != 0;
      return 2 * presence.named_present > presence.named || lists_code;
    }
    if (!record.pc) return false;
    if (layout_.has_text && !tokens.text.empty()) return true;
    const bool has_usual_width =
        last_ ? layout_.pc.find(tokens)->value.size() == last_->pc_width : !layout_.has_text;
    if (layout_.code) return bytes.size != 0 && (layout_.pc.key != 0 || has_usual_width);
    if (layout_.has_text) return has_usual_width && tokens.values.size() >= last_->value_count;
    return layout_.pc.key != 0 || has_usual_width;
  }

  void take(std::string_view text) {
    const TextRecord* known = known_.find(text);
    known != nullptr&& read_times(*known).empty() ? pass_on(*known, Kind::Instruction)
                                                  : take_apart(text);
  }

  void take_apart(std::string_view text) {
    TextRecord& record = known_.fresh(text);
    const Tokens& tokens = record.tokens;
    const Code bytes = split(record);
    const Presence presence = gather_registers(record);
    gather_times(record);
    record.pc = layout_.pc.number(tokens);
    const bool is_note =
        tokens.tells_of_interrupt && tokens.text.empty() && (layout_.has_text || bytes.size == 0);
    if (!is_note && !is_record(record, presence, bytes)) return;

    const std::string_view lack = !record.pc ? "the address"
                                  : presence.missing != nullptr
                                      ? std::string_view(presence.missing->name)
                                      : read_times(record);
    record.code =
        is_note ? Code{} : layout_.code_of(record.pc.value_or(0), bytes, tokens.text, assembler_);
    // What comes before the first whole record is a title, or the end of an earlier one.
    const bool lacks_code =
        record.code.size == 0 && presence.named <= 1 && layout_.has_text && !tokens.has_colon;
    if (!last_ && (!lack.empty() || lacks_code)) return;
    if (is_note && !lack.empty()) return;
    if (!lack.empty()) reject("{} is missing, which earlier instructions show", lack);
    const bool is_cut_short = cut_line() && !layout_.joiner && last_ && text.size() < last_->size &&
                              tokens.values.back().value.size() < last_->last_width;
    if (is_cut_short) return;

    record.pc_width = layout_.pc.find(tokens)->value.size();
    pass_on(record, is_note ? Kind::Note : Kind::Instruction);
    if (!is_note) known_.keep_fresh();
  }

  // Says what is missing, if anything.
  std::string_view read_times(const TextRecord& record) {
    const auto number = [](const Token* token, const Column& column) {
      return token == nullptr ? std::nullopt : number_in(token->value, column.radix);
    };
    if (layout_.clock) {
      const auto cycle = number(record.clock, *layout_.clock);
      if (!cycle) return "the clock";
      step_.seen.cycle = *cycle;
    }
    if (layout_.line && layout_.column) {
      const auto line = number(record.line, *layout_.line);
      const auto column = number(record.column, *layout_.column);
      if (!line || !column) return "the beam position";
      step_.seen.beam = beam_at(*line, *column - layout_.first_column);
    }
    return {};
  }

  void pass_on(const TextRecord& record, Kind kind) {
    const std::vector<Token>& values = record.tokens.values;
    last_ = {record.text.size(), values.size(), record.pc_width, values.back().value.size()};
    step_.kind = kind;
    step_.seen.pc = record.pc.value_or(0);
    step_.seen.code = record.code;
    if (!record.registers.empty())
      step_.seen.registers.update(cpu_, fields_.read(record.registers).seen.registers);
    listing_.add(step_, line_number());
  }

  struct Shape {
    std::size_t size;
    std::size_t value_count;
    std::size_t pc_width;
    std::size_t last_width;
  };

  const CpuLayout& cpu_;
  TextLayout layout_;
  FieldReader fields_;
  CachingAssembler assembler_;
  Listing listing_;
  KnownRecords known_;
  Tokens tokens_;              // of a line that is to be joined with others
  Listing::Step step_;         // with each register as last shown
  std::optional<Shape> last_;  // of the last record
};

std::unique_ptr<LineParser> open_text_log(const LogStart& start, bool is_mame) {
  std::optional<TextLayout> layout = find_text_layout(start);
  if (!layout) {
    reject(
        "no line at its start is of a known log format, and no column steps as an instruction's "
        "address does. If one is, give --layout pc=NAME, or pc=N for the Nth value without a name; "
        "for bus cycles without a header, --layout address=N,data=N,rw=N");
  }
  layout->is_mame |= is_mame;
  return std::make_unique<TextParser>(start, std::move(*layout));
}

}  // namespace

bool has_named_registers_or_clock(const LogStart& start) {
  const std::optional<TextLayout> layout = find_text_layout(start);
  if (!layout) return false;
  const auto is_named = [&](const RegisterColumn& each) {
    return each.column.key != 0 && joint_of(each.column.key) != Joint::Blank &&
           field_named(each.name, layout->machine->cpu.id) < FieldId{layout->machine->cpu.status};
  };
  return (layout->clock && !layout->line) || std::ranges::any_of(layout->registers, is_named);
}

const LogFormat lines_format{"lines", "text log", nullptr,
                             [](const LogStart& start) { return open_text_log(start, false); }};
const LogFormat mame_format{"mame", "MAME trace", nullptr,
                            [](const LogStart& start) { return open_text_log(start, true); }};

}  // namespace latchtrace::logs
