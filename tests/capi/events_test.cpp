// An emulator that makes every call, played by a recording of ours, against the model itself.

#include <gmock/gmock.h>
#include <latchtrace.h>

#include <functional>
#include <string>

#include "schemas/trace.hpp"
#include "tests/support/support.hpp"

namespace latchtrace::test {
namespace {

using testing::HasSubstr;

// Raster interrupts, two sprites that meet, and a loop that reads the keyboard's first column.
constexpr const char* c64_program = R"(
        *= $0801
        !byte $0b, 8, 10, 0, $9e, "2", "0", "6", "1", 0, 0, 0
        sei
        lda #$7f : sta $dc0d : bit $dc0d
        lda #$35 : sta 1
        lda #$80 : sta $07f8 : sta $07f9
        lda #30 : sta $d000 : sta $d001 : sta $d002 : sta $d003
        lda #3 : sta $d015
        lda #$1b : sta $d011
        lda #200 : sta $d012
        lda #$0f : sta $d019
        lda #1 : sta $d01a
        lda #$fe : sta $dc00
-       ldx $dc01
        jmp -
        *= $2000
        !fill 63, $ff
)";

// A Copper list, a blit with its interrupt, and a loop that reads the mouse and the keyboard.
constexpr const char* a500_program = R"(
        lea 0xdff000,a5
        lea 2f(pc),a0
        move.l a0,0x6c
        move.w #0x7fff,0x9a(a5)
        move.w #0x7fff,0x9c(a5)
        move.w #0xc040,0x9a(a5)
        move.l #0x01800123,0x70000
        move.l #0xfffffffe,0x70004
        move.l #0x70000,0x80(a5)
        move.w d0,0x88(a5)
        move.w #0x82c0,0x96(a5)
        move.l #0x09f00000,0x40(a5)
        move.l #0xfff00fff,0x44(a5)
        move.l #0x70000,0x50(a5)
        move.l #0x71000,0x54(a5)
        move.l #0x00020004,0x64(a5)
        move.w #0x0042,0x58(a5)
1:      move.w 0x0a(a5),d0
        move.b 0xbfe001,d1
        move.b 0xbfec01,d2
        divu #1,d3
        bra.s 1b
2:      move.w #0x40,0x9c(a5)
        rte
)";

void report_input(latchtrace_writer* writer, const InputEvent& input) {
  if (input.device == Device::Key) latchtrace_key(writer, input.code, input.value);
  if (input.device == Device::MouseMove) latchtrace_mouse(writer, input.code, input.value, 0);
  if (input.device == Device::MouseButtons) latchtrace_mouse(writer, 0, 0, input.value);
}

latchtrace_blitter registers_of(const Blit& blit) {
  const auto upper = [](std::uint32_t pair) { return static_cast<std::uint16_t>(pair >> 16U); };
  const auto lower = [](std::uint32_t pair) { return static_cast<std::uint16_t>(pair); };
  return {blit.a,
          blit.b,
          blit.c,
          blit.d,
          upper(blit.control),
          lower(blit.control),
          upper(blit.masks),
          lower(blit.masks),
          lower(blit.size),
          upper(blit.modulos_ab),
          lower(blit.modulos_ab),
          upper(blit.modulos_cd),
          lower(blit.modulos_cd)};
}

// Those from offset `from` up to `to`. The frame began at `origin` by the emulator's clock.
void report_events(latchtrace_writer* writer, const Frame& frame, Cycle origin, std::uint32_t from,
                   std::uint32_t to) {
  const auto each = [&](const auto& table, const auto& report) {
    for (const auto& row : table) {
      if (row.offset >= from && row.offset < to) report(row, origin + row.offset);
    }
  };
  each(frame.latch_sets, [&](const LatchSet& set, Cycle at) {
    latchtrace_collision(writer, at, set.address, set.bits);
  });
  each(frame.interrupt_requests, [&](const InterruptRequest& request, Cycle at) {
    latchtrace_interrupt_request(writer, at, request.sources);
  });
  each(frame.copper_writes, [&](const CopperWrite& write, Cycle at) {
    latchtrace_copper_write(writer, at, write.address, write.value, write.source);
  });
  each(frame.blits, [&](const Blit& blit, Cycle at) {
    const latchtrace_blitter start = registers_of(blit);
    latchtrace_blit(writer, at, &start, static_cast<int>(blit.zero));
  });
}

