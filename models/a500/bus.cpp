#include "models/a500/bus.hpp"

#include "models/a500/a500.hpp"
#include "models/a500/chipset.hpp"
#include "models/lender.hpp"
#include "models/m68000/state.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Address chip_space = 0x200000;
constexpr Address rom_space = 512 * kilobyte;
constexpr AddressRange cia_space{0xa00000, 0xbfffff};
// The custom chips answer wherever slow RAM could be and is not.
constexpr AddressRange custom_space{0xc00000, 0xdfffff};
constexpr AddressRange clock_space{0xd80000, 0xddffff};

// A ROM that is smaller than a bank repeats in it.
Bytes repeated_to(Bytes rom, std::size_t size) {
  const std::size_t period = rom.size();
  if (period == 0 || period >= size) return rom;
  rom.resize(size);
  for (std::size_t i = period; i < size; ++i) rom[i] = rom[i - period];
  return rom;
}

}  // namespace

Bus::Bus(Config config)
    : chip_bus_(config.chip_ram, log_),
      slow_ram_(config.slow_ram),
      fast_ram_(config.fast_ram),
      board_(config.announces_fast_ram ? config.fast_ram : 0),
      rom_(repeated_to(std::move(config.rom), bank_size)),
      extension_rom_(repeated_to(std::move(config.extension_rom), bank_size)),
      chips_(std::make_unique<Chipset>(
          *config.machine, chip_bus_, horizon_,
          Drive(std::move(config.disk), std::move(config.further_disks)))) {
  map_memory();
}

Bus::~Bus() = default;

void Bus::map_memory() {
  for (Address bank = 0; bank < banks_.size(); ++bank) {
    const Address address = bank << bank_bits;
    const bool is_custom = custom_space.contains(address) && !clock_space.contains(address);
    banks_[bank] = {.contended = is_custom, .device = is_custom ? Device::Custom : Device::None};
    if (cia_space.contains(address)) banks_[bank].device = Device::Cia;
  }
  if (board_.is_answering()) banks_[MemoryBoard::base >> bank_bits].device = Device::Board;
  map(0, chip_space, chip_bus_.ram(), {.contended = true, .writable = true});
  map(fast_ram_base, fast_ram_.size(), fast_ram_, {.writable = true});
  map(slow_ram_base, slow_ram_.size(), slow_ram_, {.contended = true, .writable = true});
  map(extension_rom_base, rom_space, extension_rom_.empty() ? rom_ : extension_rom_, {});
  map(rom_base, rom_space, rom_, {});
  if (chips_->rom_overlays_ram()) map(0, rom_space, rom_, {});
  std::ranges::transform(banks_, readable_.begin(), &Bank::bytes);
  std::ranges::transform(banks_, writable_.begin(),
                         [](const Bank& bank) { return bank.writable ? bank.bytes : nullptr; });
}

void Bus::map(Address first, Address size, std::span<std::uint8_t> bytes, Bank kind) {
  if (bytes.empty()) return;
  for (Address offset = 0; offset < size; offset += bank_size) {
    kind.bytes = &bytes[offset % bytes.size()];
    banks_[(first + offset) >> bank_bits] = kind;
  }
}

[[gnu::always_inline]] inline void Bus::wait_for_slot() {
  const std::optional<Slot> wait = known_wait(slot_ + 1);
  const Slot granted = wait ? slot_ + 1 + *wait : chips_->grant_cpu(slot_ + 1, horizon_);
  log_.stall((granted - 1 - slot_) * clocks_per_slot);
  slot_ = granted - 1;
}

// Only a wait for the Blitter makes a step outlast what an access's offset can say. The rest of
// such a step takes the calls that end in "anywhere", and so comes by here.
[[gnu::always_inline]] inline void Bus::mind_long_step() {
  constexpr Cycle longest_rest = 4096;
  if (log_.offset_in_step(now()) < Access::max_offset - longest_rest) [[likely]]
    return;
  log_.limit_offset(now());
  horizon_.slots_known = horizon_.slots_known_at_most = 0;
}

[[gnu::always_inline]] inline void Bus::wait_for(const Bank& bank) {
  if (bank.contended) wait_for_slot();
  mind_long_step();
}

[[gnu::noinline]] void Bus::run_chips_before(Slot slot) { chips_->run_before(slot); }

void Bus::catch_up() {
  horizon_.slots_known_at_most = never;
  run_chips_before(slot_);
  chips_->video().catch_up(slot_);
}

std::string Bus::console() const { return chips_->console().text(); }

