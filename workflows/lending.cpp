#include "workflows/lending.hpp"

#include <algorithm>
#include <map>

#include "analysis/survey.hpp"
#include "recorder/stored_script.hpp"

namespace latchtrace {

namespace {

using Reads = std::vector<const ChanceRead*>;

std::string routine_at(const Header& header, Address pc) {
  const Symbol* symbol = header.symbols.symbol_at(pc);
  return symbol != nullptr ? symbol->name : "";
}

// All that some instructions read, in order of time.
std::vector<std::pair<Moment, std::uint32_t>> stream_of(const Reads& reads) {
  std::vector<std::pair<Moment, std::uint32_t>> stream;
  for (const ChanceRead* read : reads) {
    for (std::size_t n = 0; n < read->values.size(); ++n)
      stream.emplace_back(read->times[n], read->values[n]);
  }
  std::ranges::sort(stream);
  return stream;
}

void note_difference(RandomLoans& lent, Moment at) {
  if (!lent.first || at < lent.first) lent.first = at;
}

// Several instructions of B draw on one list where a compiler has inlined the one that reads.
void lend_stream(const Both<Reads>& reads, RandomLoans& lent) {
  if (reads.a.empty() || reads.b.empty() || reads.a.front()->set_up != reads.b.front()->set_up)
    return;
  const auto in_a = stream_of(reads.a);
  const auto in_b = stream_of(reads.b);
  std::vector<std::optional<std::uint32_t>> values;
  for (const auto& [time, value] : in_a) {
    if (values.size() < in_b.size() && in_b[values.size()].second != value)
      note_difference(lent, in_b[values.size()].first);
    values.emplace_back(value);
  }
  lent.count += values.size();
  for (const ChanceRead* read : reads.b) {
    lent.loans.push_back({.kind = read->in_memory ? Loan::Kind::Memory : Loan::Kind::Read,
                          .pc = read->first.pc(),
                          .address = read->address,
                          .values = std::exchange(values, {})});
  }
}

std::int64_t surplus_in_b(const Both<Reads>& reads) {
  return std::ssize(stream_of(reads.b)) - std::ssize(stream_of(reads.a));
}

// The reads of one register correspond in order, or else routine by routine.
void lend_reads(Both<const Header*> headers, Both<Reads> reads, RandomLoans& lent) {
  if (reads.a.size() == reads.b.size()) {
    for (std::size_t n = 0; n < reads.a.size(); ++n)
      lend_stream({{reads.a[n]}, {reads.b[n]}}, lent);
    return;
  }
  std::map<std::string, Both<Reads>> by_routine;
  for (const Side side : both_sides) {
    for (const ChanceRead* read : reads[side])
      by_routine[routine_at(*headers[side], read->first.pc())][side].push_back(read);
  }
  std::vector<Both<Reads>> streams(1);  // the first is of routines that only one build reads in
  for (const auto& [name, group] : by_routine) {
    if (!group.a.empty() && !group.b.empty()) {
      streams.push_back(group);
      continue;
    }
    for (const Side side : both_sides)
      streams[0][side].insert(streams[0][side].end(), group[side].begin(), group[side].end());
  }
  // Where one call has been inlined, its routine reads as much more as the other reads less.
  std::int64_t unmatched = 0;
  for (const Both<Reads>& stream : streams) unmatched += std::abs(surplus_in_b(stream));
  if (std::abs(surplus_in_b(reads)) < unmatched / 2) streams = {reads};
  for (const Both<Reads>& stream : streams) lend_stream(stream, lent);
}

// In order of first use, as a variable may have moved.
std::vector<Reads> by_byte(const std::vector<ChanceRead>& readers) {
  std::vector<Reads> bytes;
  std::map<Address, std::size_t> places;
  for (const ChanceRead& read : readers) {
    const auto [place, is_new] = places.try_emplace(read.address, bytes.size());
    if (is_new) bytes.emplace_back();
    bytes[place->second].push_back(&read);
  }
  return bytes;
}

void lend_counters(const StirredWait& a, const StirredWait& b, RandomLoans& lent) {
  if (a.counters.size() != b.counters.size()) return;
  for (std::size_t n = 0; n < a.counters.size(); ++n) {
    const StirredWait::Counter& own = b.counters[n];
    const std::vector<std::optional<std::uint32_t>>& values = a.counters[n].values;
    if (own.is_register != a.counters[n].is_register) continue;
    if (const auto [in_a, in_b] = std::ranges::mismatch(values, own.values);
        in_a != values.end() && in_b != own.values.end()) {
      note_difference(lent, b.at);
    }
    lent.count += values.size();
    lent.loans.push_back({.kind = own.is_register ? Loan::Kind::Register : Loan::Kind::Memory,
                          .pc = b.at.pc(),
                          .address = own.address,
                          .values = values});
  }
}

}  // namespace

Chance chance_in(const Trace& trace, const Survey* survey, const Progress& progress) {
  return with_counters(survey != nullptr ? survey->chance : survey_of(trace, progress).chance,
                       trace, progress);
}

RandomLoans random_loans(Both<const Header*> headers, Both<const Chance*> chance,
                         bool comparisons) {
  RandomLoans lent;
  std::map<Address, Both<Reads>> by_register;
  for (const Side side : both_sides) {
    for (const ChanceRead& read : chance[side]->reads) {
      if (comparisons || !read.only_compared) by_register[read.address][side].push_back(&read);
    }
  }
  for (const auto& [address, reads] : by_register) lend_reads(headers, reads, lent);
  const Both<std::vector<Reads>> bytes{by_byte(chance.a->readers), by_byte(chance.b->readers)};
  for (std::size_t n = 0; n < std::min(bytes.a.size(), bytes.b.size()); ++n)
    lend_reads(headers, {bytes.a[n], bytes.b[n]}, lent);
  for (std::size_t n = 0; n < std::min(chance.a->exits.size(), chance.b->exits.size()); ++n)
    lend_counters(chance.a->exits[n], chance.b->exits[n], lent);
  return lent;
}

std::unique_ptr<Trace> try_to_record(const Trace& trace, const Rerun& rerun,
                                     const Progress& progress) {
  try {
    return std::make_unique<Trace>(record_again(trace, rerun, progress));
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return nullptr;
  }
}

std::vector<InputEvent> input_after(std::vector<InputEvent> input, const std::vector<Lag>& lags) {
  std::int64_t earliest = 0;
  for (InputEvent& event : input) {
    if (is_entry_poke(event)) continue;
    event.frame = earliest = std::max(earliest, event.frame + lag_at(lags, event.frame));
  }
  return input;
}

}  // namespace latchtrace
