#include "diff/explain/attribution.hpp"

#include <algorithm>
#include <set>

#include "analysis/call_stack.hpp"
#include "analysis/history.hpp"
#include "analysis/runtime.hpp"
#include "diff/explain/awaited_flag.hpp"
#include "diff/explain/remedies.hpp"
#include "diff/explain/sites.hpp"
#include "diff/explain/suspects.hpp"

namespace latchtrace {

namespace {

using match::Candidate;
using match::Suspect;
using match::SuspectId;
using match::Taint;
using Suspects = std::vector<SuspectId>;

// Further guesses are too unlikely to be worth an experiment.
constexpr std::size_t guesses_kept = 4;

// One account of the first output that differs.
struct Guess {
  Suspects suspects;
  const Lead* lead = nullptr;
  Cycle delay = 0;  // that the suspects caused, if that is how they showed
};

bool is_plain_edit(const Suspect& suspect) {
  return suspect.kind == Suspect::Kind::Operand || suspect.kind == Suspect::Kind::Operation ||
         suspect.kind == Suspect::Kind::Data;
}

std::uint64_t frame_of(const Suspect& suspect) {
  return (suspect.at.a ? suspect.at.a : suspect.at.b).frame();
}

class Attribution {
 public:
  Attribution(const Evidence& evidence, DiffResult& result)
      : evidence_(evidence),
        found_(evidence.found),
        taints_(found_.taints),
        result_(result),
        outputs_(result.outputs),
        runs_{evidence.traces, evidence.options.roms, outputs_.unpacked, found_.maps},
        candidates_(one_order(found_.candidates)) {}

  void run() {
    const Candidate* leading = judge_latches_and_halts();
    if (outputs_.first && !excuse_ignored()) make_guesses(leading);
    if (!guesses_.empty())
      std::rotate(guesses_.begin(),
                  guesses_.begin() + std::min(evidence_.options.guess, guesses_.size() - 1),
                  guesses_.end());
    const Guess guess = guesses_.empty() ? Guess{} : guesses_.front();
    guilty_.insert(guess.suspects.begin(), guess.suspects.end());
    find_inner_findings();
    list_sites(guess, leading);
    for (const Guess& each : guesses_) result_.remedies.push_back(remedy_of(each));
  }

 private:
  static std::vector<Candidate> one_order(std::vector<Candidate> candidates) {
    std::ranges::stable_sort(candidates, {}, &Candidate::order);
    return candidates;
  }

  // Whether the programs differ there. If they could not be held against each other, they may.
  [[nodiscard]] bool is_edited(const Suspect& suspect) const {
    if (evidence_.changes.edited_and_ran.empty() || suspect.in_copied_code ||
        suspect.kind >= Suspect::Kind::Latch)
      return true;
    // A jump goes elsewhere if its table was edited.
    if (suspect.kind == Suspect::Kind::Decision &&
        std::ranges::any_of(taints_.suspects_in(static_cast<Taint>(suspect.chosen_by)),
                            [&](SuspectId id) { return is_edited(taints_[id]); }))
      return true;
    const bool is_data = suspect.kind == Suspect::Kind::Data;
    return std::ranges::any_of(both_sides, [&](Side side) {
      const Address first = is_data ? suspect.address[side] : suspect.at[side].pc();
      return suspect.at[side] && is_edited(side, {first, first + std::max(suspect.size, 1U) - 1});
    });
  }

  [[nodiscard]] bool is_edited(Side side, AddressRange bytes) const {
    return std::ranges::any_of(evidence_.changes.edited_and_ran, [&](const Unreached& place) {
      return place.side == side && std::ranges::any_of(place.ranges, [&](AddressRange range) {
               return range.overlaps(bytes);
             });
    });
  }

  // Code that is the same in both programs is a suspect only because the walk lost its way there.
  [[nodiscard]] bool is_credible(const Guess& guess) const {
    return guess.suspects.empty() || std::ranges::any_of(guess.suspects, [&](SuspectId id) {
             const Suspect& suspect = taints_[id];
             return suspect.kind == Suspect::Kind::Duration || is_edited(suspect);
           });
  }

