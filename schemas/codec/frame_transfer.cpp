#include "schemas/codec/frame_transfer.hpp"

#include <bit>

namespace latchtrace::codec {

namespace {

template <class Columns>
void outline_fields(Columns& columns, const FrameOutline& previous, FrameOutline& outline) {
  constexpr Column column = Column::Frames;
  constexpr Cycle latest_origin = Cycle{1} << 56U;
  FrameTiming& timing = outline.timing;
  columns.near(column, timing.origin, previous.timing.origin + previous.timing.length);
  columns.near(column, timing.length, previous.timing.length);
  columns.byte(column, timing.first_line_long);
  columns.near(column, outline.end_offset, timing.length);
  columns.near(column, outline.first_offset, previous.end_offset - previous.timing.length);
  columns.near(column, outline.steps, previous.steps);
  if (outline.steps > Frame::max_steps) malformed("a frame has too many steps");
  if (timing.origin > latest_origin || timing.origin < -latest_origin) malformed("a bad time");
  outline.registers.resize(previous.registers.size());
  for (std::size_t i = 0; i < outline.registers.size(); ++i) {
    columns.near(column, outline.registers[i], previous.registers[i]);
  }
}

template <class Row>
using Words = std::array<std::uint32_t, sizeof(Row) / sizeof(std::uint32_t)>;

template <class Columns, class Table>
void table_rows(Columns& columns, Table& table, std::size_t& first_column) {
  using Row = typename Table::value_type;
  std::size_t count = table.size();
  columns.number(Column::Frames, count);
  if (count > Frame::max_table_rows) malformed("a frame has too many chip events");
  if constexpr (Columns::reads) table.resize(count);
  Words<Row> previous{};
  for (auto& row : table) {
    auto words = std::bit_cast<Words<Row>>(row);
    for (std::size_t i = 0; i < words.size(); ++i) {
      columns.near(static_cast<Column>(first_column + i), words[i], previous[i]);
    }
    if constexpr (Columns::reads) row = std::bit_cast<Row>(words);
    previous = words;
  }
  first_column += previous.size();
}

template <class Columns, class... Tables>
void all_tables(Columns& columns, std::tuple<Tables&...> tables) {
  auto column = static_cast<std::size_t>(Column::FirstTableField);
  static_assert(static_cast<std::size_t>(Column::FirstTableField) +
                    (Words<typename Tables::value_type>().size() + ...) ==
                column_count);
  std::apply([&](auto&... table) { (table_rows(columns, table, column), ...); }, tables);
}

}  // namespace

void transfer_outline(ColumnWriter& columns, const FrameOutline& previous, FrameOutline& outline) {
  outline_fields(columns, previous, outline);
}

void transfer_outline(ColumnReader& columns, const FrameOutline& previous, FrameOutline& outline) {
  outline_fields(columns, previous, outline);
}

void transfer_tables(ColumnWriter& columns, const Frame& frame) {
  all_tables(columns, frame.tables());
}

void transfer_tables(ColumnReader& columns, Frame& frame) {
  all_tables(columns, frame.tables());
  if (std::ranges::any_of(frame.displayed,
                          [](const auto& row) { return row.layer > Layer::SpritePointer; })) {
    malformed("an unknown layer");
  }
}

}  // namespace latchtrace::codec
