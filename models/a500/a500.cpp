#include "models/a500/a500.hpp"

#include <bit>

#include "models/a500/chipset.hpp"
#include "models/a500/digest.hpp"
#include "models/a500/idle_loop.hpp"
#include "models/lender.hpp"
#include "models/m68000/core.hpp"

namespace latchtrace::a500 {
namespace {

constexpr Address address_mask = 0xffffff;
constexpr Address hook_page_size = 256;
// Four lines: a look that finds no idle loop costs about as much as two instructions.
constexpr Cycle clocks_between_looks = 1800;
constexpr std::uint32_t megabyte = kilobyte * kilobyte;

void check_ram(std::string_view kind, std::uint32_t size, std::uint32_t step, std::uint32_t most) {
  if (size % step == 0 && size <= most) return;
  fail("an A500 takes up to {} KB of {} RAM, in steps of {} KB, not {} KB", most / kilobyte, kind,
       step / kilobyte, size / kilobyte);
}

void check_rom(const Bytes& rom) {
  if (std::has_single_bit(rom.size()) && rom.size() <= megabyte / 2) return;
  fail("an A500's ROM has 256 KB or 512 KB, not {} bytes", rom.size());
}

void check(const Config& config) {
  const std::uint32_t chip = config.chip_ram;
  if (!std::has_single_bit(chip) || chip < megabyte / 4 || chip > 2 * megabyte) {
    fail("an A500 takes 256, 512, 1024 or 2048 KB of chip RAM, not {} KB", chip / kilobyte);
  }
  check_ram("slow", config.slow_ram, 256 * kilobyte, 1536 * kilobyte);
  check_ram("fast", config.fast_ram, 64 * kilobyte, 8 * megabyte);
  check_rom(config.rom);
  if (!config.extension_rom.empty()) check_rom(config.extension_rom);
}

class Amiga final : public A500 {
 public:
  explicit Amiga(Config config) : machine_(*config.machine), cpu_(std::move(config)) {
    open_log();
    cpu_.reset();
    open_log();
  }

  Halt run(const RunLimits& limits) override {
    return lender_ != nullptr ? run_steps<true>(limits) : run_steps<false>(limits);
  }
  void take_frame(Frame& out) override;
  void apply(const InputEvent& input) override {
    if (input.device != Device::Poke) return bus().chips().apply(input, bus().slot());
    const auto byte = static_cast<std::uint8_t>(input.value);
    write_memory(input.code & address_mask, {&byte, 1});
  }

  [[nodiscard]] Cycle now() const override { return cpu_.bus().now(); }
  [[nodiscard]] Address pc() const override { return cpu_.state().pc & address_mask; }
  [[nodiscard]] Registers registers() const override { return cpu_.state().registers; }
  [[nodiscard]] std::string crash_reason() const override;
  [[nodiscard]] std::string console() const override;

  std::uint8_t peek(Address address) override { return bus().peek(address); }
  std::vector<ChipValue> chip_state() override {
    bus().catch_up();
    return bus().chips().state(machine_, bus().slot());
  }
  std::vector<RamRegion> ram() override {
    bus().catch_up();
    return bus().ram();
  }
  void transfer(StateArchive& archive) override;

  void draw(Drawing drawing) override {
    bus().catch_up();
    denise().draw(machine_, drawing);
  }
  Canvas* canvas() override { return denise().canvas(); }
  void report_dma(std::vector<DmaAccess>* accesses) override {
    bus().catch_up();
    bus().chip_bus().report_to(accesses);
  }

  EventLog& log() override { return bus().log(); }
  void lend(Lender& lender) override {
    lender_ = &lender;
    keeping_prefetch([&] { lender.patch_entry(*this); });
  }
  void stop_cpu() override { bus().stop_cpu(); }
  bool make_store(Cycle at, Access write) override {
    return bus().make_store(at, write, beam_.open_frame_end());
  }
  void idle_to_frame_end() override {
    bus().idle(std::max<Cycle>(beam_.open_frame_end() - now(), 0));
  }