void Bus::sleep(Cycle limit) {
  slot_ = std::max(slot_ + 1, std::min(horizon_.level_known, first_slot_from(limit)));
}

void Bus::wait_for_e_clock() {
  const Slot wait = e_clock_wait(slot_);
  log_.note_wait(wait * clocks_per_slot, false);
  slot_ += wait;
  mind_long_step();
}

void Bus::write_device(Device device, Address address, std::uint16_t word) {
  if (device == Device::Custom) chips_->write(register_at(address), word, slot_ + 1);
  if (device == Device::Board) {
    board_.write(address);
    map_memory();
  }
  if (device != Device::Cia) return;
  wait_for_e_clock();
  write_cias(address, word, slot_ - 1);
}

template <Width width>
inline std::uint16_t Bus::take_lines(std::uint16_t lines, Space space, Address address,
                                     AccessKind kind) {
  data_lines_ = lines;
  std::uint16_t value = width == Width::Word ? lines : byte_of(lines, address);
  if (lender_ != nullptr && space == Space::Chip) [[unlikely]] {
    value = lender_->read(lent_pc_, address, value) & (width == Width::Word ? 0xffffU : 0xffU);
  }
  end_access(kind, width, space, address, value);
  return value;
}

template <Width width>
[[gnu::noinline]] std::uint16_t Bus::read_device(Address address, AccessKind kind) {
  const Bank& bank = banks_[address >> bank_bits];
  std::uint16_t lines = data_lines_;
  if (bank.device == Device::Custom) {
    lines = chips_->read(register_at(address), lines, slot_ + 1);
  } else if (bank.device == Device::Cia) {
    wait_for_e_clock();
    lines = chips_->read_cias(address, lines, slot_ - 1);
  } else if (bank.device == Device::Board) {
    lines = board_.read(address);
  }
  return take_lines<width>(lines, bank.space(), address, kind);
}

// For an access that has the bus.
template <Width width>
[[gnu::always_inline]] inline std::uint16_t Bus::read_now(Address address, AccessKind kind) {
  if (const std::uint8_t* bank = readable_[address >> bank_bits]) {
    return load<width>(bank, address, kind);
  }
  std::uint16_t lines = 0;
  if (!chips_->read_polled((address & ~1U) - custom_base, slot_ + 1, lines)) {
    return read_device<width>(address, kind);
  }
  return take_lines<width>(lines, Space::Chip, address, kind);
}

template <Width width>
[[gnu::noinline]] std::uint16_t Bus::read_anywhere(Address address, AccessKind kind) {
  wait_for(banks_[address >> bank_bits]);
  return read_now<width>(address, kind);
}

[[gnu::noinline]] std::uint16_t Bus::fetch(Address address) {
  wait_for(banks_[address >> bank_bits]);
  const std::uint8_t* bank = readable_[address >> bank_bits];
  return bank != nullptr ? load<Width::Word>(bank, address, AccessKind::Fetch)
                         : read_device<Width::Word>(address, AccessKind::Fetch);
}

[[gnu::noinline]] std::uint32_t Bus::read_long_anywhere(Address address, AccessKind kind) {
  const std::uint32_t upper = read_word(address, kind);
  return (upper << 16U) | read_word((address + 2) % (banks_.size() * bank_size), kind);
}

[[gnu::noinline]] std::uint32_t Bus::read_long(Address address, AccessKind kind) {
  if (!are_slots_free<2>(address)) return read_long_anywhere(address, kind);
  std::array<std::uint16_t, 2> words{};
  Space space = Space::Memory;
  if (readable_[address >> bank_bits] != nullptr) {
    words = words_at<2>(address);
  } else if (address == custom_base + reg::VPOSR && lender_ == nullptr &&
             chips_->read_polled(reg::VHPOSR, slot_ + 3, words[1]) &&
             chips_->read_polled(reg::VPOSR, slot_ + 1, words[0])) {
    space = Space::Chip;
  } else {
    return read_long_anywhere(address, kind);
  }
  end_reads(kind, space, address, words);
  return (std::uint32_t{words[0]} << 16U) | words[1];
}

template <Width width>
[[gnu::always_inline]] inline std::uint16_t Bus::read(Address address, AccessKind kind) {
  return are_slots_free<1>(address) ? read_now<width>(address, kind)
                                    : read_anywhere<width>(address, kind);
}

[[gnu::noinline]] std::uint16_t Bus::read_word(Address address, AccessKind kind) {
  return read<Width::Word>(address, kind);
}

[[gnu::noinline]] std::uint8_t Bus::read_byte(Address address, AccessKind kind) {
  return read<Width::Byte>(address, kind);
}

