// Any text with a record for each instruction.

#include <algorithm>

#include "base/text.hpp"
#include "importer/fields.hpp"
#include "importer/listing/listing.hpp"
#include "importer/scanner.hpp"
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
    for (const std::string& record : layout_.sample) {
      split(record);
      gather_registers();
      fields_.learn_from(values_);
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

  Code split(std::string_view record) {
    layout_.tokenizer.split(record, tokens_);
    return layout_.code ? layout_.code->take(cpu_.id, tokens_) : Code{};
  }

  struct Presence {
    std::size_t named = 0;
    std::size_t named_present = 0;
    const RegisterColumn* missing = nullptr;
  };

  Presence gather_registers() {
    values_.clear();
    Presence presence;
    for (const RegisterColumn& each : layout_.registers) {
      const Token* token = each.column.find(tokens_);
      const bool is_named = each.on_every_line && each.column.key != 0;
      presence.named += is_named ? 1 : 0;
      presence.named_present += is_named && token != nullptr ? 1 : 0;
      if (token == nullptr && each.on_every_line) presence.missing = &each;
      if (token == nullptr || token->value.front() == '?') continue;
      const bool has_suffix = (token->value.back() | 0x20) == 'h';
      values_.push_back({each.name, has_suffix ? digits_of(token->value) : token->value});
    }
    return presence;
  }

  // Other lines may name an address or a register, but not have the shape of a record.
  [[nodiscard]] bool is_record(const Presence& presence, bool has_pc, const Code& bytes) const {
    if (presence.named > 1) {
      const bool lists_code = has_pc && !tokens_.text.empty() && bytes.size != 0;
      return 2 * presence.named_present > presence.named || lists_code;
    }
    if (!has_pc) return false;
    if (layout_.has_text && !tokens_.text.empty()) return true;
    if (layout_.code) return bytes.size != 0 && (layout_.pc.key != 0 || has_usual_width());
    if (layout_.has_text) return has_usual_width() && tokens_.values.size() >= value_count_;
    return layout_.pc.key != 0 || has_usual_width();
  }

  [[nodiscard]] bool has_usual_width() const {
    return begun_ ? layout_.pc.find(tokens_)->value.size() == pc_width_ : !layout_.has_text;
  }

  void take(std::string_view record) {
    const Code bytes = split(record);
    const Presence presence = gather_registers();
    const std::optional<std::uint64_t> pc = layout_.pc.number(tokens_);
    const bool is_note =
        tokens_.tells_of_interrupt && tokens_.text.empty() && (layout_.has_text || bytes.size == 0);
    if (!is_note && !is_record(presence, pc.has_value(), bytes)) return;

    Observation seen{.pc = static_cast<Address>(pc.value_or(0))};
    const std::string_view lack = read_columns(pc.has_value(), presence, seen);
    if (!is_note) seen.code = layout_.code_of(seen.pc, bytes, tokens_.text, assembler_);
    // What comes before the first whole record is a title, or the end of an earlier one.
    const bool lacks_code =
        seen.code.size == 0 && presence.named <= 1 && layout_.has_text && !tokens_.has_colon;
    if (!begun_ && (!lack.empty() || lacks_code)) return;
    if (is_note && !lack.empty()) return;
    if (!lack.empty()) reject("{} is missing, which earlier instructions show", lack);
    const std::size_t last_width = tokens_.values.back().value.size();
    if (cut_line() && !layout_.joiner && record.size() < last_size_ && last_width < last_width_)
      return;

    begun_ = true;
    pc_width_ = layout_.pc.find(tokens_)->value.size();
    last_size_ = record.size();
    value_count_ = tokens_.values.size();
    last_width_ = last_width;
    const RegisterRow shown = fields_.read(values_).seen.registers;
    for (unsigned i = 0; i < shown.values.size(); ++i) {
      if (shown.has(i) && i != cpu_.status) registers_.set(i, shown[i]);
    }
    if (shown.has(cpu_.status)) registers_.set_status(cpu_, shown[cpu_.status], shown.status_bits);
    seen.registers = registers_;
    using Kind = Listing::Step::Kind;
    listing_.add(Listing::Step{seen, is_note ? Kind::Note : Kind::Instruction}, line_number());
  }

  // Says what is missing, if anything.
  std::string_view read_columns(bool has_pc, const Presence& presence, Observation& seen) const {
    if (!has_pc) return "the address";
    if (presence.missing != nullptr) return presence.missing->name;
    if (layout_.clock) {
      seen.cycle = layout_.clock->number(tokens_);
      if (!seen.cycle) return "the clock";
    }
    if (layout_.line && layout_.column) {
      const auto line = layout_.line->number(tokens_);
      const auto column = layout_.column->number(tokens_);
      if (!line || !column) return "the beam position";
      seen.beam = beam_at(*line, *column - layout_.first_column);
    }
    return {};
  }

  const CpuLayout& cpu_;
  TextLayout layout_;
  FieldReader fields_;
  CachingAssembler assembler_;
  Listing listing_;

  Tokens tokens_;
  std::vector<NamedValue> values_;
  RegisterRow registers_;  // as last shown
  bool begun_ = false;
  std::size_t pc_width_ = 0;
  std::size_t value_count_ = 0;
  std::size_t last_size_ = 0;
  std::size_t last_width_ = 0;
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
