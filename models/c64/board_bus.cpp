// The accesses that are more than a load or a store.

#include "models/c64/board.hpp"
#include "models/lender.hpp"

namespace latchtrace::c64 {

namespace {

enum class IoChip : std::uint8_t { Vic, Sid, Colours, Cia1, Cia2, Cartridge };

constexpr IoChip io_chip_at(std::uint16_t address) {
  if (address < 0xd400) return IoChip::Vic;
  if (address < 0xd800) return IoChip::Sid;
  if (address < 0xdc00) return IoChip::Colours;
  if (address < 0xdd00) return IoChip::Cia1;
  return address < 0xde00 ? IoChip::Cia2 : IoChip::Cartridge;
}

constexpr unsigned cia_register_of(std::uint16_t address) { return address % 16; }

// CIA 2's port A. The serial outputs pull their lines low when they are high.
constexpr std::uint8_t video_bank_bits = 0x03;
constexpr std::uint8_t attention_out = 0x08;
constexpr std::uint8_t clock_out = 0x10;
constexpr std::uint8_t data_out = 0x20;
constexpr std::uint8_t clock_in = 0x40;
constexpr std::uint8_t data_in = 0x80;

constexpr std::uint16_t vic_base = 0xd000;
constexpr AddressRange io_page{vic_base, 0xdfff};
constexpr std::uint8_t light_pen_bit = 0x10;  // of CIA 1's port B
constexpr std::uint8_t colour_bits = 0x0f;

constexpr std::string_view rom_name(Bank bank) {
  if (bank == Bank::Basic) return "BASIC";
  return bank == Bank::Kernal ? "KERNAL" : "character";
}

}  // namespace

// Colour RAM counts as memory.
inline Space Board::space_of(std::uint16_t address) const {
  const bool is_chip = map_.bank_at(address) == Bank::Io && io_chip_at(address) != IoChip::Colours;
  return is_chip ? Space::Chip : Space::Memory;
}

std::uint8_t Board::read_slowly(AccessKind kind, std::uint16_t address) {
  const std::uint8_t* page = address < ProcessorPort::size ? nullptr : map_.page_at(address);
  std::uint8_t value = page != nullptr ? page[address % MemoryMap::page_size] : 0xff;
  if (now_ >= vic_.next_bus_request()) {
    const Cycle granted = vic_.wait_for_bus(now_, value);
    log_.stall(granted - std::exchange(now_, granted));
  }
  if (page == nullptr) {
    value = read_unpaged(kind, address);
    if (lender_ != nullptr && space_of(address) == Space::Chip) [[unlikely]]
      value = lender_->read(step_pc_, address, value);
  } else if (kind == AccessKind::Read && map_.plain_page_at(address) == nullptr) {
    refuse_kernal_tables();
  }
  log_.access(kind, Width::Byte, space_of(address), address, value, now_++);
  return value;
}

// Only an instruction that names a table counts: a loop that copies the ROM, or takes noise from
// it, does as well with any bytes.
void Board::refuse_kernal_tables() {
  constexpr std::pair<Address, std::string_view> tables[] = {
      {0xeb81, "keys"},          {0xebc2, "shifted keys"},      {0xec03, "graphics keys"},
      {0xec78, "control keys"},  {0xecb8, "VIC-II's settings"}, {0xecb9, "VIC-II's settings"},
      {0xecf0, "screen's lines"}};
  if (is_firmware(map_.bank_at(step_pc_))) return;
  const mos6510::Mode mode = mos6510::opcodes[peek(step_pc_)].mode;
  if (mode != mos6510::Mode::Abx && mode != mos6510::Mode::Aby) return;
  const Address base = peek(step_pc_ + 1) | (peek(step_pc_ + 2) << 8U);
  for (const auto& [start, content] : tables) {
    if (base != start) continue;
    fail(
        "the instruction at ${:04x} reads ${:04x}, where Open ROMs does not have Commodore's table "
        "of the {}: give Commodore's KERNAL and BASIC with --rom",
        step_pc_, start, content);
  }
}

inline std::uint8_t Board::read_unpaged(AccessKind kind, std::uint16_t address) {
  const Bank bank = map_.bank_at(address);
  if (bank == Bank::Io) return read_io(address);
  if (bank == Bank::Ram) return port_.read(address, now_);
  if (bank == Bank::Open) return vic_.last_fetch(now_);
  if (kind == AccessKind::DummyRead) return 0;
  throw FirmwareNeeded(fmt::format("the instruction at ${:04x} reads ${:04x} in the {} ROM",
                                   step_pc_, address, rom_name(bank)));
}

inline std::uint8_t Board::read_io(std::uint16_t address) {
  switch (io_chip_at(address)) {
    case IoChip::Vic: {
      const std::uint8_t value = vic_.read(address, now_);
      if (Vic::is_collision_latch(address)) wire_vic();
      if (vic_.is_guessed(address)) guessed_flag_.note_read(log_.offset_of(now_));
      return value;
    }
    case IoChip::Sid:
      sid_.set_pot_x(keyboard_.second_button_is_held(cia1_.chip));
      return sid_.read(address, now_);
    case IoChip::Colours:
      return (vic_.last_fetch(now_) & ~colour_bits) |
             (map_.colours()[address % MemoryMap::colour_ram_size] & colour_bits);
    case IoChip::Cia1:
      return read_cia(cia1_, address);
    case IoChip::Cia2:
      return read_cia(cia2_, address);
    case IoChip::Cartridge:
      break;
  }
  const std::uint8_t open_bus = vic_.last_fetch(now_);
  if (map_.cartridge() == nullptr) return open_bus;
  if (map_.cartridge()->read_io(address)) {
    vic_.catch_up(now_);
    select_memory();
  }
  return map_.cartridge()->peek_io(address, open_bus);
}

std::uint8_t Board::read_cia(WiredCia& cia, std::uint16_t address) {
  run_to(cia, now_);
  if (cia_register_of(address) <= cia::PortB) {
    const bool asks_drive =
        cia.source == Cia2Source && cia_register_of(address) == cia::PortA && drive_;
    sense_ports(cia, asks_drive ? drive_->held(now_) : SerialLines{});
  }
  const std::uint8_t value = cia.chip.read(address, now_);
  wire(cia);
  return value;
}

SerialLines Board::serial_lines() const {
  const std::uint8_t pins = cia2_.chip.port_a();
  return {(pins & attention_out) != 0, (pins & clock_out) != 0, (pins & data_out) != 0};
}

void Board::sense_ports(WiredCia& cia, SerialLines held_by_drive) {
  if (cia.source == Cia1Source) {
    const Keyboard::Pins pins = keyboard_.scan(cia.chip);
    cia.chip.set_port_inputs(pins.a, pins.b);
  } else {
    const SerialLines own = serial_lines();
    const unsigned pulled = (own.clock || held_by_drive.clock ? clock_in : 0) |
                            (own.data || held_by_drive.data ? data_in : 0);
    cia.chip.set_port_inputs(~pulled, 0xff);
  }
}

// An open bus gives zero bits here, as what it holds changes with every cycle.
std::uint8_t Board::peek(Address address) {
  const auto at = static_cast<std::uint16_t>(address);
  if (at < ProcessorPort::size) return port_.read(at, now_);
  if (const std::uint8_t* page = map_.page_at(at)) return page[at % MemoryMap::page_size];
  return map_.bank_at(at) == Bank::Io ? peek_io(at) : 0;
}

std::uint8_t Board::peek_io(std::uint16_t address) {
  switch (io_chip_at(address)) {
    case IoChip::Vic:
      vic_.catch_up(now_ - 1);
      return vic_.peek(address);
    case IoChip::Sid:
      sid_.set_pot_x(keyboard_.second_button_is_held(cia1_.chip));
      return sid_.peek(address, now_);
    case IoChip::Colours:
      return map_.colours()[address % MemoryMap::colour_ram_size];
    case IoChip::Cia1:
    case IoChip::Cia2: {
      WiredCia copy = io_chip_at(address) == IoChip::Cia1 ? cia1_ : cia2_;
      sense_ports(copy, {});
      return copy.chip.peek(address, now_);
    }
    case IoChip::Cartridge:
      break;
  }
  return map_.cartridge() != nullptr ? map_.cartridge()->peek_io(address, 0) : 0;
}

void Board::write_slowly(AccessKind kind, std::uint16_t address, std::uint8_t value) {
  log_.access(kind, Width::Byte, space_of(address), address, value, now_);
  if (kind == AccessKind::Write) log_.note_write(Width::Byte, address, value);
  write_anywhere(address, value, now_);
  ++now_;
}

void Board::poke(Address address, std::uint8_t value) {
  vic_.catch_up(last_cycle());
  write_anywhere(address, value, last_cycle());
}

void Board::write_anywhere(std::uint16_t address, std::uint8_t value, Cycle at) {
  if (address < ProcessorPort::size) {
    write_port(address, value, at);
  } else if (!map_.diverts_write(address)) {
    if (vic_.watches(address)) vic_.catch_up(at);
    map_.ram()[address] = value;
  } else if (map_.bank_at(address) == Bank::Io) {
    write_io(address, value, at);
  } else if (map_.bank_at(address) == Bank::Cartridge) {
    vic_.catch_up(at);
    map_.cartridge()->write_rom(address, value);
    select_memory();
  }
}

// The 6510 does not drive the data bus for its own port, so RAM takes what the VIC-II left there.
void Board::write_port(std::uint16_t address, std::uint8_t value, Cycle at) {
  map_.ram()[address] = vic_.last_fetch(at);
  const std::uint8_t lines = port_.lines();
  port_.write(address, value, at);
  if (datasette_) drive_tape_motor(at);
  if (port_.lines() == lines) return;
  map_.select(port_.lines());
  find_slow_blocks();
}

void Board::write_io(std::uint16_t address, std::uint8_t value, Cycle at) {
  switch (io_chip_at(address)) {
    case IoChip::Vic:
      return write_vic(address, value, at);
    case IoChip::Sid:
      return write_sid(address, value, at);
    case IoChip::Colours:
      map_.colours()[address % MemoryMap::colour_ram_size] = value & colour_bits;
      return;
    case IoChip::Cia1:
      return write_cia(cia1_, address, value, at);
    case IoChip::Cia2:
      return write_cia(cia2_, address, value, at);
    case IoChip::Cartridge:
      if (map_.cartridge() == nullptr || !map_.cartridge()->write_io(address, value)) return;
      vic_.catch_up(at);
      return select_memory();
  }
}

void Board::write_vic(std::uint16_t address, std::uint8_t value, Cycle at) {
  if (Vic::is_colour(address)) return vic_.write(address, value, at);
  vic_.catch_up(at);
  const std::uint8_t requests = vic_.interrupts().requests();
  vic_.write(address, value, at);
  if (requests != 0 && vic_.interrupts().requests() == 0) last_acknowledged_ = requests;
  wire_vic();
  find_slow_blocks();
}

void Board::write_sid(std::uint16_t address, std::uint8_t value, Cycle at) {
  const std::uint8_t audible = Sid::audible_bits(address);
  if (((sid_.written(address) ^ value) & audible) != 0) {
    log_.note_sound(at, machine_.chip_register(address), value & audible);
  }
  sid_.write(address, value, at);
}

// With no interrupt enabled, the VIC-II has no cause to refuse a collision with a stand-in glyph.
void Board::stop_cpu() { write_vic(vic_base + vic_register::InterruptMask, 0, last_cycle()); }

bool Board::make_store(Cycle at, Access write) {
  if (at >= frame_end()) return false;
  now_ = std::max(now_, at + 1);
  vic_.catch_up(last_cycle());
  const auto address = static_cast<std::uint16_t>(write.address());
  if (!io_page.contains(address) || io_chip_at(address) == IoChip::Colours) {
    write_anywhere(address, write.value(), last_cycle());
  } else if (write.is_chip()) {
    write_for_picture(address, write.value(), last_cycle());
  } else {
    map_.ram()[address] = write.value();
  }
  return true;
}

// Of the CIAs only the choice of the video bank shows, and the drive must not hear of the rest.
void Board::write_for_picture(std::uint16_t address, std::uint8_t value, Cycle at) {
  const IoChip chip = io_chip_at(address);
  if (chip == IoChip::Cia2 && cia_register_of(address) <= cia::DirectionB) {
    run_to(cia2_, at);
    cia2_.chip.write(address, value, at);
    select_video_memory();
  } else if (chip == IoChip::Cartridge ||
             (chip == IoChip::Vic &&
              address % vic_register::Mirror != vic_register::InterruptMask)) {
    write_io(address, value, at);
  }
}

void Board::write_cia(WiredCia& cia, std::uint16_t address, std::uint8_t value, Cycle at) {
  run_to(cia, at);
  const std::uint8_t earlier_pins = cia.chip.port_a();
  cia.chip.write(address, value, at);
  wire(cia);
  if (cia_register_of(address) > cia::DirectionB) return;
  if (cia.source == Cia1Source) return sense_light_pen(at);
  const std::uint8_t changed = cia.chip.port_a() ^ earlier_pins;
  if ((changed & video_bank_bits) != 0) {
    vic_.catch_up(at);
    select_video_memory();
  }
  if ((changed & (attention_out | clock_out | data_out)) != 0 && drive_)
    drive_->host_pulls(serial_lines(), at);
}

// The light pen shares its pin with the fire button of joystick 1, and a column of the keyboard.
void Board::sense_light_pen(Cycle at) {
  vic_.set_light_pen((keyboard_.scan(cia1_.chip).b & light_pen_bit) == 0, at);
  wire_vic();
}

void Board::select_memory() {
  map_.select(port_.lines());
  select_video_memory();
}

void Board::select_video_memory() {
  vic_.set_memory(map_.video_memory((~cia2_.chip.port_a() & video_bank_bits) * VideoMemory::size));
  find_slow_blocks();
}

}  // namespace latchtrace::c64
