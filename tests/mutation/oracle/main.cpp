// The mutation benchmark's source of truth, which shares no code with the differ. It answers each
// line of JSON on its input with one on its output, so that an original is run only once.
//
//   {"run": RUN, "as": NAME}       runs a program, keeps the film, and says what it used
//   {"run": RUN, "against": NAME}  runs a program and compares it with a film that was kept
//
// RUN has the fields of a FilmRequest. Its options are a list, as for `latchtrace record`.

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "tests/mutation/oracle/comparison.hpp"

namespace latchtrace::oracle {

NLOHMANN_JSON_SERIALIZE_ENUM(Agreement, {{Agreement::Same, "same"},
                                         {Agreement::Doubtful, "doubtful"},
                                         {Agreement::Different, "different"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Use, {{Use::Executed, "executed"},
                                   {Use::Read, "read"},
                                   {Use::Displayed, "displayed"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Comparison, frames, pixels, lag, changed_frames, late_frames,
                                   raced_frames, sound, collisions, end, same_random_numbers,
                                   refused)

namespace {

using nlohmann::json;

RecordOptions options_of(const std::vector<std::string>& words) {
  if (words.size() % 2 != 0) fail("{} has no value", words.back());
  RecordOptions options;
  for (std::size_t n = 0; n < words.size(); n += 2) {
    const std::string& name = words[n];
    const std::string& value = words[n + 1];
    if (name == "--frames") {
      options.frames = std::stoull(value);
    } else if (name == "--input") {
      options.input = value;
    } else if (name == "--machine") {
      options.machine = value;
    } else if (name == "--entry") {
      options.entry = value;
    } else if (name == "--rom") {
      options.roms.push_back(value);
    } else if (name == "--symbols") {
      options.symbols.push_back(value);
    } else if (name == "--firmware" || name == "--file" || name.ends_with("-ram")) {
      options.settings[name.substr(2)] = value;
    } else {
      fail("the oracle does not take {}", name);
    }
  }
  return options;
}

std::optional<std::int64_t> number_in(const json& run, const char* key) {
  if (!run.contains(key)) return std::nullopt;
  return run.at(key).get<std::int64_t>();
}

FilmRequest request_of(const json& run) {
  return {.program = run.at("program"),
          .options = options_of(run.at("options")),
          .begin = number_in(run, "begin"),
          .input_begin_frame = number_in(run, "input_begin_frame"),
          .random_reads = run.value("random_reads", std::map<std::int64_t, int>{}),
          .lists_uses = run.value("lists_uses", false)};
}

json answer(const json& question, std::map<std::string, Film>& films) {
  Film film = shoot(request_of(question.at("run")));
  if (question.contains("against")) return compare(films.at(question.at("against")), film);
  const Film& kept = films[question.at("as")] = std::move(film);
  return {{"end", kept.end},
          {"begin_frame", kept.begin_frame.value_or(-1)},
          {"random_numbers", kept.random_numbers},
          {"entry", kept.entry},
          {"uses", kept.uses},
          {"memory", kept.memory}};
}

void serve() {
  std::map<std::string, Film> films;
  for (std::string line; std::getline(std::cin, line);) {
    json reply;
    try {
      reply = answer(json::parse(line), films);
    } catch (const Error& error) {
      reply = {{"error", error.what()}};
    }
    std::cout << reply.dump(-1, ' ', false, json::error_handler_t::replace) << '\n' << std::flush;
  }
}

}  // namespace

}  // namespace latchtrace::oracle

int main() {
  try {
    latchtrace::oracle::serve();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
