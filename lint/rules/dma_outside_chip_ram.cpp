// DMA uses a pointer that lies outside chip RAM. One that is set and never used does no harm.

#include <fmt/core.h>

#include "diff/explain/collision_hardware.hpp"
#include "diff/explain/registers.hpp"
#include "lint/watchers.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

constexpr Address disk_pointer = 0xdff020;
constexpr Address disk_length = 0xdff024;
constexpr Address copper_jump1 = 0xdff088;
constexpr Address volume_after_pointer = 8;
constexpr std::uint32_t dma_at_entry = 0x03f0;  // as the system leaves it

class DmaOutsideChipRam : public Watcher {
 public:
  DmaOutsideChipRam(LintContext& context, std::size_t chip_ram)
      : context_(context), chip_ram_(chip_ram) {}

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    if (is_on(amiga::copper_dma)) use(amiga::cop1lc, "the Copper");
    auto area = frame.displayed.begin();
    const auto display_until = [&](Cycle cycle) {
      for (; area != frame.displayed.end() && frame.cycle_of(area->offset) < cycle; ++area) {
        const bool is_sprite = area->layer == Layer::Sprite;
        use((is_sprite ? amiga::sprpt : amiga::bplpt) + 4 * area->number,
            is_sprite ? "a sprite" : "the display");
      }
    };
    for (const ChipWrite& write : index.chip_writes()) {
      if (write.chip_register >= amiga::color) continue;
      display_until(write.cycle);
      on_write(write, index.facts(write.chip_register).range.role);
    }
    display_until(std::numeric_limits<Cycle>::max());
    for (unsigned channel = 0; channel < paula_stream::channels; ++channel) hear(channel);
  }

 private:
  [[nodiscard]] bool is_on(std::uint32_t channel) const {
    return (dma_ & amiga::master_dma) != 0 && (dma_ & channel) != 0;
  }
  [[nodiscard]] std::uint32_t& value_of(Address chip_register) {
    return values_.at(chip_register / 2 % values_.size());
  }

  void on_write(const ChipWrite& write, ChipRole role) {
    const Address target = write.chip_register;
    value_of(target) = write.value;
    if (role == ChipRole::Pointer && target % 4 == 0) {
      if (amiga::lies_outside_chip_ram(write.value, chip_ram_)) {
        outside_.insert_or_assign(target, write);
      } else {
        outside_.erase(target);
      }
    } else if (target == amiga::dmacon) {
      const std::uint32_t bits = write.value & amiga::dma_switches;
      dma_ = (write.value & amiga::set_bits) != 0 ? dma_ | bits : dma_ & ~bits;
      for (unsigned channel = 0; channel < paula_stream::channels; ++channel) {
        if ((bits >> channel & 1U) != 0) hear(channel);
      }
    } else if (role == ChipRole::StartsBlit) {
      start_blit();
    } else if ((target == copper_jump1 || target == amiga::copjmp2) && is_on(amiga::copper_dma)) {
      use(target == copper_jump1 ? amiga::cop1lc : amiga::cop2lc, "the Copper");
    } else if (target == disk_length && (write.value & amiga::set_bits) != 0) {
      use(disk_pointer, "the disk");
    }
  }

  void start_blit() {
    constexpr Address pointers[] = {amiga::bltcpt + 8, amiga::bltcpt + 4, amiga::bltcpt,
                                    amiga::bltcpt + 12};
    const Blit blit{.control = value_of(amiga::bltcon0) << 16U | value_of(amiga::bltcon1)};
    std::uint32_t last_high = 0;
    for (const BlitChannel channel :
         {BlitChannel::A, BlitChannel::B, BlitChannel::C, BlitChannel::D}) {
      const Address pointer = pointers[static_cast<unsigned>(channel)];
      if (!blit_bounds(blit, channel) || !outside_.contains(pointer)) continue;
      // A bob's background is both a source and the destination.
      if (std::exchange(last_high, value_of(pointer)) != value_of(pointer)) use(pointer, "a blit");
      outside_.erase(pointer);
    }
  }

  void hear(unsigned channel) {
    const Address pointer = amiga::audlc + channel * paula_stream::channel_stride;
    if (is_on(1U << channel) && value_of(pointer + volume_after_pointer) != 0)
      use(pointer, "the sound");
  }

  void use(Address pointer, std::string_view user) {
    const auto found = outside_.find(pointer);
    if (found == outside_.end()) return;
    const ChipWrite write = found->second;
    outside_.erase(found);
    // The planes or sprites of one picture are one mistake.
    const bool is_shown = pointer >= amiga::bplpt;
    const std::pair kind(is_shown ? user : "", write.value);
    if (is_shown && firsts_.try_emplace(kind, write.at.pc()).first->second != write.at.pc()) return;
    Complaint* complaint = context_.complaints.add(LintRule::DmaOutsideChipRam, write);
    if (complaint == nullptr) return;
    const Address address = write.value << 16U | value_of(pointer + 2);
    const std::string name = context_.header().symbols.describe(address);
    complaint->finding.chip_register = context_.machine().chip_register_name(pointer);
    complaint->say(
        fmt::format("{} points to {}{}, outside chip RAM: DMA reaches only the first {} KB, so {} "
                    "gets {} instead",
                    context_.register_name(pointer), hex_of(address, 3),
                    name.empty() ? "" : " (" + name_of_address(context_.header(), address) + ")",
                    chip_ram_ / 1024, user, hex_of(address % chip_ram_, 3)),
        "put the data in a chip section (`data_c`, `bss_c`, `__chip`), or allocate it with "
        "MEMF_CHIP");
  }

  LintContext& context_;
  std::size_t chip_ram_;
  std::uint32_t dma_ = dma_at_entry;
  std::array<std::uint32_t, 256> values_{};  // as last written
  std::map<Address, ChipWrite> outside_;     // by the register of the pointer's high word
  std::map<std::pair<std::string_view, std::uint32_t>, Address> firsts_;
};

}  // namespace

std::unique_ptr<Watcher> watch_dma_outside_chip_ram(LintContext& context) {
  if (!context.machine().has_blitter) return nullptr;
  const std::optional<std::size_t> chip_ram = context.history.chip_ram_size();
  if (!chip_ram || *chip_ram == 0) return nullptr;
  return std::make_unique<DmaOutsideChipRam>(context, *chip_ram);
}

}  // namespace latchtrace
