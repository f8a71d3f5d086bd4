// Memory that nothing loaded or wrote decides a branch, reaches a chip, or is shown.

#include <fmt/core.h>

#include "analysis/undefined_bits.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "lint/rules/blank_memory.hpp"
#include "lint/watchers.hpp"
#include "lint/written_registers.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

// What is shown is looked at this often, and must be blank at so many looks in a row: programs
// turn the display on a moment before they fill it.
constexpr std::uint64_t frames_between_looks = 8;
constexpr unsigned looks_at_blank = 4;
constexpr unsigned looks_at_a_copy = 2;

// A scrolling display fetches margins that it does not show. A C64's areas are listed whole, though
// a split screen shows only a part.
constexpr double least_blank_share = 0.125;
constexpr double least_blank_share_of_a_part = 0.9;

constexpr Address hunk_header_size = 8;
// Players park a channel on a word or two that nobody hears.
constexpr std::uint32_t shortest_sample = 32;  // bytes

// Calls `visit` with each of `rows` runs of `width` bytes.
void visit_rows(std::int64_t first, std::uint32_t width, std::uint32_t rows, std::int64_t stride,
                auto visit) {
  if (stride == width) width *= std::exchange(rows, 1);
  for (; rows > 0 && width > 0; --rows, first += stride) {
    if (first >= 0 && first + width <= chip_space)
      visit(AddressRange{static_cast<Address>(first), static_cast<Address>(first + width - 1)});
  }
}

std::string name_of_area(const Displayed& area) {
  switch (area.layer) {
    case Layer::Sprite:
      return fmt::format("sprite {}", area.number);
    case Layer::SpritePointer:
      return fmt::format("sprite {}'s pointer", area.number);
    case Layer::Bitplane:
      return fmt::format("bitplane {}", area.number + 1);
    case Layer::Screen:
      return "the screen";
    case Layer::Colours:
      return "the colour RAM";
    case Layer::Characters:
      return "the character set";
    case Layer::Bitmap:
      return "the bitmap";
  }
  std::abort();
}

class UninitialisedRead : public Watcher {
 public:
  explicit UninitialisedRead(LintContext& context)
      : context_(context),
        machine_(context.machine()),
        at_entry_(context.trace.keyframe(0)),
        uses_(machine_.cpu.id),
        bits_(machine_, [this](UndefinedBits::Use use, UndefinedRead origin, std::size_t step) {
          complain(use, origin, index_->moment(step));
        }) {}

  void watch(const FrameIndex& index) override {
    index_ = &index;
    const Frame& frame = index.frame();
    if (frame.number == 0) begin(frame);
    define_by_dma(frame);
    next_step_ = 0;
    const std::span<const StepAccess> data = index.data();
    auto made = data.begin();
    for (const StepSpan& span : index.spans()) {
      if (frame.steps[span.begin].kind == StepKind::Interrupt)
        flags_.at(span.depth - 1) = bits_.flags();
      for (; made != data.end() && made->step < span.end; ++made) follow(frame, *made);
      run_up_to(frame, span.end);
      if (span.ended) bits_.restore(flags_.at(span.ended->depth - 1));
    }
    for (const ChipWrite& write : index.chip_writes()) note(write);
    if (frame.number % frames_between_looks != 0) return;
    look_at_display(frame);
    listen();
  }

 private:
  struct Shown {
    Displayed area{};             // the first with blank bytes
    std::optional<Address> copy;  // the first byte that the program has filled from blank memory
    std::uint32_t blank = 0;
    std::uint32_t size = 0;
    unsigned looks = 0;
  };

  struct Allocation {
    AddressRange block;
    Moment call;
  };

  void begin(const Frame& frame) {
    for (const AddressRange blank : blank_at_entry(context_.header(), at_entry_, frame.before(0)))
      bits_.undefine(blank);
    for (const Segment& segment : context_.header().symbols.segments())
      define_loaded(segment.address, segment.size);
    for (const InputEvent& event : context_.header().input) {
      const auto poked = static_cast<Address>(event.code) & machine_.cpu.address_mask;
      if (event.device == Device::Poke) bits_.define({poked, poked});
    }
    c64_ram_ = at_entry_.read(0, 1U << 16U);
    c64_ram_[processor_port] = default_banks;
    constexpr Address exec_pointer = 4;
    exec_base_ = at_entry_.number(exec_pointer, 4);
  }

  // An Amiga's loader puts a hunk's size and the link to the next in front of it.
  void define_loaded(Address address, std::uint32_t size) {
    const Address header = machine_.relocates_programs ? std::min(address, hunk_header_size) : 0;
    visit_rows(address - header, size + header, 1, 0, [&](AddressRange all) { bits_.define(all); });
  }

