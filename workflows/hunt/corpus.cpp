#include "workflows/hunt/corpus.hpp"

#include "base/text.hpp"

namespace latchtrace::hunt {

namespace fs = std::filesystem;

namespace {

constexpr const char* corpus_extension = ".input";

}  // namespace

Corpus::Corpus(fs::path folder, Search& search) : folder_(std::move(folder)), search_(search) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (!fs::is_directory(folder_))
    fail("{}: cannot make this folder: {}", folder_.string(), error.message());
  look();
}

void Corpus::share(std::size_t count) {
  std::vector<Script> scripts;
  {
    const std::lock_guard lock(search_.mutex);
    for (const Moves& moves : search_.tree.richest(count, shared_))
      scripts.push_back(search_.build.script_of(moves));
  }
  for (const Script& script : scripts) {
    const fs::path path =
        folder_ / fmt::format("{:016x}{}", hash_of(as_bytes(script.text)), corpus_extension);
    if (!seen_.insert(path).second) continue;
    OutputFile file(path);
    file.write(script.text);
    file.commit();
  }
}

void Corpus::look() {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path& path = entry.path();
    std::error_code gone;
    const bool is_script = (path.extension() == corpus_extension || path.extension() == ".txt") &&
                           !path.filename().string().starts_with('.');
    if (is_script && entry.is_regular_file(gone) && seen_.insert(path).second)
      waiting_.emplace(entry.file_size(gone), path);
  }
}

std::optional<Moves> Corpus::take() {
  while (!waiting_.empty()) {
    try {
      return moves_in(waiting_.extract(std::prev(waiting_.end())).value().second);
    } catch (const Error& error) {
      complaints_.emplace_back(error.what());
    }
  }
  return std::nullopt;
}

// What follows the lines of this hunt's own opening.
Moves Corpus::moves_in(const fs::path& file) const {
  const Opening& opening = search_.build.opening();
  const Bytes bytes = read_file(file, max_input_script_size);
  std::string text;
  for (const std::string_view line : text_lines(bytes, file.string())) text.append(line) += '\n';
  const std::string start = opening.pokes + opening.text;
  if (!text.starts_with(start)) fail("{}: it does not begin as this hunt does", file.string());
  text.replace(0, start.size(), std::ranges::count(start, '\n'), '\n');

  const InputScript script = read_input_script(text, file.string(), opening.family);
  if (script.names_addresses()) fail("{}: it has an `after` or a `poke` of its own", file.string());
  require_disks(script, search_.build.further_disks());
  const std::vector<InputEvent> events =
      ScriptPlayer(script, search_.build.names()).all_remaining();
  const std::uint64_t first = opening.end - opening.origin;
  const std::uint64_t end = script.frames
                                ? *script.frames - std::min(*script.frames, opening.origin)
                            : events.empty() ? 0
                                             : events.back().frame + 1;
  return moves_of(events, first, std::min(end, first + search_.build.most_frames()));
}

}  // namespace latchtrace::hunt
