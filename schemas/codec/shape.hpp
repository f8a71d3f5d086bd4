#pragma once

#include <atomic>
#include <bitset>
#include <memory_resource>
#include <unordered_map>

#include "schemas/codec/recipe.hpp"

namespace latchtrace::codec {

// The fields of Access::bits().
inline constexpr std::uint64_t address_bits = (std::uint64_t{1} << Access::type_shift) - 1;
inline constexpr std::uint64_t type_bits = std::uint64_t{31} << Access::type_shift;
inline constexpr std::uint64_t offset_bits = std::uint64_t{Access::max_offset}
                                             << Access::offset_shift;
inline constexpr std::uint64_t value_bits = ~std::uint64_t{0} << Access::value_shift;

struct ShapeSite;
struct PredictorState;

// A formula that has to be evaluated, or the end of a list of them.
struct Operation {
  using Runner = void (*)(Operation* operation, std::uint32_t* values, PredictorState& state);

  Runner run = nullptr;  // this one and the rest
  Formula formula;
  std::uint8_t predictions = 0;  // in this one and the rest
  bool is_end = false;
};

// An access, when none before it has waited.
struct Due {
  std::uint32_t offset;
  Waits waits;
};

// A byte for each of the first columns of a step.
using DueColumns = std::array<std::uint64_t, 2>;

// A recipe made ready to run: what is fixed lies in templates, and the rest is a list of formulas.
struct Shape {
  static constexpr std::size_t block = 4;  // `accesses` is padded to be copied in whole blocks

  Step step{};               // without its time and place in the frame
  std::uint32_t length = 0;  // in clocks, when nothing waits
  // The columns in which an access may have to wait for DMA, and the last such clock. That is past
  // every frame's end if the columns do not tell all, and before its start if there is none.
  std::int64_t last_due = -(std::int64_t{1} << 32U);
  DueColumns due_columns{};
  std::uint32_t latest = 0;    // the highest offset of an access
  std::uint32_t number = 0;    // in order of first use
  ShapeSite* next = nullptr;   // null if `next_pc` must be evaluated
  std::span<Access> accesses;  // zero where a formula gives the address or value
  std::span<Operation> operations;
  std::span<Due> dues;
  Formula next_pc;
};

// Chooses between two shapes by a register: a flag for a branch, an index for a page crossing.
struct Selector {
  Slot slot = 0;
  std::uint32_t mask = 0;
  std::uint32_t threshold = 1;

  [[nodiscard]] unsigned choose(const std::uint32_t* registers) const {
    return (registers[slot] & mask) >= threshold ? 1 : 0;
  }
  bool operator==(const Selector&) const = default;
};

// An address at which steps begin. A shared site stands for every address that holds some opcode
// and has no shapes of its own, and is moved to each in turn.
struct ShapeSite {
  std::array<Shape*, 2> expected{};
  Selector selector;
  Address pc = 0;
  std::span<Shape*> shapes;
  bool is_shared = false;

  void move_to(Address address) {
    pc = address;
    for (Shape* shape : expected) {
      if (shape != nullptr) shape->step.pc = address;
    }
  }

  // As a branch, which the host predicts, this need not wait for the last step's results.
  [[nodiscard]] Shape* expected_shape(const std::uint32_t* registers) const {
    if (selector.choose(registers) == 0) return expected[0];
    std::atomic_signal_fence(std::memory_order_acq_rel);  // keeps the compiler from merging the two
    return expected[1];
  }
};

// A shape's lists while they grow.
struct ShapeDraft {
  std::vector<Access> accesses;
  std::vector<Operation> operations;
  std::vector<Due> dues;
  std::vector<Shape*> shapes;
};

// The code that has run since the last reset, as the encoder and the decoder both know it.
class ShapeBook {
 public:
  explicit ShapeBook(Slots slots) : slots_(slots) {}

  // How many recipes have been prepared.
  [[nodiscard]] std::size_t size() const { return recipes_; }
  void clear();

  // Lasts until clear(). Shapes that were made in turn lie together, and mostly run in turn.
  template <class T>
  std::span<T> keep(std::span<const T> items) {
    T* const kept = std::pmr::polymorphic_allocator<T>(&arena_).allocate(items.size());
    std::uninitialized_copy(items.begin(), items.end(), kept);
    return {kept, items.size()};
  }

  ShapeSite& site_at(Address pc) {
    ShapeSite*& recent = recent_[(pc ^ (pc >> 10U)) % recent_.size()];
    if (recent == nullptr || recent->pc != pc) recent = &find_or_add(pc);
    return *recent;
  }
  ShapeSite& shared_site(std::uint32_t opcode, Address pc);
  ShapeSite& expected_site(Address pc, const ShadowMemory& memory) {
    return shared_sites_.empty() ? site_at(pc) : own_or_shared_site(pc, memory);
  }
  [[nodiscard]] bool has_own_shapes(Address pc) const;
  Shape& add_shape(ShapeSite& site);
  void prepare(Shape& shape, const Recipe& recipe);

 private:
  ShapeSite& find_or_add(Address pc);
  ShapeSite& own_or_shared_site(Address pc, const ShadowMemory& memory);

  Slots slots_;
  std::pmr::monotonic_buffer_resource arena_;
  std::uint32_t shapes_ = 0;
  std::size_t recipes_ = 0;
  std::pmr::unordered_map<Address, ShapeSite> sites_{&arena_};
  ShapeDraft draft_;
  std::array<ShapeSite*, 1024> recent_{};
  std::vector<ShapeSite*> shared_sites_;      // by opcode; empty while there is none
  std::bitset<(1U << 19U)> may_have_shapes_;  // by an address's low bits
};

}  // namespace latchtrace::codec