  void set_host(std::unique_ptr<Host> host) override { host_ = std::move(host); }
  [[nodiscard]] const Host& host() const override { return *host_; }
  void hook(std::vector<AddressRange> instructions) override;
  void print(std::string_view text) override {
    for (const char letter : text) bus().chips().console().put(letter);
  }
  void clear_console() override { bus().chips().console().clear(); }
  DriveState drive() override {
    bus().catch_up();
    const Drive& drive = bus().chips().drive();
    return {drive.has_disk(), drive.disk_number(), drive.changes()};
  }
  std::uint16_t last_written(Address address) override {
    return bus().chips().last_written(register_at(address));
  }
  std::uint8_t read_cia(Address address) override {
    return bus().chips().read_cias(address, 0, bus().slot()) >> (address % 2 == 0 ? 8U : 0U);
  }
  void write_memory(Address address, ByteView bytes) override;
  void deliver(Address address, ByteView bytes) override;
  void write_chip(Address address, std::uint16_t value) override {
    bus().poke_chip(address, value);
  }
  void set_register(std::size_t index, std::uint32_t value) override;
  void enter(Address pc, Beam at) override;

 private:
  Bus& bus() { return cpu_.bus(); }
  [[nodiscard]] bool is_near_hook(Address address) const {
    return hooked_pages_[address / hook_page_size];
  }
  [[nodiscard]] bool is_hooked(Address address) const {
    return is_near_hook(address) &&
           std::ranges::any_of(hooks_, [&](AddressRange range) { return range.contains(address); });
  }
  void mark_hooked_pages(bool is_marked);
  [[nodiscard]] bool is_lent(Address address) const {
    return lender_ != nullptr && lender_->lends_to(address);
  }
  std::uint16_t peek_word(Address address) { return (peek(address) << 8U) | peek(address + 1); }
  // A loan may change the two words that the CPU has already fetched.
  template <class Work>
  void keeping_prefetch(Work work) {
    const std::array before{peek_word(pc()), peek_word(pc() + 2)};
    work();
    if (peek_word(pc()) != before[0]) cpu_.state().opcode = peek_word(pc());
    if (peek_word(pc() + 2) != before[1]) cpu_.state().prefetched = peek_word(pc() + 2);
  }
  template <bool Lent>
  Halt run_steps(const RunLimits& limits);
  Denise& denise() { return bus().chips().video().denise(); }
  void open_log() { log().open(beam_.open_frame(), registers()); }
  std::optional<Halt> step_rarely(const RunLimits& limits);
  template <class Work>
  [[gnu::always_inline]] void log_step(StepKind kind, std::uint32_t code, Work work) {
    log().begin_step(now(), pc());
    work();
    log().end_step(kind, code, cpu_.state().registers);
  }
  void take_interrupt();
  void idle_until(Cycle end);

