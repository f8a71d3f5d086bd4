#include "schemas/codec/formula_search.hpp"

#include <bitset>

#include "schemas/codec/predictor.hpp"

namespace latchtrace::codec {

namespace {

using enum Function;

constexpr Function address_functions[] = {Add, AddWord, AddInPage};
constexpr Function narrow_functions[] = {
    AddWithCarry,           SubtractWithCarry,      And, Or, Xor, ShiftLeft, ShiftRight,
    RotateLeftThroughCarry, RotateRightThroughCarry};
constexpr Function wide_functions[] = {Add,
                                       Subtract,
                                       SubtractFromX,
                                       And,
                                       Or,
                                       Xor,
                                       AddWord,
                                       SubtractWord,
                                       AddByte,
                                       ShiftLeft,
                                       ShiftRight,
                                       ShiftRightSigned,
                                       RotateLeft,
                                       RotateRight,
                                       Multiply,
                                       MultiplySigned,
                                       AddWithCarry,
                                       SubtractWithCarry,
                                       RotateLeftThroughCarry,
                                       RotateRightThroughCarry,
                                       SetBit,
                                       ClearBit,
                                       Divide,
                                       DivideSigned};
constexpr Function narrow_tests[] = {Subtract, TestMask};
constexpr Function wide_tests[] = {Subtract, SubtractFromX, TestBit, Add, SubtractWord};

// The flags that an instruction may set together, widest first.
constexpr std::uint32_t narrow_flag_masks[] = {0x82, 0x83, 0xc3, 0xc2};
constexpr std::uint32_t wide_flag_masks[] = {0x0f, 0x1f, 0x04};

// What can stand for x: one slot, two that hold the halves of a number, or a constant.
struct Source {
  Slot low;
  Slot high;
  std::uint32_t constant = 0;
};

template <Cpu cpu>
class Search {
  static constexpr Slots slots{cpu};

 public:
  explicit Search(const SearchTask& task)
      : task_(task),
        recipe_(task.recipe),
        target_(recipe_.formulas[task.index].target),
        blank_(constant_formula(slots, recipe_, target_, 0)),
        landmarks_(landmarks_of(slots, recipe_)) {
    for (Slot slot = 0; slot < slots.registers(); ++slot) available_.set(slot);
    available_.set(slots.zero());
    for (const Formula& earlier : std::span(recipe_.formulas).first(task.index)) {
      available_.set(earlier.target, !is_fixed(slots, earlier));
    }
  }

  std::optional<Formula> adapt(const Hint& hint) {
    Formula formula = hint.formula;
    if (!available_[formula.x] || !available_[formula.x_high] || !available_[formula.y]) return {};
    // An operand is a better reason for a constant than chance is, so those are tried first.
    for (std::size_t i = landmarks_.size(); i-- > 1;) {
      if (hint.formula.constant == 0 || hint.formula.constant != hint.landmarks[i]) continue;
      formula.constant = landmarks_[i];
      if (fits(formula)) return found_;
    }
    if (fits(hint.formula) || (is_address() && fits_with_any_constant(formula))) return found_;
    return {};
  }

  std::optional<Formula> run() {
    if (slots.is_value(target_) && !access_at(target_).is_write()) {
      find_beam();
      return found_;
    }
    gather_sources();
    if (target_ == slots.after(slots.status())) {
      find_flags() || find_status();
    } else {
      find_copy() || find_sum() || (!is_address() && find_result());
    }
    return found_;
  }

 private:
  [[nodiscard]] Access access_at(Slot slot) const {
    return recipe_.accesses[slots.access_of(slot)].pattern;
  }
  [[nodiscard]] bool is_address() const {
    return target_ == slots.next_pc() || (slots.is_access(target_) && !slots.is_value(target_));
  }

  [[nodiscard]] bool explains(const Formula& formula, const Sample& sample) const {
    if (formula.method != Method::Beam) {
      return predict<cpu>(formula, sample.values.data()) == sample.values[target_];
    }
    const std::uint32_t offset =
        sample.values[slots.count(recipe_.accesses.size()) + slots.access_of(target_)];
    BeamClock clock(task_.machine, sample.timing);
    return beam_value(clock.at(offset + formula.constant), formula) == sample.values[target_];
  }

