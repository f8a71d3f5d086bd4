#include "models/c64/system/kernal_calls.hpp"

#include "isa/mos6510_opcodes.hpp"
#include "models/c64/media/bytes.hpp"
#include "models/c64/media/program.hpp"

namespace latchtrace::c64 {
namespace {

constexpr std::uint8_t end_of_file_status = 0x40;
constexpr std::uint8_t timed_out_status = 0x02;
constexpr std::uint8_t file_not_found_error = 4;

void return_from_kernal(C64& machine, CpuRegisters registers, std::uint8_t io_status) {
  machine.store(kernal::io_status, Bytes{io_status});
  registers.status &= ~mos6510::InterruptBit;
  registers.pc = find_rts(machine);
  machine.set_cpu_registers(registers);
}

}  // namespace

void poke_all(C64& machine, Address address, ByteView bytes) {
  for (const std::uint8_t byte : bytes) machine.poke(address++, byte);
}

void go_to(C64& machine, Address pc) {
  CpuRegisters registers = machine.cpu_registers();
  if (registers.pc == pc) return;
  registers.pc = pc;
  machine.set_cpu_registers(registers);
}

void push_return_address(C64& machine, Address address) {
  CpuRegisters registers = machine.cpu_registers();
  const Bytes bytes = word_bytes(address - 1);
  for (const std::uint8_t byte : {bytes[1], bytes[0]})
    machine.store(kernal::stack + registers.sp--, Bytes{byte});
  machine.set_cpu_registers(registers);
}

Address stacked_return_address(const C64& machine) {
  return (word_at(machine.memory(), kernal::stack + machine.cpu_registers().sp + 1) + 1) %
         memory_size;
}

Address find_rts(C64& machine) {
  for (Address at = kernal::rom_start; at <= 0xffff; ++at) {
    if (machine.peek(at) == rts_opcode) return at;
  }
  fail("the KERNAL ROM has no RTS instruction");
}

bool print_load_messages(C64& machine, bool is_found) {
  constexpr Address print_searching = 0xf5af;
  constexpr Address print_loading = 0xf5d2;
  const bool is_commodores = machine.peek(after_load_messages - 1) == kernal::verifies &&
                             machine.peek(print_searching + 1) == kernal::messages;
  if (!is_commodores || (machine.memory()[kernal::messages] & 0x80U) == 0) return false;
  machine.store(kernal::verifies, Bytes{0});
  push_return_address(machine, after_load_messages);
  if (is_found) push_return_address(machine, print_loading);
  go_to(machine, print_searching);
  return true;
}

void finish_load(C64& machine, Address end) {
  machine.store(kernal::load_end, word_bytes(end));
  CpuRegisters registers = machine.cpu_registers();
  registers.x = end;
  registers.y = end >> 8U;
  registers.status &= ~mos6510::CarryBit;
  return_from_kernal(machine, registers, end_of_file_status);
}

void refuse_load(C64& machine) {
  CpuRegisters registers = machine.cpu_registers();
  registers.a = file_not_found_error;
  registers.status |= mos6510::CarryBit;
  return_from_kernal(machine, registers, end_of_file_status | timed_out_status);
}

}  // namespace latchtrace::c64