template <Width width>
[[gnu::noinline]] void Bus::write_anywhere(Address address, std::uint16_t value) {
  const Bank bank = banks_[address >> bank_bits];
  wait_for(bank);
  if (bank.writable) {
    if (bank.contended && chip_bus_.is_watched(address)) chips_->video().catch_up(slot_ + 1);
    store<width>(bank.bytes, address, value);
    return;
  }
  // The 68000 puts a byte on both halves of the bus, and the chips take all of it.
  write_device(bank.device, address, width == Width::Word ? value : value * 0x0101U);
  end_write(width, bank.space(), address, value);
}

template <Width width>
[[gnu::always_inline]] inline void Bus::write(Address address, std::uint16_t value) {
  std::uint8_t* bank = writable_[address >> bank_bits];
  if (bank == nullptr || chip_bus_.is_watched(address) || !are_slots_free<1>(address)) [[unlikely]]
    return write_anywhere<width>(address, value);
  store<width>(bank, address, value);
}

[[gnu::noinline]] void Bus::write_word(Address address, std::uint16_t value) {
  write<Width::Word>(address, value);
}

[[gnu::noinline]] void Bus::write_byte(Address address, std::uint8_t value) {
  write<Width::Byte>(address, value);
}

void Bus::write_cias(Address address, std::uint16_t value, Slot slot) {
  const bool overlaid = chips_->rom_overlays_ram();
  chips_->write_cias(address, value, slot);
  if (chips_->rom_overlays_ram() != overlaid) map_memory();
}

// Every interrupt is autovectored, with no wait for the E clock.
unsigned Bus::acknowledge_interrupt(unsigned level) {
  slot_ += slots_per_access;
  return m68000::vectors::Autovector + level;
}

void Bus::reset_devices() {
  chips_->reset(slot_);
  board_.reset();
  map_memory();
}

std::uint8_t Bus::peek(Address address) {
  address %= banks_.size() * bank_size;
  run_chips_before(slot_);
  const Bank& bank = banks_[address >> bank_bits];
  if (bank.bytes != nullptr) return bank.bytes[address % bank_size];
  std::uint16_t word = data_lines_;
  if (bank.device == Device::Custom) word = chips_->peek(register_at(address), slot_);
  if (bank.device == Device::Cia) word = chips_->peek_cias(address, word, slot_);
  return byte_of(word, address);
}

void Bus::poke(Address address, std::uint8_t value) {
  const Bank& bank = banks_[(address >> bank_bits) % banks_.size()];
  if (bank.writable) bank.bytes[address % bank_size] = value;
}

void Bus::poke_chip(Address address, std::uint16_t value) {
  run_chips_before(slot_);
  const Device device = banks_[(address >> bank_bits) % banks_.size()].device;
  if (device == Device::Custom) chips_->write(register_at(address), value, slot_);
  if (device == Device::Cia) write_cias(address, (value & 0xffU) * 0x0101U, slot_);
}

void Bus::stop_cpu() {
  catch_up();
  chips_->stop_cpu(slot_);
}

// The chips take a write in the second slot of its access.
bool Bus::make_store(Cycle at, Access write, Cycle frame_end) {
  const Slot slot = at / clocks_per_slot + 1;
  if (slot > frame_end / clocks_per_slot) return false;
  if (slot > slot_) {
    slot_ = slot;
    run_chips_before(slot_);
  }
  const Address address = write.address() & (write.is_word() ? ~1U : ~0U);
  const Bank& bank = banks_[address >> bank_bits];
  const std::uint16_t word = write.is_word() ? write.value() : (write.value() & 0xffU) * 0x0101U;
  if (bank.device == Device::Custom) chips_->make_store(register_at(address), word, slot_);
  if (bank.device == Device::Cia) write_cias(address, word, slot_);
  if (!bank.writable) return true;
  if (chip_bus_.is_watched(address)) chips_->video().catch_up(slot_);
  poke(address, word >> 8U);
  if (write.is_word()) poke(address + 1, word);
  return true;
}

std::vector<RamRegion> Bus::ram() {
  std::vector<RamRegion> regions{{0, chip_bus_.ram()}};
  if (!fast_ram_.empty()) regions.push_back({fast_ram_base, fast_ram_});
  if (!slow_ram_.empty()) regions.push_back({slow_ram_base, slow_ram_});
  return regions;
}

void Bus::transfer(StateArchive& archive) {
  archive(slot_, data_lines_, board_);
  archive.require_within(0, StateArchive::longest_run, slot_);
  chips_->transfer(archive, slot_);
  map_memory();
}

}  // namespace latchtrace::a500