  bool fits(const Formula& formula) {
    for (const Sample& sample : task_.samples) {
      if (!explains(formula, sample)) return false;
    }
    if (is_fixed(slots, formula)) return false;  // later formulas may already read this slot
    found_ = formula;
    return true;
  }

  // For formulas to which the constant adds.
  bool fits_with_any_constant(Formula formula) {
    const std::uint32_t* values = task_.samples.front().values.data();
    formula.constant = 0;
    const std::uint32_t gap = values[target_] - predict<cpu>(formula, values);
    formula.constant = sign_extended(gap, std::bit_width(formula.mask));
    if (formula.function == AddInPage) {
      const std::uint32_t low = (values[target_] - values[formula.y] - values[formula.x]) & 0xffU;
      const std::uint32_t page = values[target_] - (values[formula.x_high] << 8U);
      formula.constant = (page & 0xff00U) | low;
    }
    const auto same = std::ranges::find_if(landmarks_, [&](std::uint32_t at) {
      return ((at ^ formula.constant) & formula.mask) == 0;
    });
    if (same != landmarks_.end()) formula.constant = *same;
    return fits(formula);
  }

  void add_single(Slot slot) {
    if (available_[slot] && std::ranges::find(singles_, slot) == singles_.end()) {
      singles_.push_back(slot);
    }
  }

  void gather_reads() {
    constexpr std::size_t most_reads = 4;
    std::vector<Slot> reads;
    for (unsigned i = recipe_.accesses.size(); i-- > 0 && reads.size() < most_reads;) {
      const Access access = recipe_.accesses[i].pattern;
      const bool counts = access.kind() == AccessKind::Read || access.kind() == AccessKind::Fetch;
      if (counts && available_[slots.value(i)]) reads.push_back(slots.value(i));
    }
    for (std::size_t i = 0; i < reads.size(); ++i) {
      add_single(reads[i]);
      // A long operand begins in the code, and ends in the next word that is fetched.
      if (slots.is_wide() && available_[slots.code()] &&
          access_at(reads[i]).kind() == AccessKind::Fetch)
        sources_.push_back({reads[i], slots.code()});
      if (i == 0) continue;
      const Source late_low{reads[i - 1], reads[i]};
      const Source early_low{reads[i], reads[i - 1]};
      sources_.push_back(slots.is_wide() ? late_low : early_low);
      sources_.push_back(slots.is_wide() ? early_low : late_low);
    }
  }

  void gather_sources() {
    gather_reads();
    if (slots.is_register(target_) && blank_.old != slots.status()) add_single(blank_.old);
    if constexpr (slots.is_wide()) {
      // Where a 68000 opcode and its first extension word name registers.
      const std::uint32_t code = recipe_.code;
      for (const unsigned number : {(code >> 16U) & 7U, (code >> 25U) & 7U}) {
        add_single(m68000_register::D0 + number);
        add_single(m68000_register::A0 + number);
      }
      add_single((code >> 12U) & 15U);
      if (is_address()) add_single(recipe_.third_word >> 12U);
      if (is_address()) add_single(m68000_register::Sp);
      add_single(slots.code());
    } else {
      for (Slot slot = 0; slot < mos6510_register::Status; ++slot) add_single(slot);
    }
    for (const Slot slot : singles_) sources_.push_back({slot, slots.zero()});
    std::vector<std::uint32_t> constants(landmarks_.rbegin(), landmarks_.rend() - 2);
    constants.insert(constants.end(), {1, 0, ~0U, 16});
    for (auto at = constants.begin(); at != constants.end(); ++at) {
      if (std::find(constants.begin(), at, *at) == at) {
        constants_.push_back({slots.zero(), slots.zero(), *at});
      }
    }
  }

