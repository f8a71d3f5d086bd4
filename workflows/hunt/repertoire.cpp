#include "workflows/hunt/repertoire.hpp"

#include <cmath>

#include "recorder/input_script.hpp"
#include "recorder/key_names.hpp"

namespace latchtrace::hunt {

namespace {

constexpr std::int32_t key_codes = 128;
constexpr std::int32_t probing_mouse_step = 4;

// Never two opposite directions, which no joystick gives.
std::uint8_t random_stick(const Manner& manner, Dice& dice) {
  std::uint8_t stick = dice.one_of<std::uint8_t>({Up, Down, Left, Right});
  if (dice.one_in(5)) {
    stick = dice.one_of<std::uint8_t>({0, 0, Up | Left, Up | Right, Down | Left, Down | Right});
  }
  if (dice.fraction() >= manner.fire_share) return stick;
  // Menus often take the button only by itself.
  return (dice.one_in(4) ? 0 : stick) |
         (dice.one_in(16) && manner.has_second_button ? Fire2 : Fire);
}

Controls random_mouse(double fire_share, Dice& dice) {
  Controls held;
  if (dice.fraction() < fire_share) held.buttons = dice.one_in(4) ? 2 : 1;
  if (held.buttons != 0 && dice.one_in(2)) return held;
  const int fastest = dice.one_of({1, 3, 8});
  held.right = static_cast<std::int8_t>(dice.below(2 * fastest + 1) - fastest);
  held.down = static_cast<std::int8_t>(dice.below(2 * fastest + 1) - fastest);
  return held;
}

}  // namespace

Move Manner::next_move(const Controls& held, Dice& dice) const {
  constexpr std::uint64_t moves_to_a_new_one = 8;
  if (!examples.empty() && !dice.one_in(moves_to_a_new_one))
    return examples[dice.below(examples.size())];
  Move move{.frames = static_cast<std::uint32_t>(dice.from(longest_move / 4 + 1, longest_move))};
  if (held != Controls{} && dice.fraction() < rest_share) return move;
  if (instrument >= Instrument::Keyboard || dice.fraction() < key_share) {
    move.held = keys[dice.below(keys.size())];
  } else if (instrument == Instrument::Mouse) {
    move.held = random_mouse(fire_share, dice);
  } else {
    move.held.sticks[instrument == Instrument::Joystick1 ? 0 : 1] = random_stick(*this, dice);
  }
  return move;
}

Repertoire::Repertoire(const Machine& machine, std::size_t further_disks) {
  const auto add = [&](Instrument instrument, const InputEvent& event, const std::string& name) {
    controls_.push_back({instrument, {}, name.empty() ? describe(event, machine.family) : name});
    controls_.back().held.apply(event);
  };
  for (const Stick bit : {Up, Down, Left, Right, Fire, Fire2})
    add(Instrument::Joystick2, {.device = Device::Joystick2, .value = bit}, "");
  for (const Stick bit : {Up, Down, Left, Right, Fire, Fire2})
    add(Instrument::Joystick1, {.device = Device::Joystick1, .value = bit}, "");
  if (machine.has_mouse) {
    for (const std::int32_t button : {1, 2})
      add(Instrument::Mouse, {.device = Device::MouseButtons, .value = button}, "");
    for (const std::int32_t step : {-probing_mouse_step, probing_mouse_step}) {
      add(Instrument::Mouse, {0, Device::MouseMove, step, 0}, "mouse move");
      add(Instrument::Mouse, {0, Device::MouseMove, 0, step}, "mouse move");
    }
  }
  for (std::int32_t code = 0; code < key_codes; ++code) {
    // RESTORE is no key that a program reads, and an NMI at any moment would upset most.
    const std::string name(key_name(machine.family, code));
    if (!name.empty() && name != "restore")
      add(Instrument::Keyboard, {0, Device::Key, code, 1}, "key " + name);
  }
  for (std::size_t disk = 0; further_disks != 0 && disk <= further_disks; ++disk)
    add(Instrument::Drive, {0, Device::Disk, 0, static_cast<std::int32_t>(disk)}, "");
  heeded_.resize(controls_.size());
}

std::optional<std::size_t> Repertoire::control_of(Controls held) const {
  for (std::uint8_t& stick : held.sticks) stick &= ~(Fire | Fire2);
  const auto found = std::ranges::find(controls_, held, &Control::held);
  if (found == controls_.end()) return std::nullopt;
  return found - controls_.begin();
}

std::vector<std::string> Repertoire::heeded_names() const {
  std::vector<std::string> names;
  for (std::size_t control = 0; control < controls_.size(); ++control) {
    const std::string& name = controls_[control].name;
    if (is_heeded(control) && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

// Each by how many of its controls are heeded, and how often. Keys count for less, since so many
// pause or end a game, and none is ever given up.
Instrument Repertoire::choose_instrument(Aim aim, Dice& dice) const {
  constexpr double unheeded = 0.1;
  constexpr double most_keys = 3;
  const double most_heeded = std::max<std::uint32_t>(std::ranges::max(heeded_), 1);
  std::array<double, static_cast<std::size_t>(Instrument::Drive) + 1> weights{};
  for (std::size_t control = 0; control < controls_.size(); ++control) {
    const Instrument instrument = controls_[control].instrument;
    double& weight = weights[static_cast<std::size_t>(instrument)];
    const double share = std::sqrt(heeded_[control] / most_heeded);
    weight = std::max(weight, unheeded) + (instrument == Instrument::Keyboard ? share / 2 : share);
    if (instrument == Instrument::Keyboard) weight = std::min(weight, most_keys);
  }
  constexpr double keys_to_the_rest = 0.1;
  double& keys = weights[static_cast<std::size_t>(Instrument::Keyboard)];
  const double rest = *std::max_element(weights.data(), &keys);
  if (aim == Aim::Last && rest > unheeded) keys = std::min(keys, keys_to_the_rest * rest);
  return static_cast<Instrument>(dice.weighted(weights));
}

Manner Repertoire::choose_manner(Aim aim, Dice& dice) const {
  Manner manner{.instrument = choose_instrument(aim, dice),
                .longest_move = dice.one_of<std::uint32_t>({3, 6, 6, 12, 12, 24, 24, 64}),
                .rest_share = dice.one_of({0.0, 0.0, 0.3, 1.0}),
                .fire_share = dice.one_of({0.0, 0.2, 0.5, 0.5, 0.9}),
                .has_second_button = aim == Aim::Look || dice.one_in(12),
                .key_share = dice.one_in(aim == Aim::Last ? 32 : 8) ? 0.15 : 0};
  const auto add_keys = [&](bool any) {
    for (std::size_t control = 0; control < controls_.size(); ++control) {
      const Instrument instrument = controls_[control].instrument;
      // A new disk is mostly followed by a key or the button.
      const bool fits = manner.instrument == Instrument::Drive
                            ? instrument == Instrument::Drive || is_heeded(control)
                            : instrument == Instrument::Keyboard && (any || is_heeded(control));
      if (fits) manner.keys.push_back(controls_[control].held);
    }
  };
  add_keys(dice.one_in(6));
  // Some pause or end a game, so each manner does without a few.
  if (std::ranges::max(heeded_) != 0 && manner.keys.size() > 1)
    std::erase_if(manner.keys, [&](const Controls&) { return dice.one_in(4); });
  if (manner.keys.empty()) add_keys(true);
  return manner;
}

}  // namespace latchtrace::hunt
