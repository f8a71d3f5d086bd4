// The register bus: which chip answers a read, and which takes a write, and how long after its
// slot.

#include "models/a500/a500.hpp"
#include "models/a500/chipset.hpp"

namespace latchtrace::a500 {
namespace {

constexpr std::int8_t unheard = -1;
// The bitplane sequencer hears of DMACON this much later than the other channels.
constexpr Slot bitplane_switch_delay = 3;

// The slots that a write takes to have its effect, as measured on vAmiga.
struct Route {
  std::int8_t agnus;  // or Paula
  std::int8_t denise;
};

constexpr auto routes = [] {
  std::array<Route, reg::End / 2> table{};
  table.fill({unheard, unheard});
  const auto route = [&](Register first, Register last, std::int8_t agnus,
                         std::int8_t denise = unheard) {
    for (Register target = first; target <= last; target += 2) {
      table[target / 2] = {agnus, denise};
    }
  };
  route(reg::DSKPTH, reg::JOYTEST, 0);
  route(reg::BLTCON0, reg::DSKSYNC, 0);
  route(reg::BLTSIZE, reg::BLTSIZE, 2);
  route(reg::COP1LCH, reg::COP2LCL, 0);
  route(reg::COPJMP1, reg::COPJMP2, 1);
  route(reg::DIWSTRT, reg::DIWSTOP, 6, 1);
  route(reg::DDFSTRT, reg::DDFSTRT, 4);
  route(reg::DDFSTOP, reg::DDFSTOP, 5);
  route(reg::DMACON, reg::DMACON, 2);
  route(reg::CLXCON, reg::CLXCON, unheard, 0);
  route(reg::INTENA, reg::INTREQ, 1);
  route(reg::ADKCON, reg::AUD3DAT, 1);
  route(reg::BPL1PTH, reg::BPL6PTL, 2);
  route(reg::BPLCON0, reg::BPLCON0, 4, 0);
  route(reg::BPLCON1, reg::BPLCON1, unheard, 0);
  route(reg::BPLCON2, reg::BPLCON2, unheard, 2);
  route(reg::BPL1MOD, reg::BPL2MOD, 2);
  route(reg::BPL1DAT, reg::BPL6DAT, unheard, 0);
  route(reg::SPR0PTH, reg::SPR7PTL, 2);
  for (Register position = reg::SPR0POS; position < reg::SPR7DATB; position += 8) {
    route(position, position + 2, 2, 1);
    route(position + 4, position + 6, unheard, 1);
  }
  route(reg::COLOR00, reg::COLOR31, unheard, 0);
  return table;
}();

constexpr bool lies_in(Register target, Register first, Register last) {
  return target >= first && target <= last;
}

constexpr bool is_readable(Register source) {
  return lies_in(source, reg::DMACONR, reg::VHPOSR) || lies_in(source, reg::JOY0DAT, reg::INTREQR);
}

}  // namespace

// Agnus takes a read of a register that cannot be read for a write, of what is left on the bus.
std::uint16_t Chipset::read(Register source, std::uint16_t idle_lines, Slot now) {
  if (!is_readable(source)) write(source, idle_lines, now);
  const std::uint16_t value = peek(source, now);
  if (source == reg::CLXDAT) video_.denise().collisions().clear();
  if (source == reg::DSKBYTR) disk_.acknowledge_byte();
  return value;
}

std::uint16_t Chipset::peek(Register source, Slot now) {
  switch (source) {
    case reg::DMACONR:
      return dma_status();
    case reg::VPOSR:
    case reg::VHPOSR:
      return half_of(beam_.read_position(now), source);
    case reg::JOY0DAT:
      return ports_.counters(0);
    case reg::JOY1DAT:
      return ports_.counters(1);
    case reg::CLXDAT:
      video_.catch_up(now);
      return video_.denise().collisions().peek();
    case reg::ADKCONR:
      return adkcon_;
    case reg::POT0DAT:
    case reg::POT1DAT:
      return 0;
    case reg::POTGOR:
      return ports_.pot_pins(written_[reg::POTGO / 2]);
    case reg::SERDATR:
      return uart_.status(interrupts_.requested());
    case reg::DSKBYTR:
      disk_.catch_up(now);
      return disk_.peek_byte();
    case reg::INTENAR:
      return interrupts_.enabled();
    case reg::INTREQR:
      return interrupts_.requested();
    default:
      return 0xffff;
  }
}

void Chipset::write(Register target, std::uint16_t value, Slot now) {
  send(target, value, now);
  publish_horizon();
}

bool Chipset::is_sound(const Agenda::Signal& signal) {
  if (signal.target >= reg::End || signal.target % 2 != 0) return false;
  const Route route = routes[signal.target / 2];
  if (signal.kind == Agenda::Kind::Write) return route.agnus > 0;
  if (signal.kind == Agenda::Kind::DeniseWrite) return route.denise > 0;
  return signal.kind != Agenda::Kind::Level || signal.value <= 7;
}

void Chipset::send(Register target, std::uint16_t value, Slot now) {
  written_[target / 2] = value;
  const auto [agnus, denise] = routes[target / 2];
  if (agnus == 0) receive(target, value, now);
  if (agnus > 0) agenda_.post(now + agnus, Agenda::Kind::Write, target, value);
  if (denise == 0) video_.write_denise(target, value, now);
  if (denise > 0) agenda_.post(now + denise, Agenda::Kind::DeniseWrite, target, value);
}

void Chipset::receive(Register target, std::uint16_t value, Slot now) {
  if (lies_in(target, reg::BLTCON0, reg::BLTADAT)) {
    blitter_.write(target, value, now);
  } else if (target >= reg::BPL1PTH || lies_in(target, reg::DIWSTRT, reg::DDFSTOP)) {
    if (target == reg::BPLCON0) beam_.write_bplcon0(value, now);
    video_.write_agnus(target, value, now);
  } else if (lies_in(target, reg::COP1LCH, reg::COP2LCL)) {
    copper_.write_location(target, value);
  } else if (lies_in(target, reg::COPJMP1, reg::COPJMP2)) {
    copper_.jump(target == reg::COPJMP1 ? 0 : 1, now);
  } else if (target == reg::COPCON) {
    copper_.write_copcon(value);
  } else if (target == reg::VPOSW) {
    beam_.write_vposw(value);
    horizon_.steps_end = 0;
  } else if (target == reg::VHPOSW) {
    beam_.write_vhposw(value, now);
    horizon_.steps_end = 0;
  } else {
    receive_in_paula(target, value, now);
  }
}

void Chipset::receive_in_paula(Register target, std::uint16_t value, Slot now) {
  switch (target) {
    case reg::INTENA:
      interrupts_.write_enabled(value, now);
      return;
    case reg::INTREQ:
      interrupts_.write_requested(value, now);
      return;
    case reg::JOYTEST:
      ports_.write_joytest(value);
      return;
    case reg::DMACON:
      write_dmacon(value, now);
      break;
    case reg::SERDAT:
      uart_.write_data(value, now);
      console_.put(value);
      break;
    case reg::SERPER:
      uart_.write_period(value);
      break;
    case reg::DSKPTH:
    case reg::DSKPTL:
    case reg::DSKLEN:
    case reg::DSKSYNC:
      disk_.catch_up(now);
      disk_.write(target, value, now);
      break;
    case reg::ADKCON:
      adkcon_ = set_or_clear(adkcon_, value);
      audio_.set_modulation(adkcon_, now);
      disk_.catch_up(now - 1);  // a signal comes before its slot's byte
      disk_.set_adkcon(adkcon_);
      break;
    default:
      if (target >= reg::AUD0LCH) audio_.write(target, value, interrupts_.requested(), now);
  }
  schedule_devices();
}

void Chipset::write_dmacon(std::uint16_t value, Slot now) {
  const auto in_force = [&] { return (dmacon_ & dmacon::Master) != 0 ? dmacon_ : 0; };
  const std::uint16_t before = in_force();
  dmacon_ = set_or_clear(dmacon_, value) & dmacon::Writable;
  const std::uint16_t control = in_force();
  const std::uint16_t changed = before ^ control;
  if ((changed & dmacon::Sprites) != 0)
    video_.enable_sprites((control & dmacon::Sprites) != 0, now);
  if ((changed & dmacon::Bitplanes) != 0) {
    agenda_.post(now + bitplane_switch_delay, Agenda::Kind::BitplaneDma, 0,
                 control & dmacon::Bitplanes);
  }
  if ((changed & dmacon::Audio) != 0) audio_.set_dma(control, now);
  copper_.enable((control & dmacon::Copper) != 0, now);
  blitter_.set_dma(control);
  disk_.enable((control & dmacon::Disk) != 0);
}

// The registers that DMA changes.
std::optional<std::uint32_t> Chipset::live_value(Register target) {
  const auto half = [&](Address pointer) { return half_of(pointer, target); };
  if (lies_in(target, reg::BLTCPTH, reg::BLTDPTL)) return half(blitter_.pointer(target));
  if (lies_in(target, reg::BPL1PTH, reg::BPL6PTL)) {
    return half(video_.bitplanes().pointer((target - reg::BPL1PTH) / 4));
  }
  if (lies_in(target, reg::SPR0PTH, reg::SPR7PTL)) {
    return half(video_.sprites().pointer((target - reg::SPR0PTH) / 4));
  }
  if (lies_in(target, reg::SPR0POS, reg::SPR7DATB)) {
    const int index = (target - reg::SPR0POS) / 2;
    return video_.denise().sprite_register(index / 4, static_cast<SpriteWord>(index % 4));
  }
  return std::nullopt;
}

// DMACON and its like are left out: their read addresses give what they hold.
std::vector<ChipValue> Chipset::state(const Machine& machine, Slot now) {
  std::vector<ChipValue> values;
  for (Register target = 0; target < reg::End; target += 2) {
    std::optional<std::uint32_t> value;
    if (is_readable(target)) value = peek(target, now);
    const Route route = routes[target / 2];
    const bool sets_or_clears = target == reg::DMACON || lies_in(target, reg::INTENA, reg::ADKCON);
    if (!value && !sets_or_clears && (route.agnus != unheard || route.denise != unheard)) {
      value = live_value(target).value_or(written_[target / 2]);
    }
    std::string name = machine.chip_register_name(custom_base + target);
    if (value && !name.starts_with("DFF")) values.push_back({std::move(name), *value});
  }
  values.push_back({"COPPC", copper_.pc()});
  for (const int number : {0, 1}) {
    const cia::Cia& chip = cias_.chip(number);
    const Address base = number == 0 ? 0xbfe001 : 0xbfd000;
    for (Address address = base; address <= base + 0xf00; address += 0x100) {
      const std::uint16_t lines = cias_.peek(address, 0, now);
      values.push_back({machine.chip_register_name(address), (lines >> (8U * number)) & 0xffU});
    }
    const std::string prefix = number == 0 ? "CIAA" : "CIAB";
    values.push_back({prefix + "TALATCH", chip.timer_a().latch()});
    values.push_back({prefix + "TBLATCH", chip.timer_b().latch()});
    values.push_back({prefix + "ICRMASK", chip.interrupt_mask()});
  }
  values.push_back({"CYLINDER", drive_.cylinder()});
  return values;
}

}  // namespace latchtrace::a500
