#include "models/a500/chip_bus.hpp"

namespace latchtrace::a500 {

void ChipBus::append_report(std::string_view channel, Address address, std::uint16_t value,
                            Slot slot, bool is_write) {
  reports_->push_back({slot * clocks_per_slot, channel, wrap(address), value, is_write});
}

}  // namespace latchtrace::a500
