#include "workflows/golden/suite.hpp"

#include <algorithm>
#include <sstream>

#include "schemas/notation.hpp"
#include "workflows/golden/toml_table.hpp"
#include "workflows/known_file.hpp"

namespace latchtrace::golden {

namespace fs = std::filesystem;

namespace {

constexpr std::uint32_t any_value = 0xffffffff;

std::string label_of(TomlTable& table, std::string_view kind) {
  const std::string name = table.text("name");
  return name.empty() ? std::string(kind) : fmt::format("{} '{}'", kind, printable(name));
}

std::string read_sha256(TomlTable& table, std::string_view key) {
  constexpr std::size_t digits = 64;
  const toml::node* node = table.find(key);
  if (node == nullptr) return "";
  if (node->is_table()) table.refuse(*node, "a file name with a dot needs quotes around it");
  std::string hash = lower_case(trimmed(table.text_of(*node, key)));
  if (hash.size() != digits || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    table.refuse(*node,
                 fmt::format("'{}' takes the 64 digits that sha256sum prints", printable(key)));
  }
  return hash;
}

std::vector<Pin> read_pins(TomlTable table) {
  std::vector<Pin> pins;
  for (const std::string& file : table.keys()) {
    pins.push_back({table.resolved(file), read_sha256(table, file)});
  }
  return pins;
}

std::vector<std::uint32_t> read_hex_bytes(TomlTable& table) {
  std::string digits = table.text("hex");
  std::erase_if(digits, [](char c) { return c == ' ' || c == '\n' || c == '\t'; });
  std::vector<std::uint32_t> bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    const std::optional<std::uint64_t> byte = parse_number("$" + digits.substr(i, 2));
    if (!byte || i + 1 == digits.size()) table.refuse("'hex' takes pairs of hexadecimal digits");
    bytes.push_back(*byte);
  }
  return bytes;
}

ExpectedMemory read_memory(TomlTable& table) {
  ExpectedMemory memory{.label = label_of(table, "memory"),
                        .at = table.required_text("at"),
                        .when = table.text("when"),
                        .file = table.path("file"),
                        .sha256 = read_sha256(table, "sha256")};
  memory.length = table.number("length", max_expected_size).value_or(0);
  memory.stride = table.number("stride", max_expected_size).value_or(0);
  int given = (memory.file.empty() ? 0 : 1) + (memory.sha256.empty() ? 0 : 1);
  const auto offer = [&](std::vector<std::uint32_t> values, unsigned size) {
    if (values.empty()) return;
    memory.values = std::move(values);
    memory.value_size = size;
    ++given;
  };
  const std::string text = table.text("text");
  const Bytes characters(text.begin(), text.end());
  offer({characters.begin(), characters.end()}, 1);
  offer(read_hex_bytes(table), 1);
  offer(table.numbers("bytes", 0xff), 1);
  offer(table.numbers("words", 0xffff), 2);
  offer(table.numbers("longs", any_value), 4);
  table.finish();
  if (given != 1)
    table.refuse("memory needs one of bytes, words, longs, hex, text, file and sha256");
  if (memory.sha256.empty() != (memory.length == 0))
    table.refuse("'sha256' and 'length' go together");
  return memory;
}

std::vector<ExpectedMemory> read_markers(TomlTable table) {
  std::vector<ExpectedMemory> markers;
  for (const std::string& at : table.keys()) {
    const auto value = static_cast<std::uint32_t>(table.number(at, any_value).value_or(0));
    markers.push_back({.label = "marker", .at = at, .values = {value}, .value_size = 0});
  }
  return markers;
}

ExpectedPicture read_picture(TomlTable& table) {
  ExpectedPicture picture{.label = label_of(table, "picture"),
                          .when = table.text("when"),
                          .file = table.path("file"),
                          .rows = table.texts("rows")};
  picture.x = table.number("x", max_picture_side).value_or(0);
  picture.y = table.number("y", max_picture_side).value_or(0);
  picture.scale = std::max<std::uint32_t>(1, table.number("scale", 16).value_or(1));
  if (std::optional<TomlTable> colours = table.table("colours")) {
    for (const std::string& key : colours->keys()) {
      if (key.size() != 1) colours->refuse("each key of 'colours' is one character of 'rows'");
      picture.colours[key[0]] = colours->number(key, 0xffffff).value_or(0);
    }
  }
  table.finish();
  if (picture.file.empty() == picture.rows.empty())
    table.refuse("a picture needs 'file' or 'rows'");
  for (const std::string& row : picture.rows) {
    if (std::max(row.size(), picture.rows.size()) * picture.scale > max_picture_side)
      table.refuse("'rows' make a larger picture than any of these machines");
    const auto has_colour = [&](char c) { return picture.colours.contains(c); };
    if (row.empty() || row.size() != picture.rows[0].size() ||
        !std::ranges::all_of(row, has_colour)) {
      table.refuse("'rows' are of one length, and 'colours' names each of their characters");
    }
  }
  return picture;
}

std::vector<ExpectedCode> read_code(TomlTable& expect, const fs::path& program) {
  const toml::node* node = expect.find("code");
  if (node != nullptr && node->is_boolean()) {
    return node->ref<bool>() ? std::vector<ExpectedCode>{{program}} : std::vector<ExpectedCode>{};
  }
  std::vector<ExpectedCode> code;
  for (TomlTable& table : expect.tables("code")) {
    const fs::path executable = table.path("executable");
    code.push_back({executable.empty() ? program : executable, table.text("range")});
    table.finish();
  }
  return code;
}

ExpectedDivergence read_divergence(TomlTable table) {
  ExpectedDivergence divergence{
      .from = table.required_text("from"),
      .at = table.required_text("at"),
      .kind = table.choice(
          "kind", {"comparison", "latchRead", "write", "timing", "flow", "picture", "sound"}),
      .occurrence = table.number("occurrence", ~std::uint64_t{0}),
      .operands = table.numbers("operands", any_value)};
  table.finish();
  if (!divergence.operands.empty() && divergence.operands.size() != 2) {
    table.refuse("'operands' takes two numbers");
  }
  return divergence;
}

bool read_clean_lint(TomlTable& expect) {
  const toml::node* node = expect.find("lint");
  if (node != nullptr && node->is_boolean()) return node->ref<bool>();
  return !expect.choice("lint", {"clean"}).empty();
}

Expectations read_expectations(TomlTable table, const fs::path& program) {
  Expectations expect{.program_sha256 = read_sha256(table, "sha256"),
                      .stop = table.choice("stop", {"frames", "until", "exit", "crash"}),
                      .reaches = table.texts("reaches"),
                      .signature = table.text("signature"),
                      .code = read_code(table, program),
                      .identical_to = table.text("identical-to"),
                      .equivalent_to = table.text("equivalent-to"),
                      .clean_lint = read_clean_lint(table)};
  if (auto sources = table.table("sources")) expect.sources = read_pins(*sources);
  if (auto firmware = table.table("firmware")) expect.firmware = read_pins(*firmware);
  if (auto markers = table.table("markers")) expect.memory = read_markers(*markers);
  for (TomlTable& memory : table.tables("memory")) expect.memory.push_back(read_memory(memory));
  for (TomlTable& picture : table.tables("picture"))
    expect.pictures.push_back(read_picture(picture));
  if (auto diverges = table.table("diverges")) expect.diverges = read_divergence(*diverges);
  table.finish();
  return expect;
}

RecordOptions read_recording(TomlTable& table) {
  RecordOptions options{.machine = table.text("machine"),
                        .frames = table.number("frames", RecordOptions::max_frames),
                        .until = table.text("until"),
                        .input = table.path("input"),
                        .entry = table.text("entry"),
                        .folder = table.path("folder"),
                        .pokes = table.texts("poke"),
                        // A suite gives the same verdict on every host.
                        .may_use_own_roms = false};
  for (const std::string& file : table.texts("symbols"))
    options.symbols.push_back(table.resolved(file));
  for (const std::string& file : table.texts("rom")) options.roms.push_back(table.resolved(file));
  for (const std::string& file : table.texts("disk")) options.disks.push_back(table.resolved(file));
  for (const char* setting : {"firmware", "file", "args", "chip-ram", "slow-ram", "fast-ram"}) {
    if (std::string value = table.text(setting); !value.empty()) options.settings[setting] = value;
  }
  return options;
}

// A name is also a file's, and a word on the command line.
bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0 ||
         std::string_view("-_+. ").find(c) != std::string_view::npos;
}

