#include "cli/outputs.hpp"

#include "base/files.hpp"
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

void write_output(const std::string& path, std::string_view content) {
  write_output(path,
               ByteView(reinterpret_cast<const std::uint8_t*>(content.data()), content.size()));
}

void write_output(const std::string& path, ByteView content) {
  const Interruptible until_written(signal_token());
  OutputFile file(path);
  file.write(content);
  signal_token().throw_if_requested();
  file.commit();
}

}  // namespace latchtrace::cli