  // The suspects that can be the reason. Data that a wrong pointer chose is not, and code that only
  // passes on a difference is not. Moved pointers are, if nothing else is and `or_pointers`.
  [[nodiscard]] Suspects reasons_in(Taint taint, bool or_pointers = false) const {
    Suspects all(taints_.suspects_in(taint).begin(), taints_.suspects_in(taint).end());
    const auto narrow = [&](auto is_unlikely) {
      if (!std::ranges::all_of(all, is_unlikely)) std::erase_if(all, is_unlikely);
    };
    narrow([&](SuspectId id) { return taints_[id].is_pointer(); });
    if (!all.empty() && taints_[all.front()].is_pointer() && !or_pointers) return {};
    narrow(
        [&](SuspectId id) { return taints_.has_cause(static_cast<Taint>(taints_[id].chosen_by)); });
    narrow([&](SuspectId id) { return !is_edited(taints_[id]); });
    narrow([&](SuspectId id) { return taints_[id].kind == Suspect::Kind::OwnCode; });
    return all;
  }

  // Returns the candidate that is itself the first output to differ, if there is one.
  const Candidate* judge_latches_and_halts() {
    const Candidate* leading = nullptr;
    for (const Candidate& each : candidates_) {
      const bool reads_latch = each.kind == Finding::Kind::LatchRead;
      if (!reads_latch && !(each.halts && outputs_.covers(Output::End))) continue;
      OutputDifference difference{.kind = reads_latch ? Output::Collision : Output::End,
                                  .frame = {each.at.a.frame(), each.at.b.frame()},
                                  .latch = each.latch};
      const std::optional<OutputDifference>& known = outputs_.first;
      const bool is_first =
          !known || difference.frame.a < known->frame.a ||
          (known->kind == difference.kind && difference.frame.a <= known->frame.a + 1);
      if (leading != nullptr || !is_first) continue;
      if (!reads_latch)
        difference.detail = fmt::format(fmt::runtime(each.detail), result_.name(each.subject),
                                        result_.name(other(each.subject)));
      outputs_.first.reset();
      outputs_.note_difference(std::move(difference));
      leading = &each;
    }
    return leading;
  }

  // What ignored code leads to cannot always be painted out, as when it starts blits.
  bool excuse_ignored() {
    const auto is_ignored = [](const match::Probe& probe) {
      return has(probe.taint, Taint::Ignored);
    };
    const auto is_other = [&](const match::Probe& probe) {
      return !is_ignored(probe) && taints_.has_cause(probe.taint);
    };
    if (evidence_.options.ignore.empty() || std::ranges::none_of(found_.probes, is_ignored) ||
        std::ranges::any_of(found_.probes, is_other) ||
        (!outputs_.first->pixels && outputs_.first->kind != Output::Sound)) {
      return false;
    }
    result_.notes.push_back(fmt::format(
        "ignored code changes the {} in frame {}, so from there on only inner findings were sought",
        name_of(outputs_.first->kind), outputs_.first->frame.a));
    outputs_.first.reset();
    return true;
  }

  void add_guess(Guess guess) {
    const auto is_same = [&](const Guess& each) {
      return !guess.suspects.empty() && each.suspects == guess.suspects;
    };
    const bool is_loaded = guess.lead != nullptr && (guess.lead->loaded.a || guess.lead->loaded.b);
    if (!is_credible(guess)) {
      if (!doubtful_) doubtful_ = std::move(guess);
      return;
    }
    if ((guess.suspects.empty() && !is_loaded) || guesses_.size() == guesses_kept ||
        std::ranges::any_of(guesses_, is_same))
      return;
    guesses_.push_back(std::move(guess));
  }

  [[nodiscard]] Taint taint_of(const Lead& lead) const {
    Taint taint = Taint::None;
    for (const match::Probe& probe : found_.probes) {
      if (lead.stores[probe.side].is_near(probe.at[probe.side], 0))
        taint = found_.taints.join(taint, probe.taint);
    }
    return taint;
  }

