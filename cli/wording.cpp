#include "cli/wording.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "replayer/names.hpp"

namespace latchtrace::cli {

std::string grouped(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::vector<std::string> wrapped(std::string_view words, std::size_t width) {
  std::vector<std::string> lines;
  while (!words.empty()) {
    const std::size_t cut =
        words.size() <= width ? words.size() : std::min(words.rfind(' ', width), words.size());
    lines.emplace_back(words.substr(0, cut));
    words = trimmed(words.substr(cut));
  }
  return lines;
}

std::string describe(const Header& header, const Place& place) {
  std::string counts = fmt::format("instruction {}", place.instruction);
  if (header.coverage.cycles) counts = fmt::format("cycle {}, {}", place.cycle, counts);
  if (!header.coverage.beam) return counts;
  return fmt::format("frame {}, line {}, column {} ({})", place.beam_frame, place.beam.line,
                     place.beam.column, counts);
}

std::string describe_code(const Header& header, Address pc) {
  const std::string symbol = header.symbols.describe(pc);
  const std::string source = header.symbols.source_of(pc);
  const std::string address =
      hex_address(*header.machine, pc) + (source.empty() ? "" : ", " + source);
  return printable(symbol.empty() ? address : fmt::format("{} ({})", symbol, address));
}

std::string describe(const Header& header, const Call& call) {
  const std::string routine = call.routine ? place_name(header, *call.routine) : "a routine";
  if (!call.is_interrupt) return routine + ", called from " + place_name(header, call.site);
  return fmt::format("{}, for {}, interrupting {}", routine,
                     interrupt_names(*header.machine, call.sources), place_name(header, call.site));
}

std::string describe(const Header& header, const Stop& stop) {
  const std::string place = place_name(header, stop.pc);
  switch (stop.reason) {
    case StopReason::Frames:
      return "the last frame ended";
    case StopReason::Until:
      return stop.value ? fmt::format("the awaited write came, of ${:02x}", *stop.value)
                        : "it reached " + place;
    case StopReason::Exit:
      return "the program returned";
    case StopReason::Crash:
      return "the program crashed: " + printable(stop.detail);
    case StopReason::Interrupted:
      return "the recording was interrupted";
    case StopReason::EndOfLog:
      return "the log ended";
  }
  return {};
}

nlohmann::ordered_json stop_json(const Stop& stop) {
  nlohmann::ordered_json json{
      {"reason", name_of(stop.reason)}, {"value", nullptr}, {"pc", stop.pc}};
  if (stop.value) json["value"] = *stop.value;
  if (!stop.detail.empty()) json["detail"] = stop.detail;
  return json;
}

nlohmann::ordered_json code_json(const Header& header, Address pc) {
  nlohmann::ordered_json code{{"pc", pc}};
  const std::string symbol = header.symbols.describe(pc);
  const std::string source = header.symbols.source_of(pc);
  if (!symbol.empty()) code["symbol"] = printable(symbol);
  if (!source.empty()) code["source"] = printable(source);
  return code;
}

nlohmann::ordered_json place_json(const Header& header, const Place& place) {
  nlohmann::ordered_json json = code_json(header, place.pc);
  json["instruction"] = place.instruction;
  if (header.coverage.cycles) json["cycle"] = place.cycle;
  if (header.coverage.beam) {
    json["frame"] = place.beam_frame;
    json["line"] = place.beam.line;
    json["column"] = place.beam.column;
  }
  return json;
}

}  // namespace latchtrace::cli