class CApiEvents : public testing::Test {
 protected:
  void record(const std::filesystem::path& program, std::string_view input) {
    program_ = program;
    write_file(folder_ / "input.txt", input);
    const Outcome outcome = run_tool(
        {"record", program, "--frames", "4", "--input", "input.txt", "-o", "ours.ltr"}, folder_);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  // What `diff` says of an emulator that has `fault` in each frame.
  Outcome diff_emulator(const std::function<void(Frame&)>& fault, bool reports_input = true) {
    constexpr Cycle boot = 5'000'000;
    const Trace trace(folder_ / "ours.ltr");
    const Machine& machine = trace.machine();
    latchtrace_writer* writer =
        latchtrace_open((folder_ / "theirs.ltr").c_str(), std::string(machine.name).c_str(), "emu");
    latchtrace_include(writer,
                       LATCHTRACE_COLLISIONS | LATCHTRACE_INTERRUPT_REQUESTS |
                           (machine.has_blitter ? LATCHTRACE_COPPER_WRITES | LATCHTRACE_BLITS : 0));
    FrameReader reader(trace);
    for (Frame frame; reader.next(frame);) {
      fault(frame);
      for (const InputEvent& input : trace.header().input) {
        if (reports_input && input.frame == frame.number) report_input(writer, input);
      }
      const Beam beam = machine.beam(frame.timing, frame.steps[0].offset);
      latchtrace_beam(writer, beam.line, beam.column);
      const Cycle origin = boot + frame.cycle_of(0);
      for (std::size_t i = 0; i < frame.steps.size(); ++i) {
        const Step& step = frame.steps[i];
        const InstructionBytes code = instruction_bytes(step, frame.accesses_of(step));
        if (step.kind == StepKind::Interrupt) {
          latchtrace_interrupt(writer, origin + step.offset, step.pc, frame.before(i).data());
        } else {
          latchtrace_instruction(writer, origin + step.offset, step.pc, code.data(), code.size(),
                                 frame.before(i).data());
        }
        report_events(writer, frame, origin, i == 0 ? 0 : step.offset,
                      i + 1 < frame.steps.size() ? frame.steps[i + 1].offset : ~0U);
      }
    }
    EXPECT_EQ(latchtrace_close(writer), 0) << latchtrace_error();
    return run_tool({"diff", program_, "theirs.ltr"}, folder_);
  }

  void expect_agreement_only_with_input() {
    const Outcome same = diff_emulator([](Frame&) {});
    EXPECT_EQ(same.status, 0) << same.out << same.err;
    EXPECT_THAT(same.out, HasSubstr(") were compared"));
    EXPECT_EQ(diff_emulator([](Frame&) {}, false).status, 1);
  }

  void expect_finding(const char* finding, const std::function<void(Frame&)>& fault) {
    const Outcome outcome = diff_emulator(fault);
    EXPECT_EQ(outcome.status, 1) << finding << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr(finding));
  }

  ScratchFolder scratch_;
  std::filesystem::path folder_ = scratch_.path();
  std::filesystem::path program_;
};

TEST_F(CApiEvents, KeysCollisionsAndRequestsAreHeldAgainstTheC64) {
  record(assemble_c64(folder_, "game", c64_program), "1 key return down\n3 key return up\n");
  expect_agreement_only_with_input();
  expect_finding("a collision sets bit 0 of D01E", [](Frame& frame) { frame.latch_sets.clear(); });
  expect_finding("requests an interrupt", [](Frame& frame) { frame.interrupt_requests.clear(); });
}

TEST_F(CApiEvents, MouseKeysCopperAndBlitsAreHeldAgainstTheA500) {
  record(assemble_a500(folder_, "game", a500_program),
         "1 mouse move 5 -3\n1 key a down\n2..2 mouse left\n");
  expect_agreement_only_with_input();
  expect_finding("requests an interrupt", [](Frame& frame) { frame.interrupt_requests.clear(); });
  expect_finding("the Copper writes differently", [](Frame& frame) {
    for (CopperWrite& write : frame.copper_writes) write.value ^= 1U;
  });
  const auto leave_in_unused_channels = [](Frame& frame) {
    for (Blit& blit : frame.blits) blit.b = blit.c = 0x1234;
  };
  EXPECT_EQ(diff_emulator(leave_in_unused_channels).status, 0);
  for (const auto field : {&Blit::zero, &Blit::masks, &Blit::modulos_cd}) {
    expect_finding("a blit ends differently", [&](Frame& frame) {
      for (Blit& blit : frame.blits) blit.*field ^= field == &Blit::zero ? 1U : 2U;
    });
  }
}

TEST_F(CApiEvents, ACallThatTheMachineCannotMeanIsRefused) {
  const auto failure = [&](const char* machine, std::uint64_t cycle, const auto& call) {
    latchtrace_writer* writer = latchtrace_open((folder_ / "run.ltr").c_str(), machine, "emu");
    latchtrace_include(writer, LATCHTRACE_COPPER_WRITES);
    latchtrace_instruction(writer, cycle, 0x1000, nullptr, 0, nullptr);
    call(writer);
    return std::string(latchtrace_close(writer) == 0 ? "" : latchtrace_error());
  };
  EXPECT_THAT(failure("c64", 0, [](auto* w) { latchtrace_key(w, 65, 1); }), HasSubstr("no key 65"));
  EXPECT_THAT(failure("a500", 0, [](auto* w) { latchtrace_key(w, 0xc5, 0); }),
              HasSubstr("no key 197"));
  EXPECT_THAT(failure("c64", 0, [](auto* w) { latchtrace_mouse(w, 1, 0, 0); }),
              HasSubstr("has no mouse"));
  EXPECT_THAT(failure("a500", 0, [](auto* w) { latchtrace_copper_write(w, 0, 0x180, 0, 0); }),
              HasSubstr("such as $dff180"));
  EXPECT_THAT(failure("c64", LATCHTRACE_NO_CYCLE, [](auto* w) { latchtrace_key(w, 1, 1); }),
              HasSubstr("input needs cycles or the beam"));
}

TEST_F(CApiEvents, PolledInputIsKeptOnlyWhereItChanges) {
  latchtrace_writer* writer = latchtrace_open((folder_ / "run.ltr").c_str(), "a500", "emu");
  for (unsigned i = 0; i < 10; ++i) {
    latchtrace_instruction(writer, std::uint64_t{4} * i, 0x1000 + 2 * i, nullptr, 0, nullptr);
    latchtrace_mouse(writer, i == 2 ? -1 : 0, 0, i >= 4 ? 1 : 0);
    latchtrace_key(writer, 0x20, i >= 6 ? 1 : 0);
    latchtrace_joystick(writer, 2, 0);
  }
  ASSERT_EQ(latchtrace_close(writer), 0) << latchtrace_error();
  EXPECT_THAT(Trace(folder_ / "run.ltr").header().input,
              testing::ElementsAre(InputEvent{0, Device::MouseMove, -1, 0},
                                   InputEvent{0, Device::MouseButtons, 0, 1},
                                   InputEvent{0, Device::Key, 0x20, 1}));
}

}  // namespace
}  // namespace latchtrace::test
