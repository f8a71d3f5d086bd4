#pragma once

// The machine's controls, which of them the program heeds, and random play on those.

#include <string>

#include "recorder/live/moves.hpp"
#include "workflows/hunt/dice.hpp"

namespace latchtrace::hunt {

enum class Instrument : std::uint8_t { Joystick1, Joystick2, Mouse, Keyboard, Drive };

// One switch, key or direction.
struct Control {
  Instrument instrument;
  Controls held;
  std::string name;  // as in a script
};

// How one try is played. People keep to one device and one pace for a while, and so does this.
struct Manner {
  Instrument instrument = Instrument::Joystick2;
  std::vector<Controls> keys;  // to choose from
  std::uint32_t longest_move = 1;
  double rest_share = 0;  // how often nothing is held between two moves
  double fire_share = 0;
  bool has_second_button = true;  // which often pauses a game
  double key_share = 0;           // of the moves on another instrument
  Moves examples;                 // of which most moves are taken, if there are any

  Move next_move(const Controls& held, Dice& dice) const;
};

// Whether a try is to keep a game going, or only to see what happens.
enum class Aim : std::uint8_t { Look, Last };

class Repertoire {
 public:
  Repertoire(const Machine& machine, std::size_t further_disks);

  // The same for as long as it lives.
  [[nodiscard]] const std::vector<Control>& controls() const { return controls_; }
  // The one that is held, with a joystick's buttons or without.
  [[nodiscard]] std::optional<std::size_t> control_of(Controls held) const;
  // The control made a difference somewhere.
  void note_heeded(std::size_t control) { ++heeded_[control]; }
  [[nodiscard]] bool is_heeded(std::size_t control) const { return heeded_[control] != 0; }
  [[nodiscard]] std::vector<std::string> heeded_names() const;

  [[nodiscard]] Manner choose_manner(Aim aim, Dice& dice) const;

 private:
  [[nodiscard]] Instrument choose_instrument(Aim aim, Dice& dice) const;

  std::vector<Control> controls_;
  std::vector<std::uint32_t> heeded_;
};

}  // namespace latchtrace::hunt
