#include "models/c64/vic/matrix.hpp"

namespace latchtrace::c64 {

// Each fetch follows the graphics fetch of its cycle, which has moved the counters on unless it was
// idle. A bad line that begins late reads $FF until the CPU has let go of the bus: the FLI bug.
void Matrix::fetch_row(Line line, Span columns, std::uint8_t cpu_data) {
  const VideoMemory& memory = *fetches_.memory;
  const Span fetching = columns.within({column::first_matrix_fetch, column::matrix_fetch_end});
  for (int at = fetching.first; at < fetching.end;) {
    const unsigned step = fetches_.idle ? 0 : at + 1 - fetches_.columns.first;
    const unsigned cell = (counter_ + step) & GraphicsFetches::counter_mask;
    const unsigned entry = (index_ + step) % MatrixRow::capacity;
    if (at < bus_granted_) {
      row_buffer_.codes[entry] = 0xff;
      row_buffer_.colours[entry] = cpu_data & 0x0fU;
      ++at;
      continue;
    }
    const unsigned count =
        std::min<unsigned>({static_cast<unsigned>(fetching.end - at),
                            GraphicsFetches::counter_mask + 1 - cell, MatrixRow::capacity - entry});
    const unsigned address = registers_.screen() + cell;
    std::copy_n(memory.at(address), count, &row_buffer_.codes[entry]);
    std::copy_n(memory.colours + cell, count, &row_buffer_.colours[entry]);
    for (unsigned i = 0; log_.reports_dma() && i < count; ++i) {
      log_.dma(line.start + at + i, "bad line", memory.bank + address + i, memory[address + i]);
    }
    at += static_cast<int>(count);
  }
}

void Matrix::describe(std::vector<ChipValue>& values) const {
  values.insert(values.end(), {{"VC", counter_},
                               {"VCBASE", row_start_},
                               {"RC", row_},
                               {"bad line", bad_line_},
                               {"idle", idle_}});
}

void Matrix::transfer(StateArchive& archive) {
  archive(row_buffer_, counter_, row_start_, index_, row_, bus_granted_, earlier_mode_, enabled_,
          bad_line_, idle_);
  row_ &= last_row;
}

}  // namespace latchtrace::c64
