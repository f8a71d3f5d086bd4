#include "cli/outputs.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/signals.hpp"

namespace latchtrace::cli {

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code not_both_there;
    if (std::filesystem::equivalent(output, input, not_both_there)) {
      fail("{}: this is an input of the command; give the output another name", output);
    }
  }
}

bool goes_to_stream(const std::string& trace, bool wants_json) {
  std::error_code ignored;
  const bool is_stream = std::filesystem::is_other(trace, ignored);
  if (is_stream && wants_json) fail("{}: --json needs a file to read the trace back from", trace);
  return is_stream;
}

void write_output(const std::string& path, std::string_view content) {
  write_output(path, as_bytes(content));
}

void write_output(const std::string& path, ByteView content) {
  const Interruptible until_written(signal_token());
  OutputFile file(path);
  file.write(content);
  signal_token().throw_if_requested();
  file.commit();
}

}  // namespace latchtrace::cli