  // A whole frame's at its start, which errs on the side of silence.
  void define_by_dma(const Frame& frame) {
    const auto define = [&](AddressRange range) { bits_.define(range); };
    for (const Transfer& transfer : frame.transfers) define_loaded(transfer.address, transfer.size);
    for (const Blit& blit : frame.blits) {
      const std::optional<AddressRange> bounds = blit_bounds(blit, BlitChannel::D);
      if (!bounds || draws_line(blit)) continue;
      const std::uint32_t width = std::min(2 * words_across(blit), bounds->size());
      const std::uint32_t rows = rows_down(blit);
      visit_rows(bounds->first, width, rows, rows > 1 ? (bounds->size() - width) / (rows - 1) : 0,
                 define);
    }
  }

  void follow(const Frame& frame, StepAccess made) {
    const Access access = made.access;
    if (access.is_chip()) return;
    if (machine_.family == Family::C64) {
      if (access.is_write()) c64_ram_[access.address() % c64_ram_.size()] = access.value();
    } else if (made.step >= next_step_ && frame.steps[made.step].code >> 24U == call_or_return) {
      follow_library(frame, made.step);
    }
    if (made.step < next_step_) return;
    if (bits_.undefined_registers() != 0) run_up_to(frame, made.step);
    if (!bits_.touches_undefined(access)) return;
    const bool is_read = !access.is_write();
    if (is_read && (is_known(access) || context_.is_firmware(frame.steps[made.step].pc))) return;
    bits_.execute(frame, made.step,
                  is_read ? UndefinedBits::Operand::InRam : UndefinedBits::Operand::Defined);
    next_step_ = made.step + 1;
  }

  // Of a read: it came from a ROM or the colour RAM, or from RAM that was filled unseen.
  bool is_known(Access access) {
    const Address address = access.address();
    if (machine_.family == Family::C64) {
      const std::uint32_t banks = c64_ram_[processor_port] & default_banks;
      const bool in_basic = address >> 13U == 5 && (banks & 3U) == 3;
      const bool in_kernal = address >> 13U == 7 && (banks & 2U) != 0;
      const bool in_io = address >> 12U == 0xd && (banks & 3U) != 0;
      if (in_basic || in_kernal || in_io) return true;
    }
    if (bits_.origin_of(address) || allocation_of(address)) return false;
    if (at_entry_.number(address, access.range().size()) == access.value()) return false;
    bits_.define(access.range());
    return true;
  }

  // Executes the steps before `end` that touch an undefined register.
  void run_up_to(const Frame& frame, std::size_t end) {
    for (; next_step_ < end && bits_.undefined_registers() != 0; ++next_step_) {
      if ((uses_.of(frame, next_step_) & bits_.undefined_registers()) != 0)
        bits_.execute(frame, next_step_, UndefinedBits::Operand::Defined);
    }
    next_step_ = std::max(next_step_, end);
  }

  void follow_library(const Frame& frame, std::size_t step) {
    if (may_call_library(frame.steps[step])) {
      if (context_.is_firmware(frame.steps[step].pc)) return;
      std::optional<LibraryCall> call = library_call_at(frame, step, exec_base_);
      if (!call) return;
      for (const AddressRange structure : call->fills) bits_.define(structure);
      if (call->blank_size != 0) allocating_ = {std::move(*call), index_->moment(step)};
    } else if (allocating_ && step + 1 < frame.steps.size() &&
               frame.steps[step + 1].pc == allocating_->first.return_address) {
      const Address block = frame.after(step)[m68000_register::D0];
      visit_rows(block, block != 0 ? allocating_->first.blank_size : 0, 1, 0,
                 [&](AddressRange all) {
                   bits_.undefine(all);
                   allocations_.insert_or_assign(block, Allocation{all, allocating_->second});
                 });
      allocating_.reset();
      define_by_dma(frame);
    }
  }

  Complaint* complain_of_read(UndefinedRead origin, std::string_view effect) {
    const Moment first = first_reads_.try_emplace(origin.address, origin.at).first->second;
    Complaint* complaint = context_.complaints.add(LintRule::UninitialisedRead, first);
    if (complaint == nullptr) return nullptr;
    complaint->say(fmt::format("nothing has loaded or written {}, and what is read there {}",
                               name_of_data(context_.header(), origin.address), effect),
                   advice_for(origin.address));
    return complaint;
  }