  // What first ran after a store did not delay it.
  [[nodiscard]] bool comes_too_late(const Suspect& suspect) const {
    if (evidence_.leads.empty() || !evidence_.leads.front().late) return false;
    const Side side = suspect.at.a ? Side::A : Side::B;
    const Moment store = evidence_.leads.front().stores[side];
    return store && suspect.at[side] > store;
  }

  // The biggest first. A raster effect is moved by what has just run; a frame is lost at any time.
  void guess_from_delays(const Lead* lead) {
    const bool within_frame = outputs_.first->pixels && outputs_.first->pixels->by_timing &&
                              outputs_.first->kind != Output::Pace;
    std::vector<Guess> delays;
    for (const auto& [reason, delay] : found_.delays) {
      const Cycle clocks =
          !within_frame && std::abs(delay.long_clocks) > std::abs(delay.recent_clocks)
              ? delay.long_clocks
              : delay.recent_clocks;
      // Code takes its time even if all that it computes is a pointer.
      Suspects reasons = reasons_in(reason, true);
      std::erase_if(reasons, [&](SuspectId id) {
        const Suspect& suspect = taints_[id];
        return comes_too_late(suspect) ||
               (suspect.is_pointer() && suspect.kind != Suspect::Kind::OwnCode);
      });
      // What makes one run slower is not why the other is late.
      const bool fits = lead == nullptr || !lead->late || (clocks > 0) == (lead->behind == Side::B);
      if (clocks != 0 && fits && !reasons.empty())
        delays.push_back({std::move(reasons), lead, clocks});
    }
    std::ranges::stable_sort(delays, std::greater(),
                             [](const Guess& each) { return std::abs(each.delay); });
    for (Guess& each : std::span(delays).first(std::min<std::size_t>(delays.size(), 2)))
      add_guess(std::move(each));
  }

  // Whether the same instruction stores something else on the way to the output, and not just
  // later.
  [[nodiscard]] bool stores_other_value() const {
    const OutputDifference& first = *outputs_.first;
    if (evidence_.leads.empty() || evidence_.leads.front().late || first.kind == Output::Pace ||
        (first.pixels && first.pixels->by_timing))
      return false;
    const Both<Moment>& stores = evidence_.leads.front().stores;
    return std::ranges::any_of(found_.probes, [&](const match::Probe& probe) {
      return probe.at.a.is_near(stores.a, 0) && probe.at.b.is_near(stores.b, 0) &&
             probe.data.a.value != probe.data.b.value;
    });
  }

  void make_guesses(const Candidate* leading) {
    const std::uint64_t frame = outputs_.first->frame.a;
    if (leading != nullptr) {
      add_guess({reasons_in(leading->taint)});
    } else {
      const std::vector<Lead>& leads = evidence_.leads;
      for (const Lead& lead : leads) {
        const Taint taint = taint_of(lead);
        add_guess({reasons_in(taint, !lead.late && !has(taint, Taint::Timing)), &lead});
      }
      const auto read = std::ranges::find(candidates_, Finding::Kind::LatchRead, &Candidate::kind);
      if (read != candidates_.end() && read->order.frame() <= frame)
        add_guess({reasons_in(read->taint)});
      if (!stores_other_value()) guess_from_delays(leads.empty() ? nullptr : leads.data());
    }
    has_path_ = !guesses_.empty();
    if (has_path_ && blames_jump(guesses_.front())) return;
    // With no path to go by: the edit that has come into play most lately, and above all one that
    // has led to a store or a decision.
    std::set<SuspectId> acted;
    for (const Candidate& each : candidates_) {
      if (each.order.frame() > frame) break;
      for (const SuspectId id : reasons_in(each.taint)) acted.insert(id);
    }
    std::vector<std::pair<bool, SuspectId>> recent;
    for (SuspectId id = 0; id < taints_.suspects().size(); ++id) {
      const Suspect& suspect = taints_[id];
      if (frame_of(suspect) <= frame && !comes_too_late(suspect) &&
          suspect.kind < Suspect::Kind::Latch && suspect.kind != Suspect::Kind::Duration &&
          (!suspect.is_pointer() || !evidence_.changes.edited_and_ran.empty()) &&
          is_edited(suspect)) {
        recent.emplace_back(acted.contains(id), id);
      }
    }
    std::ranges::sort(recent, std::greater());
    const Lead* lead = doubtful_ ? doubtful_->lead : nullptr;
    for (const auto& [has_acted, id] :
         std::span(recent).first(std::min(recent.size(), guesses_kept)))
      add_guess({{id}, lead});
    if (leading == nullptr && stores_other_value()) guess_from_delays(evidence_.leads.data());
    if (doubtful_ && guesses_.size() < guesses_kept) guesses_.push_back(*doubtful_);
    if (leading != nullptr && !has_path_)
      guesses_.insert(evidence_.changes.edited_and_ran.empty() ? guesses_.begin() : guesses_.end(),
                      Guess{});
  }