  // The blank formula at each width that the target can take, the likeliest first.
  [[nodiscard]] std::vector<Formula> widths() const {
    std::vector<Formula> result;
    const auto add = [&](std::uint8_t bits, std::uint32_t mask, std::uint8_t shift) {
      result.push_back(blank_);
      result.back().bits = bits;
      result.back().mask = mask;
      result.back().shift = shift;
    };
    if (is_address()) {
      add(32, blank_.mask, 0);
      if (!slots.is_wide()) add(8, 0xff, 0);
    } else if (blank_.mask == 0xff) {
      add(8, 0xff, 0);
    } else if (blank_.mask == 0xffff) {
      add(16, 0xffff, 0);
      add(32, 0xffff, 16);
      add(32, 0xffff, 0);
    } else {
      for (const std::uint8_t bits : likely_bits()) add(bits, low_bits(bits), 0);
    }
    return result;
  }

  [[nodiscard]] std::vector<std::uint8_t> likely_bits() const {
    if (!slots.is_wide()) return {8};
    const unsigned line = recipe_.code >> 28U;
    const unsigned size = line == 1   ? 0
                          : line == 3 ? 1
                          : line == 2 ? 2
                                      : (recipe_.code >> 22U) & 3U;
    const bool whole = blank_.old >= m68000_register::A0 && blank_.old <= m68000_register::Sp;
    if (whole || size == 2) return {32, 16, 8};
    if (size == 0) return {8, 16, 32};
    return {16, 32, 8};
  }

  static Formula with(Formula formula, Method method, Function function, Source x, Slot y) {
    formula.method = method;
    formula.function = function;
    formula.x = x.low;
    formula.x_high = x.high;
    formula.constant = x.constant;
    formula.y = y;
    return formula;
  }

  // Any slot may be copied: MOVEM names its registers in a mask.
  bool find_copy() {
    std::vector<Source> sources = sources_;
    for (Slot slot = 0; slot < slots.count(recipe_.accesses.size()); ++slot) {
      if (!available_[slot] || slot == slots.zero()) continue;
      sources.push_back({slot, slots.zero()});
      if (slots.is_value(slot) && slot > slots.value(0) && available_[slot - 2]) {
        sources.push_back({slot, static_cast<Slot>(slot - 2)});
      }
    }
    for (const Formula& width : widths()) {
      for (const Source source : sources) {
        if (fits(with(width, Method::Copy, X, source, slots.zero()))) return true;
        if (source.high != slots.zero() || width.bits != 32 || is_address()) continue;
        if (fits(with(width, Method::Result, AddWord, {slots.zero(), slots.zero()}, source.low)))
          return true;
      }
    }
    return false;
  }

  bool find_sum() {
    std::vector<Source> sources = sources_;
    sources.push_back({slots.zero(), slots.zero()});
    if (is_address() && slots.is_access(target_) && target_ > slots.address(0) &&
        available_[target_ - 2]) {
      sources.push_back({static_cast<Slot>(target_ - 2), slots.zero()});
    }
    // An operand that changes by itself is the low or the high byte of an address.
    if (is_address() && !slots.is_wide()) {
      for (const Slot slot : singles_) sources.push_back({slots.zero(), slot});
    }
    for (const Formula& width : widths()) {
      for (const Source source : sources) {
        if (width.shift == 0 &&
            fits_with_any_constant(with(width, Method::Copy, X, source, slots.zero())))
          return true;
      }
      if (!is_address() && width.bits != 32) continue;
      for (const Function function : address_functions) {
        if (function == (slots.is_wide() ? AddInPage : AddWord)) continue;
        for (const Source source : sources) {
          for (const Slot y : singles_) {
            if (fits_with_any_constant(with(width, Method::Result, function, source, y)))
              return true;
          }
        }
      }
    }
    return false;
  }

  bool try_functions(const Formula& base, Method method, std::span<const Function> functions) {
    for (const Function function : functions) {
      for (const std::vector<Source>* sources : {&sources_, &constants_}) {
        for (const Source source : *sources) {
          for (const Slot y : singles_) {
            if (fits(with(base, method, function, source, y))) return true;
          }
        }
      }
    }
    return false;
  }

  bool find_result() {
    const auto functions =
        slots.is_wide() ? std::span<const Function>(wide_functions) : narrow_functions;
    return std::ranges::any_of(widths(), [&](const Formula& width) {
      return try_functions(width, Method::Result, functions);
    });
  }

