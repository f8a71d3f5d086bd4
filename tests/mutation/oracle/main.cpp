// The mutation benchmark's source of truth. It shares no code with the differ: it is told which
// instruction is which, so it only has to count. A RUN is the stem of a .ltr and a .lines file.
//
//   uses RUN            how often each line ran or was read, and where it lies
//   same RUN RUN        whether the same lines work on the same inputs in both
//   fault SOUND FAULTY  the first differences between two builds with one layout
//   plain RUN RUN       the first instruction at which two logs would differ

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "tests/mutation/oracle/course.hpp"

namespace latchtrace::oracle {

namespace {

using nlohmann::json;

// Runs are cut at a frame, not at a line, so one may get a little further than the other.
constexpr std::uint64_t uneven_end = 2;

Course course_named(const std::string& run) {
  return course_of(Trace(run + ".ltr"), run + ".lines");
}

// Calls `visit` on the deeds of each context in pairs, until the runs part;
// `part` is then called with what each does next, which may be nothing.
void compare(Course& a, Course& b, const auto& visit, const auto& part) {
  for (const auto& context : b.contexts) a.contexts[context.first];
  for (const auto& [key, deeds] : a.contexts) {
    const std::vector<Deed>& others = b.contexts[key];
    for (std::size_t n = 0; n < std::max(deeds.size(), others.size()); ++n) {
      const Deed* deed = n < deeds.size() ? &deeds[n] : nullptr;
      const Deed* other = n < others.size() ? &others[n] : nullptr;
      const bool has_both = deed != nullptr && other != nullptr;
      if (has_both && deed->at.origin == other->at.origin) {
        visit(*deed, *other);
        continue;
      }
      const std::uint64_t frame = (deed != nullptr ? deed : other)->at.frame;
      if (has_both || frame + uneven_end < std::max(a.frames, b.frames)) part(deed, other);
      break;
    }
  }
}

json same(Course a, Course b) {
  json differences = json::array();
  const auto note = [&](const char* what, const Deed& deed) {
    if (differences.empty()) differences.push_back({what, deed.at.origin, deed.at.turn});
  };
  compare(
      a, b,
      [&](const Deed& deed, const Deed& other) {
        if (deed.sources != other.sources) note("inputs", deed);
      },
      [&](const Deed* deed, const Deed* other) { note("flow", deed != nullptr ? *deed : *other); });
  return differences;
}

// "open" is a difference that the definition of a divergence does not clearly call one.
json fault(Course sound, Course faulty) {
  std::map<std::string, Moment> firsts;
  const auto note = [&](const char* kind, const Moment& at) {
    Moment& first = firsts.try_emplace(kind, at).first->second;
    if (at.instruction < first.instruction) first = at;
  };
  compare(
      sound, faulty,
      [&](const Deed& deed, const Deed& other) {
        if (deed.stored != other.stored) note("write", other.at);
        if (deed.latch != other.latch) note(deed.latch_counts ? "latchRead" : "open", other.at);
        if (deed.pushed != other.pushed) note("open", other.at);
      },
      [&](const Deed* deed, const Deed* other) {
        const Moment& at = (other != nullptr ? other : deed)->at;
        const bool is_decided = deed != nullptr && other != nullptr && deed->comparison &&
                                other->comparison && other->comparison->origin >= 0 &&
                                deed->comparison->origin == other->comparison->origin;
        note("parting", at);
        note(is_decided ? "comparison" : "open", is_decided ? *other->comparison : at);
      });
  json result = json::object();
  for (const auto& [kind, at] : firsts) {
    result[kind] = {{"origin", at.origin}, {"turn", at.turn},
                    {"pc", at.pc},         {"occurrence", at.occurrence},
                    {"frame", at.frame},   {"instruction", at.instruction}};
  }
  return result;
}

// Compares what an emulator's log shows: the address, the instruction and the registers.
json plain(const Trace& a, const Trace& b) {
  FrameReader reader_a(a);
  FrameReader reader_b(b);
  for (Frame x, y; reader_a.next(x) && reader_b.next(y);) {
    std::uint64_t instruction = x.first_instruction;
    for (std::size_t n = 0; n < std::min(x.steps.size(), y.steps.size()); ++n) {
      if (x.steps[n].pc != y.steps[n].pc || x.steps[n].code != y.steps[n].code ||
          !std::ranges::equal(x.after(n), y.after(n))) {
        return instruction;
      }
      instruction += x.steps[n].kind == StepKind::Instruction ? 1 : 0;
    }
    if (x.steps.size() != y.steps.size()) return instruction;
  }
  return nullptr;
}

json answer(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "uses") {
    const Course course = course_named(words[1]);
    return {{"uses", course.uses}, {"addresses", course.addresses}};
  }
  if (words.size() == 3) {
    if (words[0] == "same") return same(course_named(words[1]), course_named(words[2]));
    if (words[0] == "fault") return fault(course_named(words[1]), course_named(words[2]));
    if (words[0] == "plain") return plain(Trace(words[1] + ".ltr"), Trace(words[2] + ".ltr"));
  }
  fail("usage: mutation_oracle uses RUN | same RUN RUN | fault RUN RUN | plain RUN RUN");
}

}  // namespace

}  // namespace latchtrace::oracle

int main(int argc, char** argv) {
  try {
    std::cout << latchtrace::oracle::answer({argv + 1, argv + argc}) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