fs::path read_golden_path(TomlTable& table, const std::string& name) {
  const toml::node* node = table.find("golden");
  if (node == nullptr || node->value_exact<bool>() == true)
    return table.resolved("golden/" + name + ".ltr");
  if (node->is_boolean()) return {};
  fs::path golden = table.path("golden");
  if (golden.extension() != ".ltr") table.refuse(*node, "a golden trace's name ends in .ltr");
  return golden;
}

Case read_case(TomlTable table) {
  Case read{.name = table.required_text("name"),
            .program = table.path("program"),
            .command = table.text("record"),
            .recording = read_recording(table),
            .golden = read_golden_path(table, read.name),
            .compare = table.choice("compare", {"exact", "aligned", "latches", "outputs"}),
            .diff = {.ignore = table.texts("ignore"), .from = table.text("from")}};
  if (read.compare == "exact") read.diff.mode = DiffMode::Exact;
  if (read.compare == "aligned") read.diff.mode = DiffMode::Aligned;
  read.diff.only_latches = read.compare == "latches";
  read.diff.only_outputs = read.compare == "outputs";
  read.diff.known = read_known(table.path("known"));
  read.lint_off = table.parsed_texts("lint-off", parse_silence);
  if (auto expect = table.table("expect")) read.expect = read_expectations(*expect, read.program);
  table.finish();
  if (!std::ranges::all_of(read.name, is_name_character)) {
    table.refuse("a case's name is made of letters, digits, spaces and - _ + .");
  }
  if (read.program.empty() == read.command.empty())
    table.refuse("a case needs 'program' or 'record'");
  return read;
}

