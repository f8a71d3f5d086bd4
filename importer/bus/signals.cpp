#include "importer/bus/signals.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "importer/scanner.hpp"

namespace latchtrace::logs {

namespace {

// Polarity is found by trial, so a name's mark of it counts for nothing.
constexpr std::pair<Pin, std::string_view> pin_names[] = {
    {Pin::Address, "address addr adr ab a abus addrbus addressbus eab"},
    {Pin::Data, "data db d dbus databus value dat"},
    {Pin::DataIn, "datain di din dbi dbin rdata datai iedb"},
    {Pin::DataOut, "dataout do dout dbo dbout wdata datao oedb"},
    {Pin::Read, "rw rnw rwb erw read rd dir direction access"},
    {Pin::Write, "we write wr wen"},
    {Pin::Sync, "sync fetch"},
    {Pin::Ready, "rdy ready ba"},
    {Pin::Aec, "aec"},
    {Pin::Phi2, "phi2 phi0 phi ph2 ph0 clk0 o2"},
    {Pin::Clock, "clk clock clksys sysclk clk32"},
    {Pin::Enable, "ce enable en clken cen"},
    {Pin::Cycle, "cycle cycles cyc tick cyclecount"},
    {Pin::As, "as"},
    {Pin::Uds, "uds"},
    {Pin::Lds, "lds"},
    {Pin::Size, "size"}};

std::optional<Pin> pin_named(std::string_view name) {
  for (const auto& [pin, names] : pin_names) {
    for (Scanner words(names); !words.skip_blanks().at_end();) {
      if (words.word() == name) return pin;
    }
  }
  return std::nullopt;
}

// "cpu_addr_o", "nUDS" and "R/W" are addr, uds and rw.
std::optional<Pin> pin_behind(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return !is_name_character(c) || c == '_'; });
  for (const std::string_view prefix : {"", "cpu", "bus", "m68k", "mem", "o", "i", "n"}) {
    for (const std::string_view suffix : {"", "n", "o", "i", "out", "in"}) {
      if (plain.size() <= prefix.size() + suffix.size()) continue;
      if (!plain.starts_with(prefix) || !plain.ends_with(suffix)) continue;
      const auto pin =
          pin_named(plain.substr(prefix.size(), plain.size() - prefix.size() - suffix.size()));
      if (pin) return pin;
    }
  }
  return std::nullopt;
}

struct Candidate {
  Wire wire;
  std::string stem;  // which the bits of one bus share
  bool is_chosen = false;
};

std::optional<Candidate> candidate_for(const NamedSignal& signal, const Layout& layout) {
  constexpr unsigned widest_bus = 32;
  Scanner scanner(signal.name);
  std::string_view stem = trimmed(scanner.take_while([](char c) { return c != '['; }));
  std::optional<std::uint64_t> bit = scanner.take('[') ? scanner.number(10) : std::nullopt;
  const bool is_range = bit && scanner.take(':');
  if (is_range) bit = std::min(*bit, scanner.number(10).value_or(0));

  for (const bool has_bit_number : {false, true}) {
    if (has_bit_number) {
      const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
      if (bit || digits == stem.size() || digits == 0) break;
      bit = Scanner(stem.substr(digits)).number(10);
      stem = stem.substr(0, digits);
    }
    const std::string path = signal.scope + "." + std::string(stem);
    std::string_view role = layout.renamed(path);
    if (role == path) role = layout.renamed(stem);
    const bool is_chosen = role.data() != stem.data();
    const std::optional<Pin> pin =
        pin_behind(is_chosen ? role : stem.substr(stem.find_last_of("./", stem.size() - 3) + 1));
    if (!pin || bit >= widest_bus || (has_bit_number && *pin > Pin::DataOut)) continue;
    return Candidate{
        {0, *pin, static_cast<unsigned>(bit.value_or(0)), bit && !is_range}, path, is_chosen};
  }
  return std::nullopt;
}

}  // namespace

Wiring::Wiring(std::span<const NamedSignal> signals, const Layout& layout) {
  std::vector<Candidate> candidates;
  std::map<std::string_view, std::set<Pin>> pins_in_scope;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    std::optional<Candidate> candidate = candidate_for(signals[i], layout);
    if (!candidate) continue;
    candidate->wire.signal = i;
    pins_in_scope[signals[i].scope].insert(candidate->wire.pin);
    candidates.push_back(std::move(*candidate));
  }
  // A design has many buses. The CPU's is the one so named, or in the module with the most pins.
  // A lone A is the accumulator where there is another address.
  const auto rank = [&](const Candidate& each) {
    const NamedSignal& signal = signals[each.wire.signal];
    const std::set<Pin>& pins = pins_in_scope[signal.scope];
    return std::tuple(each.is_chosen, pins.contains(Pin::Address),
                      lower_case(each.stem).find("cpu") != std::string::npos, pins.size(),
                      each.wire.is_one_bit || each.stem.size() > signal.scope.size() + 2);
  };
  std::ranges::stable_sort(candidates, std::greater(), rank);
  std::map<Pin, std::string_view> stems;
  for (const Candidate& each : candidates) {
    if (stems.emplace(each.wire.pin, each.stem).first->second != each.stem) continue;
    wires_.push_back(each.wire);
    pins_ |= 1U << static_cast<unsigned>(each.wire.pin);
  }
}

std::vector<std::string_view> Wiring::missing() const {
  std::vector<std::string_view> roles;
  if (!has(Pin::Address)) roles.emplace_back("address");
  if (!has(Pin::Data) && !has(Pin::DataIn)) roles.emplace_back("data");
  if (!has(Pin::Read) && !has(Pin::Write)) roles.emplace_back("rw");
  return roles;
}

bool is_signal_role(std::string_view name) { return pin_named(name).has_value(); }

}  // namespace latchtrace::logs
