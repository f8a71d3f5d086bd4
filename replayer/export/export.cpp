#include "replayer/export/export.hpp"

namespace latchtrace {

std::span<const ExportFormat> export_formats() {
  static constexpr ExportFormat formats[] = {
      {"text", ".txt", write_text},
      {"jsonl", ".jsonl", write_json_lines},
      {"vcd", ".vcd", write_vcd},
      {"perfetto", ".json", write_perfetto},
  };
  return formats;
}

}  // namespace latchtrace