  void complain(UndefinedBits::Use use, UndefinedRead origin, Moment user) {
    constexpr std::string_view effects[] = {"decides a branch", "decides where a jump goes",
                                            "is written to a chip"};
    if (Complaint* complaint = complain_of_read(origin, effects[static_cast<std::size_t>(use)]))
      complaint->relate("used by", user);
  }

  void complain_of_copy(const Displayed& area, Address copy) {
    if (const std::optional<UndefinedRead> origin = bits_.origin_of(copy)) {
      complain_of_read(*origin, fmt::format("is shown in {}, at {}", name_of_area(area),
                                            name_of_data(context_.header(), copy)));
    }
  }

  [[nodiscard]] std::optional<Moment> allocation_of(Address address) const {
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin() || !std::prev(after)->second.block.contains(address))
      return std::nullopt;
    return std::prev(after)->second.call;
  }

  [[nodiscard]] std::string advice_for(Address address) const {
    return allocation_of(address)
               ? "allocate it with MEMF_CLEAR, or fill it before it is used"
               : "give it a value at the start: a real machine has there whatever was left in it";
  }

  void note(const ChipWrite& write) {
    const Address target = write.chip_register;
    registers_.note(write);
    const bool is_of_sound =
        target - amiga::audlc < paula_stream::channels * paula_stream::channel_stride;
    const bool is_of_display = target - amiga::bplpt < amiga::sprpos - amiga::bplpt &&
                               target % 4 == 0 &&
                               index_->frame().number % frames_between_looks == 0;
    if (is_of_sound || is_of_display || target == vic::sprite_enable) {
      shown_by_.insert_or_assign(target, write);
    } else if (target == vic::memory_layout || target == vic::bank_port) {
      shown_by_.insert_or_assign(vic::memory_layout, write);
    }
  }

  // Games park their unused sprites under the border.
  [[nodiscard]] bool is_in_window(std::uint32_t sprite) const {
    constexpr AddressRange columns{24, 343};
    constexpr AddressRange lines{50, 249};
    const std::uint32_t x = registers_[vic::sprite_x + 2 * sprite] |
                            (registers_[vic::sprite_x_high] >> sprite & 1U) << 8U;
    return columns.contains(x) && lines.contains(registers_[vic::sprite_y + 2 * sprite]);
  }

  [[nodiscard]] Address selector_of(const Displayed& area) const {
    const bool is_sprite = area.layer == Layer::Sprite || area.layer == Layer::SpritePointer;
    if (machine_.family == Family::C64) return is_sprite ? vic::sprite_enable : vic::memory_layout;
    return (is_sprite ? amiga::sprpt : amiga::bplpt) + 4 * area.number;
  }

  // In two of its four banks, the VIC-II sees that in place of the RAM.
  [[nodiscard]] bool is_character_rom(const Displayed& area) const {
    return machine_.family == Family::C64 && (area.address & 0x7000U) == 0x1000;
  }

  // The colour of a space is not seen.
  [[nodiscard]] std::optional<Address> first_shown_colour(const Frame& frame,
                                                          const Displayed& colours,
                                                          AddressRange row) const {
    const auto screen = std::ranges::find(frame.displayed, Layer::Screen, &Displayed::layer);
    const bool is_text =
        screen != frame.displayed.end() && (registers_[vic::control1] & vic::bitmap_mode) == 0;
    for (;; ++row.first) {
      const std::optional<Address> cell = bits_.first_copy(row, vic::colour_bits);
      if (!cell || !is_text) return cell;
      if (c64_ram_[(screen->address + *cell - colours.address) % c64_ram_.size()] != ' ')
        return cell;
      row.first = *cell;
    }
  }

  void listen() {
    for (unsigned channel = 0; channel < paula_stream::channels; ++channel) {
      const Address pointer = WrittenRegisters::sample_pointer(channel);
      const Address sample = registers_.pointer(pointer) & machine_.cpu.address_mask;
      const std::uint32_t size = 2 * registers_[pointer + amiga::audlen - amiga::audlc];
      const bool is_blank = registers_.is_audible(channel) && size >= shortest_sample &&
                            bits_.undefined_bytes({sample, sample}) != 0 &&
                            bits_.undefined_bytes({sample, sample + size - 1}) == size;
      unsigned& looks = blank_samples_.at(channel);
      looks = is_blank ? looks + 1 : 0;
      const auto writer = shown_by_.find(pointer);
      if (looks != looks_at_blank || writer == shown_by_.end()) continue;
      if (Complaint* complaint =
              context_.complaints.add(LintRule::UninitialisedRead, writer->second)) {
        complaint->say(
            fmt::format(
                "sound channel {} plays {} bytes from {}, which nothing has loaded or written",
                channel, size, name_of_data(context_.header(), sample)),
            advice_for(sample));
      }
    }
  }

  void look_at_display(const Frame& frame) {
    const auto is_main_layer = [](const Displayed& area) {
      return area.layer == Layer::Screen || area.layer == Layer::Characters ||
             area.layer == Layer::Bitmap;
    };
    const bool is_split = std::ranges::count_if(frame.displayed, is_main_layer) > 2;
    std::map<std::pair<Layer, std::uint32_t>, Shown> shown;
    for (const Displayed& area : frame.displayed) {
      const bool is_hidden =
          selector_of(area) == vic::sprite_enable && !is_in_window(area.number % 8);
      if (is_hidden || is_character_rom(area)) continue;
      Shown& sum = shown[{area.layer, area.number}];
      visit_rows(area.address, area.width, area.rows, area.stride, [&](AddressRange row) {
        const std::uint32_t blank = bits_.undefined_bytes(row);
        const bool is_colour = area.layer == Layer::Colours;
        if (blank != 0 && !sum.copy && area.layer != Layer::Characters)
          sum.copy = is_colour ? first_shown_colour(frame, area, row) : bits_.first_copy(row, 0xff);
        if (sum.blank == 0) sum.area = area;
        sum.blank += is_colour ? 0 : blank;
        sum.size += row.size();
      });
    }
    std::erase_if(shown, [&](const auto& entry) {
      const Shown& sum = entry.second;
      // Which of its characters a screen uses is not known.
      if (sum.area.layer == Layer::Characters) return sum.blank < sum.size;
      const bool is_part = is_split && is_main_layer(sum.area);
      return !sum.copy &&
             sum.blank <= sum.size * (is_part ? least_blank_share_of_a_part : least_blank_share);
    });
    for (auto& [key, sum] : shown) {
      const auto earlier = blank_areas_.find(key);
      sum.looks = earlier == blank_areas_.end() ? 1 : earlier->second.looks + 1;
      if (sum.copy && sum.looks >= looks_at_a_copy) {
        complain_of_copy(sum.area, *sum.copy);
      } else if (sum.looks == looks_at_blank) {
        complain_of_display(sum);
      }
    }
    blank_areas_ = std::move(shown);
  }

  void complain_of_display(const Shown& shown) {
    const auto selector = shown_by_.find(selector_of(shown.area));
    const std::optional<Moment> allocation = allocation_of(shown.area.address);
    if (!allocation && selector == shown_by_.end()) return;
    Complaint* complaint = context_.complaints.add(
        LintRule::UninitialisedRead, allocation ? Complaint::Where(*allocation) : selector->second);
    if (complaint == nullptr) return;
    complaint->say(
        fmt::format("{} is shown from {}, where nothing has loaded or written {} of its "
                    "{} bytes",
                    name_of_area(shown.area), name_of_data(context_.header(), shown.area.address),
                    shown.blank, shown.size),
        advice_for(shown.area.address));
    if (allocation && selector != shown_by_.end()) complaint->relate("shown by", selector->second);
  }

  static constexpr Address processor_port = 1;
  static constexpr std::uint32_t default_banks = 7;
  static constexpr std::uint32_t call_or_return = 0x4e;  // the first byte of JSR and RTS

  LintContext& context_;
  const Machine& machine_;
  KeyframeMemory at_entry_;
  RegisterUses uses_;
  UndefinedBits bits_;
  const FrameIndex* index_ = nullptr;
  std::size_t next_step_ = 0;  // the first of this frame that `bits_` has yet to be told of
  std::array<UndefinedBits::Flags, HandlerNesting::deepest + 2> flags_;  // of the code put off
  std::map<Address, Moment> first_reads_;  // that mattered: all reads of a byte are one mistake

  Bytes c64_ram_;  // as loaded or last stored, with the 6510's port
  WrittenRegisters registers_;
  std::array<unsigned, paula_stream::channels> blank_samples_{};  // at so many looks in a row

  Address exec_base_ = 0;
  std::optional<std::pair<LibraryCall, Moment>> allocating_;
  std::map<Address, Allocation> allocations_;

  std::map<Address, ChipWrite> shown_by_;  // the last write to each register that selects an area
  std::map<std::pair<Layer, std::uint32_t>, Shown> blank_areas_;  // at the last look
};

}  // namespace

std::unique_ptr<Watcher> watch_uninitialised_read(LintContext& context) {
  const std::span<const Chunk> chunks = context.trace.chunks();
  if (chunks.empty() || !chunks.front().has_keyframe) return nullptr;
  return std::make_unique<UninitialisedRead>(context);
}

}  // namespace latchtrace