void check_references(const Suite& suite, const std::vector<TomlTable>& tables) {
  std::set<std::string_view> names;
  std::set<fs::path> goldens;
  for (std::size_t i = 0; i < suite.cases.size(); ++i) {
    const Case& one = suite.cases[i];
    if (!names.insert(one.name).second) tables[i].refuse("another case has this name");
    if (!one.golden.empty() && !goldens.insert(one.golden).second) {
      tables[i].refuse("another case has this golden trace");
    }
  }
  for (std::size_t i = 0; i < suite.cases.size(); ++i) {
    const Expectations& expect = suite.cases[i].expect;
    for (const std::string& other : {expect.identical_to, expect.equivalent_to,
                                     expect.diverges ? expect.diverges->from : ""}) {
      if (other.empty() || (names.contains(other) && other != suite.cases[i].name)) continue;
      tables[i].refuse(fmt::format("there is no other case named '{}'", printable(other)));
    }
  }
}

std::string toml_quoted(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

bool Expectations::judge_the_run() const {
  return !stop.empty() || !reaches.empty() || !signature.empty() || !code.empty() ||
         !memory.empty() || !pictures.empty() || !identical_to.empty() || !equivalent_to.empty() ||
         diverges || clean_lint;
}

const Case* Suite::find(std::string_view name) const {
  const auto found = std::ranges::find(cases, name, &Case::name);
  return found == cases.end() ? nullptr : &*found;
}

Suite parse_suite(std::string_view text, const fs::path& file) {
  const toml::table document = parse_toml(text, file);
  TomlTable top({&document}, file);
  const std::optional<TomlTable> defaults = top.table("defaults");
  const std::vector<TomlTable> tables = top.tables("case");
  top.finish();
  Suite suite{.file = file};
  if (defaults) suite.lint_off = TomlTable(*defaults).parsed_texts("lint-off", parse_silence);
  for (const TomlTable& table : tables) suite.cases.push_back(read_case(table.over(defaults)));
  check_references(suite, tables);
  return suite;
}

std::string new_case_name(std::string stem, std::set<std::string>& taken) {
  std::ranges::replace_if(stem, std::not_fn(is_name_character), '_');
  std::string name = stem;
  for (int copy = 2; !taken.insert(name).second; ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

std::string first_suite_text(const std::vector<FirstCase>& cases) {
  std::string text =
      R"(# `latchtrace golden record` makes a golden trace of each case, and `latchtrace golden check` holds
# every later build against it. Paths are relative to this file.

[defaults]
frames = 500
)";
  for (const FirstCase& one : cases) {
    text += fmt::format("\n[[case]]\nname = {}\nprogram = {}\n", toml_quoted(one.name),
                        toml_quoted(one.program));
    if (!one.input.empty())
      text += fmt::format("input = {}\nframes = {}\n", toml_quoted(one.input), one.frames);
  }
  if (cases.empty()) text += "\n# [[case]]\n# name = \"game\"\n# program = \"build/game.prg\"\n";
  return text + R"(# input = "walk-right.input"      # joystick and keys, by frame
# until = "game_over"             # stop here, before the frames are up
# compare = "outputs"             # or "latches", "exact" or "aligned"
#
# [case.expect]                   # what a run must show before it can become golden
# markers = { lives = 2 }
# memory = [{ at = "score", bytes = [0, 1, 5] }]
)";
}

}  // namespace latchtrace::golden
