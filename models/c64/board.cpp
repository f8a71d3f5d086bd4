#include "models/c64/board.hpp"

#include "models/lender.hpp"

namespace latchtrace::c64 {

namespace {

cia::Cia cia_in(const Machine& machine) {
  const std::uint32_t mains_hz = revision_in(machine).lines == mos6569.lines ? 50 : 60;
  return has_hmos_chips(machine) ? cia::Cia::mos8521(machine.clock_hz, mains_hz)
                                 : cia::Cia::mos6526(machine.clock_hz, mains_hz);
}

void describe_cia(std::string_view name, const cia::Cia& cia, Cycle now,
                  std::vector<ChipValue>& values) {
  const auto add = [&](std::string_view part, std::uint32_t value) {
    values.push_back({fmt::format("{} {}", name, part), value});
  };
  const auto counter = [&](unsigned low) {
    return cia.peek(low, now) | (cia.peek(low + 1, now) << 8U);
  };
  add("port A", cia.port_a());
  add("port B", cia.port_b());
  add("direction A", cia.direction_a());
  add("direction B", cia.direction_b());
  add("timer A", counter(cia::TimerALow));
  add("timer B", counter(cia::TimerBLow));
  add("latch A", cia.timer_a().latch());
  add("latch B", cia.timer_b().latch());
  add("control A", cia.peek(cia::ControlA, now));
  add("control B", cia.peek(cia::ControlB, now));
  add("interrupt flags", cia.peek(cia::InterruptControl, now));
  add("interrupt mask", cia.interrupt_mask());
}

}  // namespace

std::unique_ptr<C64> make_c64(const Machine& machine, const Roms& roms,
                              std::unique_ptr<Cartridge> cartridge) {
  return std::make_unique<Board>(machine, roms, std::move(cartridge));
}

Board::Board(const Machine& machine, const Roms& roms, std::unique_ptr<Cartridge> cartridge)
    : machine_(machine),
      vic_(revision_in(machine), log_, interrupt_log_),
      cia1_{cia_in(machine), Cia1Source},
      cia2_{cia_in(machine), Cia2Source},
      sid_(has_hmos_chips(machine) ? mos8580 : mos6581),
      map_(roms, std::move(cartridge)) {
  select_memory();
  constexpr std::uint8_t stack_after_reset = 0xfd;
  const std::uint16_t start = peek(mos6510::reset_vector) | (peek(mos6510::reset_vector + 1) << 8U);
  set_cpu_registers({.pc = start, .sp = stack_after_reset, .status = mos6510::InterruptBit});
  open_log();
}

void Board::catch_up() {
  vic_.catch_up(now_ - 1);
  wire_vic();
  run_to(cia1_, last_cycle());
  run_to(cia2_, last_cycle());
  interrupt_log_.flush(now_, log_);
}

void Board::open_log() {
  frame_start_ = now_ - now_ % frame_length();
  log_.open({.origin = frame_start_, .length = static_cast<std::uint32_t>(frame_length())},
            registers());
}

void Board::take_frame(Frame& out) {
  catch_up();
  log_.close(now_, out);
  if (canvas() != nullptr) canvas()->forget_frames_before(frame_end());
  open_log();
  guessed_flag_.follow(out);
}

void Board::enter(const CpuRegisters& registers, Beam at) {
  const Cycle target = Cycle{at.line} * machine_.columns + at.column;
  now_ += (target - now_ % frame_length() + frame_length()) % frame_length();
  catch_up();
  set_cpu_registers(registers);
  open_log();
}

void Board::apply(const InputEvent& input) {
  if (input.device == Device::Poke) return poke(input.code & 0xffff, input.value);
  if (input.device == Device::Disk)
    return drive_ ? drive_->insert(input.value, now_) : require_disk(input.value, 1);
  if (input.device == Device::Key && input.code == Keyboard::restore_key) {
    const bool was_held = std::exchange(restore_held_, input.value != 0);
    if (restore_held_ && !was_held) press_restore();
    return;
  }
  keyboard_.apply(input);
  sense_light_pen(last_cycle());
}

Registers Board::registers() const {
  register_row_ = cpu_.register_row();
  return register_row_;
}

CpuRegisters Board::cpu_registers() const {
  const mos6510::Alu& alu = cpu_.registers();
  return {cpu_.pc(), alu.a, alu.x, alu.y, alu.sp, alu.status};
}

void Board::set_cpu_registers(const CpuRegisters& registers) {
  if (registers.pc != cpu_.pc()) step_pc_ = registers.pc;
  cpu_.set_registers(registers.pc, {.a = registers.a,
                                    .x = registers.x,
                                    .y = registers.y,
                                    .sp = registers.sp,
                                    .status = registers.status});
}

std::string Board::crash_reason() const {
  const std::string_view advice = traps_ ? traps_->crash_advice() : "";
  if (cpu_.jammed()) return fmt::format("the CPU jammed at ${:04x}{}", cpu_.pc(), advice);
  return traps_ ? traps_->crash_reason(*this) + std::string(advice) : "";
}

void Board::set_traps(std::unique_ptr<Traps> traps, const std::vector<Address>& addresses) {
  traps_ = std::move(traps);
  for (std::uint8_t& marks : pc_marks_) marks &= ~Trapped;
  for (const Address address : addresses) pc_marks_.at(address) |= Trapped;
  constexpr std::uint16_t bits_above_8k = 0xe000;
  crossing_bits_ = traps_ && traps_->watches_crossings() ? bits_above_8k : 0;
  step_pc_ = cpu_.pc();
}

void Board::plug_in(std::unique_ptr<DiskDrive> drive) {
  drive_ = std::move(drive);
  drive_->host_pulls(serial_lines(), now_);
}

void Board::plug_in(std::unique_ptr<Datasette> datasette) {
  datasette_ = std::move(datasette);
  port_.press_play();
  drive_tape_motor(last_cycle());
}

void Board::lend(Lender& lender) {
  lender_ = &lender;
  for (Address pc = 0; pc < pc_marks_.size(); ++pc) {
    pc_marks_[pc] = (pc_marks_[pc] & ~Lent) | (lender.lends_to(pc) ? Lent : 0);
  }
  lender.patch_entry(*this);
}

void Board::set_register(std::size_t index, std::uint32_t value) {
  CpuRegisters registers = cpu_registers();
  *std::array{&registers.a, &registers.x, &registers.y, &registers.sp, &registers.status}.at(
      index) = value;
  set_cpu_registers(registers);
}

void Board::idle_to_frame_end() { now_ = std::max(now_, frame_end()); }

void Board::store(Address address, ByteView bytes) {
  vic_.catch_up(now_ - 1);
  for (const std::uint8_t byte : bytes) map_.ram()[address++ % MemoryMap::ram_size] = byte;
}

std::vector<RamRegion> Board::ram() {
  vic_.catch_up(now_ - 1);
  return {{0, map_.ram()}, {colour_ram_image, map_.colours()}};
}

std::vector<ChipValue> Board::chip_state() {
  vic_.catch_up(now_ - 1);
  std::vector<ChipValue> values{{"port direction", port_.read(0, now_)},
                                {"port data", port_.read(1, now_)}};
  vic_.describe(values);
  describe_cia("CIA 1", cia1_.chip, now_, values);
  describe_cia("CIA 2", cia2_.chip, now_, values);
  constexpr unsigned writable_sid_registers = 0x19;
  for (unsigned index = 0; index < writable_sid_registers; ++index) {
    values.push_back({fmt::format("D4{:02X}", index), sid_.written(index)});
  }
  return values;
}

void Board::transfer(StateArchive& archive) {
  archive(now_, cpu_, port_, interrupt_log_, vic_, cia1_.chip, cia2_.chip, sid_, keyboard_,
          last_acknowledged_, restore_held_, restore_unserved_, step_pc_, guessed_flag_);
  if (drive_) drive_->transfer(archive, now_);
  if (datasette_) archive(*datasette_);
  archive.require(next_tape_edge() >= now_);
  if (map_.cartridge() != nullptr) archive(*map_.cartridge());
  if (traps_) archive(*traps_);
  if (!archive.is_restoring()) return;
  archive.require(vic_.next_cycle() == now_ || vic_.next_cycle() == last_cycle() + 1);
  for (WiredCia* cia : {&cia1_, &cia2_}) cia->logged = cia->chip.request();
  select_memory();
  wire_vic();
  open_log();
}

void Board::draw(Drawing drawing) {
  vic_.catch_up(now_ - 1);
  vic_.draw(drawing);
}

void Board::report_dma(std::vector<DmaAccess>* accesses) {
  vic_.catch_up(now_ - 1);
  vic_.report_dma(accesses);
}

}  // namespace latchtrace::c64
