#pragma once

#include "tests/a500_media/helpers.hpp"

namespace latchtrace::test {

// `keep` appends d0, or its operand, to the results.
inline Bytes program_of(std::string_view body) {
  return assembled(fmt::format(R"(
        .macro  keep value=d0
        move.l  \value,(a4)+
        .endm
        .macro  open name
        lea     8f(pc),a1
        moveq   #0,d0
        jsr     -552(a6)
        move.l  d0,a6
        bra     9f
8:      .asciz  "\name"
        .even
9:
        .endm
start:  lea     results,a4
        move.l  4.w,a6
{}
        .bss
results: .space 256
buffer: .space  1024
)",
                               body));
}

struct Guest {
  explicit Guest(Bytes file, Settings settings = {})
      : launch(launch_a500({.machine = &machine_named("a500"),
                            .program = {"game", std::move(file)},
                            .settings = std::move(settings)})) {}

  explicit Guest(LaunchRequest request) {
    request.machine = &machine_named("a500");
    launch = launch_a500(request);
  }

  Halt run(unsigned frame_limit = 20) {
    Halt halt = Halt::FrameEnd;
    for (; halt == Halt::FrameEnd && frames.size() < frame_limit;) {
      halt = launch.model->run({});
      launch.model->take_frame(frames.emplace_back());
    }
    return halt;
  }

  [[nodiscard]] Address address_of(std::string_view symbol) const {
    return launch.symbols.find(symbol).value();
  }

  [[nodiscard]] Bytes bytes(Address at, std::size_t size) const {
    Bytes values(size);
    for (std::uint8_t& value : values) value = launch.model->peek(at++);
    return values;
  }

  std::vector<std::int32_t> results() {
    EXPECT_EQ(run(), Halt::Exit) << launch.model->crash_reason();
    std::vector<std::int32_t> kept;
    const Address end = launch.model->registers()[m68000_register::A0 + 4];
    for (Address at = address_of("results"); at < end; at += 4)
      kept.push_back(a500::longword_at(bytes(at, 4), 0));
    return kept;
  }

  Launch launch;
  std::vector<Frame> frames;
};

}  // namespace latchtrace::test
