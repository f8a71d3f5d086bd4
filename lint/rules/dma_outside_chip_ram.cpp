// DMA uses a pointer that lies outside chip RAM. One that is set and never used does no harm.

#include <fmt/core.h>

#include "diff/explain/wording.hpp"
#include "lint/watchers.hpp"
#include "lint/written_registers.hpp"
#include "schemas/blit_area.hpp"

namespace latchtrace {

namespace {

constexpr Address disk_pointer = 0xdff020;
constexpr Address disk_length = 0xdff024;
constexpr Address copper_jump1 = 0xdff088;
// Each needs a second look at the trace.
constexpr std::size_t most_sprites_examined = 16;

class DmaOutsideChipRam : public Watcher {
 public:
  DmaOutsideChipRam(LintContext& context, std::size_t chip_ram)
      : context_(context), chip_ram_(chip_ram) {}

  void watch(const FrameIndex& index) override {
    const Frame& frame = index.frame();
    if (registers_.has_dma(amiga::copper_dma)) use(amiga::cop1lc, "the Copper");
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
    note_lost_sprites(frame);
  }

  void finish() override {
    for (const auto& [address, sprite] : lost_sprites_) {
      if (has_position(address, sprite.fetched)) complain(sprite.write, address, "a sprite");
    }
  }

 private:
  struct LostSprite {
    ChipWrite write;
    Cycle fetched = 0;
  };

  // A sprite whose control words come from the wrong place is most often not shown at all.
  void note_lost_sprites(const Frame& frame) {
    if (!registers_.has_dma(amiga::sprite_dma)) return;
    for (auto each = outside_.lower_bound(amiga::sprpt); each != outside_.end(); ++each) {
      const Address address = registers_.pointer(each->first);
      if (lost_sprites_.size() < most_sprites_examined || lost_sprites_.contains(address))
        lost_sprites_.insert_or_assign(address, LostSprite{each->second, frame.timing.origin});
    }
  }

  // The empty sprite that most programs give their unused channels has lost nothing.
  [[nodiscard]] bool has_position(Address sprite, Cycle time) const {
    History& history = context_.history;
    const std::optional<Write> stored = history.writes().last(byte_at(sprite), time);
    return (stored ? stored->byte(sprite) : history.byte_as_loaded(sprite).value_or(0)) != 0;
  }

  void on_write(const ChipWrite& write, ChipRole role) {
    const Address target = write.chip_register;
    registers_.note(write);
    if (role == ChipRole::Pointer && target % 4 == 0) {
      if (amiga::lies_outside_chip_ram(write.value, chip_ram_)) {
        outside_.insert_or_assign(target, write);
      } else {
        outside_.erase(target);
      }
    } else if (target == amiga::dmacon) {
      for (unsigned channel = 0; channel < paula_stream::channels; ++channel) {
        if ((write.value >> channel & 1U) != 0) hear(channel);
      }
    } else if (role == ChipRole::StartsBlit) {
      start_blit();
    } else if ((target == copper_jump1 || target == amiga::copjmp2) &&
               registers_.has_dma(amiga::copper_dma)) {
      use(target == copper_jump1 ? amiga::cop1lc : amiga::cop2lc, "the Copper");
    } else if (target == disk_length && (write.value & amiga::set_bits) != 0) {
      use(disk_pointer, "the disk");
    }
  }

  void start_blit() {
    constexpr Address pointers[] = {amiga::bltcpt + 8, amiga::bltcpt + 4, amiga::bltcpt,
                                    amiga::bltcpt + 12};
    const Blit blit{.control = registers_[amiga::bltcon0] << 16U | registers_[amiga::bltcon1]};
    std::uint32_t last_high = 0;
    for (const BlitChannel channel :
         {BlitChannel::A, BlitChannel::B, BlitChannel::C, BlitChannel::D}) {
      const Address pointer = pointers[static_cast<unsigned>(channel)];
      if (!blit_bounds(blit, channel) || !outside_.contains(pointer)) continue;
      // A bob's background is both a source and the destination.
      if (std::exchange(last_high, registers_[pointer]) != registers_[pointer])
        use(pointer, "a blit");
      outside_.erase(pointer);
    }
  }

  void hear(unsigned channel) {
    if (registers_.is_audible(channel)) use(WrittenRegisters::sample_pointer(channel), "the sound");
  }

  void use(Address pointer, std::string_view user) {
    const auto found = outside_.find(pointer);
    if (found == outside_.end()) return;
    const ChipWrite write = found->second;
    outside_.erase(found);
    complain(write, registers_.pointer(pointer), user);
  }

  void complain(const ChipWrite& write, Address address, std::string_view user) {
    const Address pointer = write.chip_register;
    // The planes or sprites of one picture are one mistake.
    const bool is_shown = pointer >= amiga::bplpt;
    const std::pair kind(is_shown ? user : "", write.value);
    if (is_shown && firsts_.try_emplace(kind, write.at.pc()).first->second != write.at.pc()) return;
    Complaint* complaint = context_.complaints.add(LintRule::DmaOutsideChipRam, write);
    if (complaint == nullptr) return;
    const std::string name = context_.header().symbols.describe(address);
    complaint->finding.chip_register = context_.machine().chip_register_name(pointer);
    complaint->say(
        fmt::format("{} points to {}{}, outside chip RAM: DMA reaches only the first {} KB, so {} "
                    "gets {} instead",
                    context_.register_name(pointer), hex_of(address, 3),
                    name.empty() ? "" : " (" + name_of_address(context_.header(), address) + ")",
                    chip_ram_ / 1024, user, hex_of(address % chip_ram_, 3)),
        context_.history.byte_as_loaded(address)
            ? "put the data in a chip section (`data_c`, `bss_c`, `__chip`), or allocate it with "
              "MEMF_CHIP"
            : "this machine has no RAM there: check how the address is worked out, or record with "
              "the --chip-ram that the program needs");
  }

  LintContext& context_;
  std::size_t chip_ram_;
  WrittenRegisters registers_;
  std::map<Address, LostSprite> lost_sprites_;  // by address, the last time
  std::map<Address, ChipWrite> outside_;        // by the register of the pointer's high word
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