  // No experiment can put a jump right, so a lesser guess that can be tried must not oust it.
  [[nodiscard]] bool blames_jump(const Guess& guess) const {
    return std::ranges::any_of(guess.suspects, [&](SuspectId id) {
      return taints_[id].kind == Suspect::Kind::Decision && taints_[id].chosen_by != 0;
    });
  }

  // If no path leads to an edit, the programmer is told which ones had run by then.
  void name_recent_edits(Finding& site) const {
    constexpr std::size_t most_named = 3;
    std::size_t named = 0;
    for (const auto& [side, point] :
         edits_run_before(evidence_.traces, evidence_.changes, outputs_.first->frame)) {
      const auto is_there = [&, pc = point.pc](const Cause& cause) {
        return cause.at && cause.at->pc == pc;
      };
      if (named++ == most_named) break;
      if (std::ranges::none_of(site.causes, is_there))
        site.causes.push_back(
            {side, "perhaps this edit, which had run by then", point, Cause::Kind::Code});
    }
  }

  // A routine that only one run executes may be as it was, and the call to it new.
  void name_edited_call(Finding& site, const Suspect& suspect) const {
    const Side side = suspect.at.b ? Side::B : Side::A;
    for (const Call& call : call_stack_at(*evidence_.traces[side], suspect.at[side])) {
      if (call.is_interrupt) return;
      if (!is_edited(side, {call.site, call.site})) continue;
      const ProgramChanges only_it{
          .edited_and_ran = {{.side = side, .ranges = {{call.site, call.site}}}}};
      for (const auto& [in, point] :
           edits_run_before(evidence_.traces, only_it, outputs_.first->frame))
        site.causes.push_back(
            {in, "the call that leads there was edited", point, Cause::Kind::Code});
      return;
    }
  }

  // What a loader leaves outside a program depends on the program's size.
  void name_layout_change(Finding& site) const {
    const std::vector<Unreached>& edits = evidence_.changes.edited_and_ran;
    const auto is_outside = [&](Side side) {
      return site.at(side) && site.at(side)->address &&
             evidence_.traces[side]->header().symbols.segment_at(*site.at(side)->address) ==
                 nullptr;
    };
    if (edits.empty() || outputs_.unpacked.b || !std::ranges::all_of(both_sides, is_outside))
      return;
    const Unreached& largest = *std::ranges::max_element(edits, {}, &Unreached::bytes);
    site.causes.push_back(
        {largest.side,
         "that memory is outside the program, and may differ only as an edit changed its size",
         Point{.pc = largest.address, .symbol = largest.symbol}, Cause::Kind::Data});
  }

  // Code may wait for a handler's count to change, or clear it and wait for any other value. What
  // the byte then holds is only the way in which it keeps time, and how long it waits is an output.
  [[nodiscard]] bool only_changes_a_wait(const Suspect& suspect, const Candidate& store) const {
    if (suspect.kind == Suspect::Kind::Operand || suspect.kind == Suspect::Kind::Data ||
        store.kind != Finding::Kind::Write || !outputs_.covers(Output::Pace))
      return false;
    const Side side = store.data.a ? Side::A : Side::B;
    const Datum& flag = store.data[side];
    return flag && !flag.chip &&
           is_awaited_flag(*evidence_.traces[side], flag.address, store.at[side].frame());
  }

