#include "importer/steps/call_coding.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace latchtrace::logs {

namespace {

static_assert(std::endian::native == std::endian::little);

// A call's first byte.
enum CallHead : std::uint8_t {
  KindBits = 0x0f,
  HasCycle = 0x10,
  HasNewCode = 0x20,
  HasRegisters = 0x40
};

// In place of a number that does not fit a byte, which then follows in full.
constexpr std::uint8_t large_number = 0xff;
// Added to the distance between two steps, so that a loop's jump back is a small number too.
constexpr Address pc_bias = 128;

constexpr std::size_t mask_size(const CpuLayout& cpu) { return cpu.status / 8 + 1; }

// It writes all of `value`, and passes only `size` bytes.
template <class Value>
void put_bytes(std::uint8_t*& at, const Value& value, std::size_t size = sizeof(Value)) {
  std::memcpy(std::exchange(at, at + size), &value, sizeof value);
}

template <class Number>
void put_small(std::uint8_t*& at, Number number) {
  *at++ = number < large_number ? number : large_number;
  if (number >= large_number) put_bytes(at, number);
}

// Bit n: the words at n differ. It is written so that the compiler can use vectors.
template <std::size_t Count>
std::uint32_t differing_words(const std::uint32_t* a, const std::uint32_t* b) {
  static constexpr auto bits = [] {
    std::array<std::uint32_t, Count> all{};
    for (std::size_t i = 0; i < Count; ++i) all[i] = 1U << i;
    return all;
  }();
  constexpr std::size_t in_vectors = Count / 4 * 4;
  std::uint32_t differing = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < in_vectors; ++i) differing |= bits[i] & (a[i] != b[i] ? ~0U : 0U);
  for (std::size_t i = in_vectors; i < Count; ++i) differing |= a[i] != b[i] ? bits[i] : 0;
  return differing;
}

}  // namespace

std::uint8_t* CallWriter::write(const Call& call, std::uint8_t* at) {
  *at++ = static_cast<std::uint8_t>(call.kind) | (call.cycle ? HasCycle : 0);
  if (call.cycle) put_small(at, *call.cycle - std::exchange(earlier_.cycle, *call.cycle));
  *at++ = call.count;
  for (const std::uint32_t word : std::span(call.words).first(call.count)) put_bytes(at, word);
  return at;
}

std::uint8_t* CallWriter::write(const StepCall& call, std::uint8_t* at) {
  Code& known = earlier_.code_at(call.pc);
  const bool has_new_code = std::memcmp(&known, &call.code, sizeof known) != 0;
  const std::uint32_t* const registers = call.registers;
  *at++ = static_cast<std::uint8_t>(call.kind) | (call.has_cycle ? HasCycle : 0) |
          (has_new_code ? HasNewCode : 0) | (registers != nullptr ? HasRegisters : 0);
  if (call.has_cycle) put_small(at, call.cycle - std::exchange(earlier_.cycle, call.cycle));
  put_small(at, call.pc - std::exchange(earlier_.pc, call.pc) + pc_bias);
  if (has_new_code) {
    known = call.code;
    *at++ = known.size;
    put_bytes(at, known.bytes, known.size);
  }
  if (registers == nullptr) return at;

  return with_cpu(cpu_, [&](auto id) {
    constexpr const CpuLayout& cpu = layout_of(id);
    constexpr std::size_t count = cpu.status + 1;
    std::uint32_t changed = differing_words<count>(registers, earlier_.registers.data());
    std::memcpy(earlier_.registers.data(), registers, count * sizeof *registers);
    put_bytes(at, changed, mask_size(cpu));
    for (; changed != 0; changed &= changed - 1)
      put_bytes(at, registers[std::countr_zero(changed)], cpu.register_size);
    return at;
  });
}

void CallReader::read(ByteView calls) {
  for (rest_ = calls; !rest_.empty();) {
    const std::uint8_t head = take_number(1);
    const auto kind = static_cast<CallKind>(head & KindBits);
    const bool has_cycle = (head & HasCycle) != 0;
    if (has_cycle) earlier_.cycle += take_small(sizeof earlier_.cycle);
    const auto cycle = static_cast<Cycle>(earlier_.cycle);
    if (kind == CallKind::Instruction || kind == CallKind::Interrupt) {
      read_step({kind, has_cycle, cycle}, head);
      continue;
    }
    Call call{kind, has_cycle ? std::optional(cycle) : std::nullopt};
    call.count = take_number(1);
    if (call.count > call.words.size()) reject("it is damaged");
    take(call.words.data(), call.count * sizeof call.words[0]);
    run_.apply(call);
  }
}

void CallReader::read_step(StepCall call, std::uint8_t head) {
  call.pc = earlier_.pc += take_small(sizeof call.pc) - pc_bias;
  Code& code = earlier_.code_at(call.pc);
  if ((head & HasNewCode) != 0) {
    code = {.size = static_cast<std::uint8_t>(take_number(1))};
    if (code.size > code.bytes.size()) reject("it is damaged");
    take(code.bytes.data(), code.size);
  }
  call.code = code;
  if ((head & HasRegisters) != 0) {
    const CpuLayout& cpu = run_.machine().cpu;
    std::uint32_t changed = take_number(mask_size(cpu));
    if (changed >> (cpu.status + 1) != 0) reject("it is damaged");
    for (; changed != 0; changed &= changed - 1)
      earlier_.registers[std::countr_zero(changed)] = take_number(cpu.register_size);
    call.registers = earlier_.registers.data();
  }
  run_.apply(call);
}

void CallReader::take(void* into, std::size_t size) {
  if (size > rest_.size()) reject("it is damaged");
  std::memcpy(into, std::exchange(rest_, rest_.subspan(size)).data(), size);
}

std::uint64_t CallReader::take_number(std::size_t size) {
  std::uint64_t number = 0;
  take(&number, size);
  return number;
}

std::uint64_t CallReader::take_small(std::size_t full_size) {
  const std::uint64_t small = take_number(1);
  return small == large_number ? take_number(full_size) : small;
}

}  // namespace latchtrace::logs
