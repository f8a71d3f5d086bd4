#include "schemas/outputs.hpp"

#include "base/error.hpp"
#include "machines/machine.hpp"

namespace latchtrace {

std::string name_of_sound(const Machine& machine, Address stream) {
  if (stream == paula_stream::filter) return "the filter";
  for (unsigned channel = 0; channel < paula_stream::channels; ++channel) {
    const Address in_channel = stream - channel * paula_stream::channel_stride;
    if (in_channel == paula_stream::samples) return fmt::format("channel {}'s samples", channel);
    if (in_channel == paula_stream::dma) return fmt::format("channel {}'s DMA", channel);
  }
  return machine.chip_register_name(stream);
}

}  // namespace latchtrace