  // Once the outputs differ, most that differs follows from that. A plain edit does not.
  void find_inner_findings() {
    const DiffOptions& options = evidence_.options;
    // With no pictures to judge by, every decision and store counts, as the nearest thing to them.
    const bool judged_inside =
        !outputs_.covers(Output::Picture) &&
        evidence_.traces.a->machine().name == evidence_.traces.b->machine().name;
    for (const Candidate& each : candidates_) {
      const std::span<const SuspectId> all = taints_.suspects_in(each.taint);
      if (each.kind == Finding::Kind::LatchRead) guilty_.insert(all.begin(), all.end());
      if (options.only_outputs || options.only_latches || !(each.lasts || judged_inside)) continue;
      const bool has_excuse =
          has(each.taint, Taint::Timing) || has(each.taint, Taint::Moved) ||
          std::ranges::any_of(all, [&](SuspectId id) { return taints_[id].is_pointer(); });
      for (const SuspectId id : reasons_in(each.taint)) {
        const bool is_late = outputs_.first && frame_of(taints_[id]) >= outputs_.first->frame.a;
        if (!guilty_.contains(id) && (is_plain_edit(taints_[id]) || !(has_excuse || is_late)) &&
            is_edited(taints_[id]) && !only_changes_a_wait(taints_[id], each))
          guilty_.insert(id);
      }
    }
  }

  [[nodiscard]] Suspects guilty_in(const Candidate& candidate) const {
    Suspects guilty;
    std::ranges::copy_if(taints_.suspects_in(candidate.taint), std::back_inserter(guilty),
                         [&](SuspectId id) { return guilty_.contains(id); });
    return guilty;
  }

  // A suspect that led to no store or decision before the output differed stands for itself.
  [[nodiscard]] Candidate candidate_for(const Guess& guess) const {
    const Suspect& suspect = taints_[guess.suspects.front()];
    return {.kind = guess.delay != 0 ? Finding::Kind::Timing : Finding::Kind::Flow,
            .at = suspect.at,
            .order = suspect.at.a
                         ? suspect.at.a
                         : Moment(std::min(frame_of(suspect), outputs_.first->frame.a), 0)};
  }

  [[nodiscard]] bool is_telling_halt(const Candidate& candidate) const {
    if (!candidate.halts || !outputs_.first) return false;
    return evidence_.traces[candidate.subject]->summary().stop.reason == StopReason::Crash ||
           candidate.order.frame() <= outputs_.first->frame.a + match::frames_to_a_telling_halt;
  }

  [[nodiscard]] bool comes_in_time(const Candidate& cause) const {
    const Side side = cause.at.a ? Side::A : Side::B;
    return cause.at[side].frame() <= outputs_.first->frame[side] + 1;
  }

  // A store that one run makes, in a routine that was not edited, is further from the edit than the
  // call that only that run makes.
  [[nodiscard]] bool is_only_called(const Candidate& store, const Guess& guess) const {
    const Side side = store.at.a ? Side::A : Side::B;
    const Suspect& code = taints_[guess.suspects.front()];
    const auto was_edited = [&](Moment at) { return is_edited(side, {at.pc(), at.pc()}); };
    return store.kind == Finding::Kind::Write && !store.at[other(side)] &&
           code.kind == Suspect::Kind::OwnCode && code.at[side] && was_edited(code.at[side]) &&
           !was_edited(store.at[side]);
  }