  const Machine& machine_;
  m68000::Core<Bus> cpu_;
  BeamCounter& beam_ = bus().chips().beam();
  IdleLoop idle_loop_{bus(), cpu_.state()};
  std::unique_ptr<Host> host_;
  Lender* lender_ = nullptr;
  std::vector<AddressRange> hooks_;
  std::array<bool, (address_mask + 1) / hook_page_size> hooked_pages_{};
};

void Amiga::hook(std::vector<AddressRange> instructions) {
  mark_hooked_pages(false);
  hooks_ = std::move(instructions);
  mark_hooked_pages(true);
}

void Amiga::mark_hooked_pages(bool is_marked) {
  for (const AddressRange range : hooks_) {
    const Address last = std::min(range.last, address_mask) / hook_page_size;
    for (Address page = range.first / hook_page_size; page <= last; ++page)
      hooked_pages_[page] = is_marked;
  }
}

template <bool Lent>
Halt Amiga::run_steps(const RunLimits& limits) {
  const Address last_pc = limits.pc;
  idle_loop_.spoil();
  for (;;) {
    if (now() >= beam_.open_frame_end()) return Halt::FrameEnd;
    if (now() >= limits.cycle) return Halt::CycleLimit;
    const Cycle end =
        std::min({beam_.open_frame_end(), limits.cycle, now() + clocks_between_looks});
    bus().step_until(log().watched_value() ? 0 : end);
    do {
      if (cpu_.state().needs_care() || pc() == last_pc || is_near_hook(pc()) ||
          (Lent && is_lent(pc()))) [[unlikely]] {
        if (const auto halt = step_rarely(limits)) return *halt;
        continue;
      }
      if (cpu_.state().pc == idle_loop_.start()) [[unlikely]] {
        if (idle_loop_.repeat(std::min(beam_.open_frame_end(), limits.cycle))) continue;
      }
      log_step(StepKind::Instruction, cpu_.state().code(), [&] { cpu_.execute_untraced(); });
    } while (bus().may_step());
    if (log().watched_value()) return Halt::WatchedWrite;
    idle_loop_.look_back(pc());
  }
}

[[gnu::noinline]] std::optional<Halt> Amiga::step_rarely(const RunLimits& limits) {
  m68000::State& cpu = cpu_.state();
  if (cpu.activity == m68000::Activity::Halted) return Halt::Crash;
  idle_loop_.spoil();
  if (cpu.interrupt_due()) {
    take_interrupt();
  } else if (cpu.activity == m68000::Activity::Stopped) {
    cpu.level = bus().interrupt_level(0);
    bus().sleep(cpu.interrupt_due() ? now() : std::min(limits.cycle, beam_.open_frame_end()));
  } else if (pc() == limits.pc) {
    return Halt::PcReached;
  } else {
    const auto halt = host_ && is_hooked(pc()) ? host_->reached(*this, pc()) : std::nullopt;
    if (halt) return halt;
    const bool lent = is_lent(pc());
    if (lent) keeping_prefetch([&] { lender_->serve(*this); });
    bus().lend_reads(lent ? lender_ : nullptr, pc());
    log_step(StepKind::Instruction, cpu_.state().code(), [&] { cpu_.execute(); });
    bus().lend_reads(nullptr, 0);
  }
  return std::nullopt;
}

void Amiga::take_interrupt() {
  const unsigned level = cpu_.state().level;
  bus().chips().run_before(bus().slot());
  const std::uint32_t sources = bus().chips().interrupts().sources_of(level);
  const Address vector = 4 * (m68000::vectors::Autovector + level);
  log_step(StepKind::Interrupt, (sources << 16U) | vector, [&] { cpu_.take_interrupt(); });
}

void Amiga::take_frame(Frame& out) {
  bus().catch_up();
  bus().chips().video().flush_log();
  log().frame().timing = beam_.open_frame();
  log().close(now(), out);
  if (canvas() != nullptr) canvas()->forget_frames_before(beam_.open_frame_end());
  if (now() >= beam_.open_frame_end()) beam_.close_frame();
  open_log();
}

std::string Amiga::crash_reason() const {
  if (cpu_.state().activity == m68000::Activity::Halted || !host_) {
    return "the 68000 halted: an address error came while it was taking one";
  }
  return host_->crash_reason();
}

std::string Amiga::console() const {
  const std::string text = cpu_.bus().console();
  const std::string remarks = host_ ? host_->remarks() : "";
  return text + (remarks.empty() || text.empty() || text.ends_with('\n') ? "" : "\n") + remarks;
}

void Amiga::transfer(StateArchive& archive) {
  archive(cpu_.state(), bus());
  if (host_) host_->transfer(archive);
  if (archive.is_restoring()) open_log();
}

void Amiga::write_memory(Address address, ByteView bytes) {
  bus().catch_up();
  for (const std::uint8_t byte : bytes) bus().poke(address++, byte);
}

void Amiga::deliver(Address address, ByteView bytes) {
  write_memory(address, bytes);
  Digest digest;
  for (const std::uint8_t byte : bytes) digest.add(byte);
  const auto size = static_cast<std::uint32_t>(bytes.size());
  log().frame().transfers.push_back({log().offset_of(now()), address, size, digest.value()});
}

void Amiga::set_register(std::size_t index, std::uint32_t value) {
  if (index == m68000_register::Status) {
    cpu_.state().set_status(value);
  } else {
    cpu_.state().registers.at(index) = value;
  }
}

void Amiga::idle_until(Cycle end) {
  bus().idle(std::max<Cycle>(end - now(), 0));
  Frame dropped;
  take_frame(dropped);
}

void Amiga::enter(Address pc, Beam at) {
  do {
    idle_until(beam_.open_frame_end());
  } while (!beam_.in_long_frame());
  const FrameTiming frame = beam_.open_frame();
  const std::uint32_t long_lines =
      machine_.lines_alternate ? (at.line + (frame.first_line_long ? 1 : 0)) / 2 : 0;
  const Slot slots = Slot{at.line} * machine_.columns + long_lines + at.column;
  if (slots > 0) idle_until(frame.origin + slots * clocks_per_slot);

  m68000::State& cpu = cpu_.state();
  cpu.pc = pc;
  cpu.opcode = peek_word(pc);
  cpu.prefetched = peek_word(pc + 2);
  cpu.activity = m68000::Activity::Running;
  open_log();
}

}  // namespace

std::unique_ptr<A500> A500::create(Config config) {
  check(config);
  return std::make_unique<Amiga>(std::move(config));
}

}  // namespace latchtrace::a500
