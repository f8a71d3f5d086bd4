// Memory that nothing loaded or wrote decides a branch, reaches a chip, or is shown.

#include <fmt/core.h>

#include "analysis/undefined_bits.hpp"
#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/registers.hpp"
#include "lint/rules/blank_memory.hpp"
#include "lint/watchers.hpp"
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
    if (frame.number % frames_between_looks == 0) look_at_display(frame);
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
      visit_rows(segment.address, segment.size, 1, 0, [&](AddressRange all) { bits_.define(all); });
    for (const InputEvent& event : context_.header().input) {
      const auto poked = static_cast<Address>(event.code) & machine_.cpu.address_mask;
      if (event.device == Device::Poke) bits_.define({poked, poked});
    }
    constexpr Address exec_pointer = 4;
    for (const std::uint8_t byte : at_entry_.read(exec_pointer, 4))
      exec_base_ = exec_base_ << 8U | byte;
  }

  // A whole frame's at its start, which errs on the side of silence.
  void define_by_dma(const Frame& frame) {
    const auto define = [&](AddressRange range) { bits_.define(range); };
    for (const Transfer& transfer : frame.transfers)
      visit_rows(transfer.address, transfer.size, 1, 0, define);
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
      if (access.address() == 1 && access.is_write()) port_ = access.value();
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
      const std::uint32_t banks = port_ & default_banks;
      const bool in_basic = address >> 13U == 5 && (banks & 3U) == 3;
      const bool in_kernal = address >> 13U == 7 && (banks & 2U) != 0;
      const bool in_io = address >> 12U == 0xd && (banks & 3U) != 0;
      if (in_basic || in_kernal || in_io) return true;
    }
    if (bits_.origin_of(address) || allocation_of(address)) return false;
    const ByteView was = at_entry_.view(address, 1);
    if (!was.empty() && was.front() == access.value() >> (access.is_word() ? 8U : 0U)) return false;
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
    if (target - vic::sprite_x <= vic::sprite_x_high - vic::sprite_x) {
      sprite_places_.at(target - vic::sprite_x) = write.value;
    } else if (target == vic::sprite_enable) {
      shown_by_.insert_or_assign(vic::sprite_enable, write);
    } else if (target == vic::memory_layout || target == vic::bank_port) {
      shown_by_.insert_or_assign(vic::memory_layout, write);
    } else if (target - amiga::bplpt < amiga::sprpos - amiga::bplpt && target % 4 == 0 &&
               index_->frame().number % frames_between_looks == 0) {
      shown_by_.insert_or_assign(target, write);
    }
  }

  // Games park their unused sprites under the border.
  [[nodiscard]] bool is_in_window(std::uint32_t sprite) const {
    constexpr AddressRange columns{24, 343};
    constexpr AddressRange lines{50, 249};
    const std::uint32_t x = sprite_places_.at(2 * sprite) | (sprite_places_.back() >> sprite & 1U)
                                                                << 8U;
    return columns.contains(x) && lines.contains(sprite_places_.at(2 * sprite + 1));
  }

  [[nodiscard]] Address selector_of(const Displayed& area) const {
    const bool is_sprite = area.layer == Layer::Sprite || area.layer == Layer::SpritePointer;
    if (machine_.family == Family::C64) return is_sprite ? vic::sprite_enable : vic::memory_layout;
    return (is_sprite ? amiga::sprpt : amiga::bplpt) + 4 * area.number;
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
      // Which of its characters a screen uses is not known.
      if (area.layer == Layer::Characters || is_hidden) continue;
      Shown& sum = shown[{area.layer, area.number}];
      visit_rows(area.address, area.width, area.rows, area.stride, [&](AddressRange row) {
        const std::uint32_t blank = bits_.undefined_bytes(row);
        const bool is_colour = area.layer == Layer::Colours;
        if (blank != 0 && !sum.copy)
          sum.copy = bits_.first_copy(row, is_colour ? vic::colour_bits : 0xff);
        if (sum.blank == 0) sum.area = area;
        sum.blank += is_colour ? 0 : blank;
        sum.size += row.size();
      });
    }
    std::erase_if(shown, [&](const auto& entry) {
      const Shown& sum = entry.second;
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

  std::uint32_t port_ = default_banks;  // the 6510's
  std::array<std::uint8_t, vic::sprite_x_high - vic::sprite_x + 1> sprite_places_{};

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