  void list_sites(const Guess& guess, const Candidate* leading) {
    const auto is_blamed = [&](const Candidate& each) {
      const Side side = each.at.a ? Side::A : Side::B;
      // What only one run's ROM does is far from the edit that made it so.
      if (!each.at[other(side)] && is_in_rom(*evidence_.traces[side], each.at[side].pc()))
        return false;
      return std::ranges::any_of(taints_.suspects_in(each.taint), [&](SuspectId id) {
        return std::ranges::count(guess.suspects, id) != 0;
      });
    };
    std::vector<Candidate> kept;
    std::ranges::copy_if(candidates_, std::back_inserter(kept), [&](const Candidate& each) {
      if (evidence_.options.only_latches)
        return each.kind == Finding::Kind::LatchRead ||
               (found_.parted && &each == &candidates_.back());
      return !guilty_in(each).empty() || is_telling_halt(each) || &each == leading;
    });
    const auto blamed = std::ranges::find_if(kept, is_blamed);
    std::optional<Candidate> first;
    if (blamed != kept.end() && comes_in_time(*blamed) && !is_only_called(*blamed, guess) &&
        (guess.delay == 0 || blamed->kind != Finding::Kind::Write || blamed->data.a.chip)) {
      first = *blamed;
    } else if (const auto read =
                   std::ranges::find(kept, Finding::Kind::LatchRead, &Candidate::kind);
               read != kept.end() && !guess.suspects.empty() &&
               read->order.frame() <= outputs_.first->frame.a) {
      first = *read;  // the edit did nothing else that shows before it
    } else if (!guess.suspects.empty() && !evidence_.options.only_latches) {
      first = kept.emplace_back(candidate_for(guess));
    } else if (leading != nullptr) {
      first = *leading;
    }
    kept = one_for_each_place(std::move(kept), found_.maps);
    result_.sites = findings_of(evidence_.traces, kept, {result_.name_a, result_.name_b});

    std::set<SuspectId> reported;
    std::optional<std::size_t> first_site;
    for (std::size_t index = 0; index < kept.size(); ++index) {
      const Candidate& each = kept[index];
      const Suspects guilty = guilty_in(each);
      Finding& site = result_.sites[index];
      site.consequence =
          std::ranges::any_of(guilty, [&](SuspectId id) { return reported.contains(id); });
      reported.insert(guilty.begin(), guilty.end());
      if (each.halts && !result_.halt) result_.halt = {index, each.subject, each.hangs};
      const bool same_place =
          first && each.kind == first->kind && std::ranges::any_of(both_sides, [&](Side side) {
            return first->at[side] && each.at[side].pc() == first->at[side].pc();
          });
      if (same_place && !first_site) first_site = index;
      if (!site.consequence && first_site != index && evidence_.options.explain &&
          index < guesses_kept)
        add_causes(site, {guilty});
    }
    if (!first_site && outputs_.first && (!evidence_.options.only_latches || kept.empty()))
      first_site = insert_site(finding_for(guess));
    if (!first_site) return;
    result_.first_site = *first_site;
    Finding& site = result_.sites[*first_site];
    site.consequence = false;
    site.causes.clear();
    add_causes(site, guess);
    result_.blames_edit = has_path_ && is_credible(guess);
    if (outputs_.first && evidence_.options.explain && !guess.suspects.empty() &&
        taints_[guess.suspects.front()].kind == Suspect::Kind::OwnCode)
      name_edited_call(site, taints_[guess.suspects.front()]);
    if (!has_path_ && outputs_.first && evidence_.options.explain) name_recent_edits(site);
    if (guess.suspects.empty() && site.kind == Finding::Kind::Picture) name_layout_change(site);
    if (result_.halt && result_.halt->site != first_site && !guess.suspects.empty()) {
      result_.sites[result_.halt->site].consequence = true;
    }
  }

  // Where no instruction differs: the data, or else the stores, or else the output itself.
  [[nodiscard]] Finding finding_for(const Guess& guess) const {
    const Lead* lead = guess.lead != nullptr     ? guess.lead
                       : evidence_.leads.empty() ? nullptr
                                                 : evidence_.leads.data();
    Finding finding = finding_of(evidence_.traces, *outputs_.first);
    if (lead != nullptr && (lead->loaded.a || lead->loaded.b)) {
      finding = {
          .kind = finding.kind == Finding::Kind::Sound ? finding.kind : Finding::Kind::Picture,
          .a = lead->loaded.a,
          .b = lead->loaded.b};
      if ((finding.a ? finding.a : finding.b)->by_copper) finding.kind = Finding::Kind::Write;
      finding.in_chip = true;
    } else if (lead != nullptr && (lead->stores.a || lead->stores.b)) {
      Candidate stores{.kind = lead->late ? Finding::Kind::Timing : Finding::Kind::Write,
                       .at = lead->stores};
      for (const match::Probe& probe : found_.probes) {
        if (lead->stores[probe.side].is_near(probe.at[probe.side], 0))
          stores.data[probe.side] = probe.data[probe.side];
      }
      finding = findings_of(evidence_.traces, {stores}, {}).front();
    }
    return finding;
  }

