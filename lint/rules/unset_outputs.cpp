// Memory that nothing loaded or wrote is shown or played.

#include <fmt/core.h>

#include "diff/explain/wording.hpp"
#include "lint/rules/unset_memory.hpp"
#include "lint/written_registers.hpp"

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

// Players park a channel on a word or two that nobody hears.
constexpr std::uint32_t shortest_sample = 32;  // bytes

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

class UnsetOutputs : public Watcher {
 public:
  UnsetOutputs(LintContext& context, UnsetMemory& memory)
      : context_(context), machine_(context.machine()), memory_(memory) {}

  void watch(const FrameIndex& index) override {
    const bool looks = index.frame().number % frames_between_looks == 0;
    for (const ChipWrite& write : index.chip_writes()) note(write, looks);
    if (!looks) return;
    look_at_display(index.frame());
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

  void complain_of_copy(const Displayed& area, Address copy) {
    if (const std::optional<UndefinedRead> origin = memory_.bits.origin_of(copy)) {
      memory_.complain_of_read(*origin, fmt::format("is shown in {}, at {}", name_of_area(area),
                                                    name_of_data(context_.header(), copy)));
    }
  }

  void note(const ChipWrite& write, bool looks) {
    const Address target = write.chip_register;
    registers_.note(write);
    const bool is_of_sound =
        target - amiga::audlc < paula_stream::channels * paula_stream::channel_stride;
    const bool is_of_display =
        target - amiga::bplpt < amiga::sprpos - amiga::bplpt && target % 4 == 0 && looks;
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
      const std::optional<Address> cell = memory_.bits.first_copy(row, vic::colour_bits);
      if (!cell || !is_text) return cell;
      if (memory_.c64_ram[(screen->address + *cell - colours.address) % memory_.c64_ram.size()] !=
          ' ')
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
                            memory_.bits.undefined_bytes({sample, sample}) != 0 &&
                            memory_.bits.undefined_bytes({sample, sample + size - 1}) == size;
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
            memory_.advice_for(sample));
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
        const std::uint32_t blank = memory_.bits.undefined_bytes(row);
        const bool is_colour = area.layer == Layer::Colours;
        if (blank != 0 && !sum.copy && area.layer != Layer::Characters)
          sum.copy =
              is_colour ? first_shown_colour(frame, area, row) : memory_.bits.first_copy(row, 0xff);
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
    const std::optional<Moment> allocation = memory_.allocation_of(shown.area.address);
    if (!allocation && selector == shown_by_.end()) return;
    Complaint* complaint = context_.complaints.add(
        LintRule::UninitialisedRead, allocation ? Complaint::Where(*allocation) : selector->second);
    if (complaint == nullptr) return;
    complaint->say(
        fmt::format("{} is shown from {}, where nothing has loaded or written {} of its "
                    "{} bytes",
                    name_of_area(shown.area), name_of_data(context_.header(), shown.area.address),
                    shown.blank, shown.size),
        memory_.advice_for(shown.area.address));
    if (allocation && selector != shown_by_.end()) complaint->relate("shown by", selector->second);
  }

  LintContext& context_;
  const Machine& machine_;
  UnsetMemory& memory_;
  WrittenRegisters registers_;
  std::array<unsigned, paula_stream::channels> blank_samples_{};  // at so many looks in a row
  std::map<Address, ChipWrite> shown_by_;  // the last write to each register that selects an area
  std::map<std::pair<Layer, std::uint32_t>, Shown> blank_areas_;  // at the last look
};

}  // namespace

std::unique_ptr<Watcher> watch_unset_outputs(LintContext& context, UnsetMemory& memory) {
  return std::make_unique<UnsetOutputs>(context, memory);
}

}  // namespace latchtrace
