#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/basics.hpp"
#include "base/error.hpp"

namespace latchtrace {

// Saves or restores a model's state through one list of fields: `archive(a_, b_, timer_)`.
// A struct without padding or pointers is copied whole. Any other gives itself a
// `void transfer(StateArchive&)`, so that the bytes are the same under every compiler.
class StateArchive {
 public:
  static constexpr Cycle longest_run = Cycle{1} << 44U;

  static StateArchive saving(Bytes& to) { return {&to, {}}; }
  static StateArchive restoring(ByteView from) { return {nullptr, from}; }

  [[nodiscard]] bool is_restoring() const { return saved_ == nullptr; }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (field(fields), ...);
  }

  // A trace can come from anyone, so each part checks what it will index with or loop on.
  void require(bool is_sound) const {
    if (is_restoring() && !is_sound) fail("a keyframe holds a state that no run can reach");
  }
  template <class... Numbers>
  void require_within(std::int64_t least, std::int64_t most, Numbers... numbers) const {
    require(((std::int64_t{numbers} >= least && std::int64_t{numbers} <= most) && ...));
  }

 private:
  StateArchive(Bytes* saved, ByteView rest) : saved_(saved), rest_(rest) {}

  template <class T>
  void field(T& value) {
    if constexpr (requires { value.transfer(*this); }) {
      value.transfer(*this);
    } else if constexpr (requires { value.has_value(); }) {
      bool present = value.has_value();
      field(present);
      if (present != value.has_value()) value = present ? T{typename T::value_type{}} : T{};
      if (present) field(*value);
    } else if constexpr (std::is_same_v<T, bool>) {
      std::uint8_t byte = value ? 1 : 0;
      field(byte);
      value = byte != 0;
    } else if constexpr (std::has_unique_object_representations_v<T>) {
      static_assert(!std::is_pointer_v<T>);
      raw(&value, sizeof value);
      if constexpr (std::is_same_v<T, Cycle>) require(value >= -longest_run);
    } else {
      if constexpr (requires { value.resize(0); }) {
        auto size = static_cast<std::uint32_t>(value.size());
        field(size);
        if (is_restoring()) expect(size);
        value.resize(size);
      }
      for (auto& element : value) field(element);
    }
  }

  void raw(void* data, std::size_t size) {
    if (is_restoring()) {
      expect(size);
      std::memcpy(data, rest_.data(), size);
      rest_ = rest_.subspan(size);
    } else {
      const std::size_t end = saved_->size();
      saved_->resize(end + size);
      std::memcpy(saved_->data() + end, data, size);
    }
  }

  void expect(std::size_t size) const {
    if (size > rest_.size()) fail("a keyframe is shorter than the model's state");
  }

  Bytes* saved_;
  ByteView rest_;
};

}  // namespace latchtrace