  std::size_t insert_site(Finding finding) {
    const auto frame = [](const Finding& each) { return (each.a ? each.a : each.b)->frame; };
    const auto after = std::ranges::upper_bound(result_.sites, frame(finding), {}, frame);
    const auto index = static_cast<std::size_t>(after - result_.sites.begin());
    result_.sites.insert(after, std::move(finding));
    if (result_.halt && result_.halt->site >= index) ++result_.halt->site;
    return index;
  }

  void add_causes(Finding& site, const Guess& guess) const {
    constexpr std::size_t most_named = 3;
    for (const SuspectId id :
         std::span(guess.suspects).first(std::min(guess.suspects.size(), most_named))) {
      if (taints_[id].kind != Suspect::Kind::Latch || site.kind != Finding::Kind::LatchRead)
        site.causes.push_back(cause_of(runs_, taints_[id]));
    }
    if (guess.delay != 0 && site.kind != Finding::Kind::LatchRead) {
      const Cycle frame = evidence_.traces.a->machine().frame_clocks();
      const Cycle late = std::abs(guess.delay);
      const std::string what =
          2 * late > 3 * frame
              ? fmt::format("that makes it {} frames later", (late + frame / 2) / frame)
              : fmt::format("that makes it {} cycles later{}", late,
                            outputs_.first->kind == Output::Pace
                                ? ", so its work now overruns the frame"
                                : "");
      site.causes.push_back(
          {guess.delay > 0 ? Side::B : Side::A, what, std::nullopt, Cause::Kind::Timing});
    }
    if (guess.lead != nullptr)
      site.causes.insert(site.causes.end(), guess.lead->path.begin(), guess.lead->path.end());
  }

  [[nodiscard]] Remedy remedy_of(const Guess& guess) const {
    Remedy remedy;
    if (!evidence_.options.explain) return remedy;
    if (guess.suspects.empty() && guess.lead != nullptr && guess.lead->loaded.a &&
        guess.lead->loaded.b) {
      const Both<AddressRange>& extent = guess.lead->extent;
      return remedy_for(runs_, {extent.a.first, extent.b.first},
                        std::min(extent.a.size(), extent.b.size()));
    }
    for (const SuspectId id : guess.suspects) {
      const Remedy part = remedy_for(runs_, taints_[id]);
      for (const Side side : both_sides)
        remedy[side].insert(remedy[side].end(), part[side].begin(), part[side].end());
    }
    return remedy;
  }

  const Evidence& evidence_;
  match::Differences& found_;
  const match::Taints& taints_;
  DiffResult& result_;
  Judgement& outputs_;
  RunsInQuestion runs_;
  std::vector<Candidate> candidates_;
  std::vector<Guess> guesses_;
  std::optional<Guess> doubtful_;  // the best of those that blame unedited code
  bool has_path_ = false;          // from the output to the first guess
  std::set<SuspectId> guilty_;
};

}  // namespace

void attribute(const Evidence& evidence, DiffResult& result) {
  Attribution(evidence, result).run();
}

void note_collision(const Finding& latch_read, Judgement& outputs) {
  if (!latch_read.a || !latch_read.b) return;
  outputs.note_difference({.kind = Output::Collision,
                           .frame = {latch_read.a->frame, latch_read.b->frame},
                           .latch = latch_read.latch});
}

Finding finding_of(Both<const Trace*> traces, const OutputDifference& difference) {
  Candidate candidate{.kind = difference.pixels || difference.kind == Output::Picture
                                  ? Finding::Kind::Picture
                              : difference.kind == Output::Sound ? Finding::Kind::Sound
                              : difference.kind == Output::Pace  ? Finding::Kind::Timing
                                                                 : Finding::Kind::Flow};
  for (const Side side : both_sides) {
    constexpr std::size_t last_step = Frame::max_steps - 1;
    candidate.at[side] = {std::min(difference.frame[side], traces[side]->summary().frames - 1),
                          last_step};
  }
  Finding finding = findings_of(traces, {candidate}, {}).front();
  finding.detail = difference.detail;
  return finding;
}

}  // namespace latchtrace