  // The flags of something that the step computed anyway.
  bool find_flags_of_results(Formula flags) {
    for (const Formula& earlier : std::span(recipe_.formulas).first(task_.index)) {
      const bool is_result =
          slots.is_register(earlier.target) ||
          (slots.is_value(earlier.target) && access_at(earlier.target).kind() == AccessKind::Write);
      if (!is_result || !available_[earlier.target]) continue;
      const Source x{earlier.x, earlier.x_high, earlier.constant};
      const Source step{slots.zero(), slots.zero(), earlier.constant};
      const Source back{slots.zero(), slots.zero(), 0 - earlier.constant};
      const bool counts =
          slots.is_wide() && earlier.method == Method::Copy && earlier.constant != 0;
      if ((earlier.method == Method::Result &&
           fits(with(flags, Method::Flags, earlier.function, x, earlier.y))) ||
          fits(with(flags, Method::Flags, X, {earlier.target, slots.zero()}, slots.zero())) ||
          (counts && (fits(with(flags, Method::Flags, Add, step, earlier.x)) ||
                      fits(with(flags, Method::Flags, Subtract, back, earlier.x))))) {
        return true;
      }
    }
    return false;
  }

  bool find_flags() {
    const auto masks =
        slots.is_wide() ? std::span<const std::uint32_t>(wide_flag_masks) : narrow_flag_masks;
    const auto tests = slots.is_wide() ? std::span<const Function>(wide_tests) : narrow_tests;
    const auto for_each_width = [&](auto attempt) {
      for (const std::uint8_t bits : likely_bits()) {
        for (const std::uint32_t mask : masks) {
          Formula flags = blank_;
          flags.bits = bits;
          flags.mask = mask;
          if (attempt(flags)) return true;
        }
      }
      return false;
    };
    return for_each_width([&](const Formula& flags) { return find_flags_of_results(flags); }) ||
           for_each_width([&](const Formula& flags) {
             return std::ranges::any_of(
                        sources_,
                        [&](Source source) {
                          return fits(with(flags, Method::Flags, X, source, slots.zero()));
                        }) ||
                    try_functions(flags, Method::Flags, tests);
           });
  }

  // Bits that are forced, or that are pulled from the stack.
  bool find_status() {
    Formula formula = blank_;
    formula.mask = 0;
    for (const Sample& sample : task_.samples) {
      formula.mask |= sample.values[target_] ^ sample.values[blank_.old];
    }
    formula.constant = task_.samples.front().values[target_] & formula.mask;
    if (fits(formula)) return true;
    formula.mask = slots.is_wide() ? 0xa71f : 0xcf;
    for (unsigned i = 0; i < recipe_.accesses.size(); ++i) {
      const Source read{slots.value(i), slots.zero()};
      if (available_[read.low] && fits(with(formula, Method::Copy, X, read, slots.zero())))
        return true;
    }
    return false;
  }

  void find_beam() {
    constexpr int farthest = 16;  // clocks between an access's start and the counter that it sees
    Formula formula = blank_;
    formula.method = Method::Beam;
    for (int distance = 0; distance <= 2 * farthest; ++distance) {
      formula.constant = unzigzag(distance);
      for (const std::uint8_t shift : {8, 0}) {
        formula.shift = shift;
        if (fits(formula)) return;
      }
    }
  }

  const SearchTask& task_;
  const Recipe& recipe_;
  Slot target_;
  Formula blank_;
  Landmarks landmarks_;
  std::bitset<max_slots> available_;
  std::vector<Slot> singles_;  // what can stand for y
  std::vector<Source> sources_;
  std::vector<Source> constants_;
  std::optional<Formula> found_;
};

}  // namespace

std::optional<Formula> adapt_hint(const SearchTask& task, const Hint& hint) {
  return with_cpu(task.machine.cpu.id,
                  [&](auto cpu) { return Search<cpu.value>(task).adapt(hint); });
}

std::optional<Formula> search_formula(const SearchTask& task) {
  return with_cpu(task.machine.cpu.id, [&](auto cpu) { return Search<cpu.value>(task).run(); });
}

}  // namespace latchtrace::codec
