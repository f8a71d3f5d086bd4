#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace latchtrace::golden {

// toml++ bounds the depth of arrays, but recurses without a bound on a key such as `a.b.c`.
inline void refuse_deep_keys(std::string_view text, const std::filesystem::path& file) {
  constexpr unsigned most_dots = TOML_MAX_NESTED_VALUES;
  unsigned dots = 0;
  char closer = 0;  // of the string or comment that is open
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') {
      dots = 0;
      closer = 0;
    } else if (closer != 0) {
      if (c == '\\' && closer == '"') ++at;
      if (c == closer) closer = 0;
    } else if (c == '"' || c == '\'' || c == '#') {
      closer = c == '#' ? '\n' : c;
    } else if (c == '.' && ++dots > most_dots) {
      fail("{}: a key has more than {} parts", file.string(), most_dots);
    }
  }
}

inline toml::table parse_toml(std::string_view text, const std::filesystem::path& file) {
  refuse_deep_keys(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail("{}:{}: {}", file.string(), error.source().begin.line, printable(error.description()));
  }
}

// Typed look-ups in a table, and behind it in a table of defaults. A mistyped key would be a check
// that silently never runs, so finish() refuses any key that nothing asked for.
class TomlTable {
 public:
  TomlTable(std::vector<const toml::table*> layers, const std::filesystem::path& file)
      : layers_(std::move(layers)), file_(file) {}

  [[noreturn]] void refuse(const toml::node& node, std::string_view why) const {
    fail("{}:{}: {}", file_.string(), node.source().begin.line, why);
  }
  [[noreturn]] void refuse(std::string_view why) const { refuse(*layers_.front(), why); }

  const toml::node* find(std::string_view key) {
    const std::vector<const toml::node*> nodes = all(key);
    return nodes.empty() ? nullptr : nodes.front();
  }

  [[nodiscard]] std::string text_of(const toml::node& node, std::string_view key) const {
    if (node.is_integer()) return std::to_string(node.ref<std::int64_t>());  // an address
    if (!node.is_string()) refuse(node, fmt::format("'{}' takes text in quotes", printable(key)));
    return node.ref<std::string>();
  }
  [[nodiscard]] std::uint64_t number_of(const toml::node& node, std::string_view key,
                                        std::uint64_t most) const {
    const std::optional<std::int64_t> value = node.value_exact<std::int64_t>();
    if (!value || *value < 0 || static_cast<std::uint64_t>(*value) > most) {
      refuse(node, fmt::format("'{}' takes numbers from 0 to {}", printable(key), most));
    }
    return *value;
  }
  [[nodiscard]] std::filesystem::path resolved(const std::string& path) const {
    return path.empty() ? "" : (file_.parent_path() / path).lexically_normal();
  }

  // Empty if the key is missing.
  std::string text(std::string_view key) {
    const toml::node* node = find(key);
    return node == nullptr ? "" : text_of(*node, key);
  }
  std::string required_text(std::string_view key) {
    std::string value = text(key);
    if (value.empty()) refuse(fmt::format("'{}' is missing", key));
    return value;
  }
  // Takes any letter case, and gives the spelling of `choices`.
  std::string choice(std::string_view key, std::initializer_list<std::string_view> choices) {
    const toml::node* node = find(key);
    if (node == nullptr) return "";
    std::string list;
    for (const std::string_view known : choices) {
      if (equal_ignoring_case(known, text_of(*node, key))) return std::string(known);
      list += fmt::format("{}{}", list.empty() ? "" : ", ", known);
    }
    refuse(*node, fmt::format("'{}' is one of {}", key, list));
  }
  std::filesystem::path path(std::string_view key) { return resolved(text(key)); }
  std::optional<std::uint64_t> number(std::string_view key, std::uint64_t most) {
    const toml::node* node = find(key);
    return node == nullptr ? std::nullopt : std::optional(number_of(*node, key, most));
  }

  // An array, or one value that stands for an array of one.
  std::vector<std::string> texts(std::string_view key) {
    std::vector<std::string> values;
    for (const toml::node* node : elements(find(key))) values.push_back(text_of(*node, key));
    return values;
  }
  std::vector<std::uint32_t> numbers(std::string_view key, std::uint32_t most) {
    std::vector<std::uint32_t> values;
    for (const toml::node* node : elements(find(key)))
      values.push_back(number_of(*node, key, most));
    return values;
  }

  // Those of the defaults too. `parse` may throw an Error, which is given the file and the line.
  template <class Parse>
  auto parsed_texts(std::string_view key, Parse parse) {
    std::vector<decltype(parse(""))> values;
    for (const toml::node* layer : all(key)) {
      for (const toml::node* node : elements(layer)) {
        const std::string typed = text_of(*node, key);
        try {
          values.push_back(parse(typed));
        } catch (const Error& error) {
          refuse(*node, error.what());
        }
      }
    }
    return values;
  }

  // The defaults' table of that name stands behind it.
  std::optional<TomlTable> table(std::string_view key) {
    std::vector<const toml::table*> layers;
    for (const toml::node* node : all(key)) layers.push_back(&as_table(*node, key));
    return layers.empty() ? std::nullopt : std::optional(TomlTable(layers, file_));
  }
  // Those of the defaults too.
  std::vector<TomlTable> tables(std::string_view key) {
    std::vector<TomlTable> found;
    const std::vector<const toml::node*> nodes = all(key);
    for (auto layer = nodes.rbegin(); layer != nodes.rend(); ++layer) {
      for (const toml::node* node : elements(*layer))
        found.push_back({{&as_table(*node, key)}, file_});
    }
    return found;
  }
  [[nodiscard]] TomlTable over(const std::optional<TomlTable>& defaults) const {
    TomlTable layered = *this;
    if (defaults) layered.layers_.push_back(defaults->layers_.front());
    return layered;
  }

  [[nodiscard]] std::set<std::string> keys() const {
    std::set<std::string> names;
    for (const toml::table* layer : layers_) {
      for (const auto& entry : *layer) names.emplace(entry.first.str());
    }
    return names;
  }

  void finish() {
    std::string known;
    for (const std::string& key : asked_) known += (known.empty() ? "" : ", ") + key;
    for (const std::string& key : keys()) {
      if (asked_.contains(key)) continue;
      refuse(*find(key),
             fmt::format("'{}' means nothing here; the keys are {}", printable(key), known));
    }
  }

 private:
  std::vector<const toml::node*> all(std::string_view key) {
    asked_.emplace(key);
    std::vector<const toml::node*> nodes;
    for (const toml::table* layer : layers_) {
      if (const toml::node* node = layer->get(key)) nodes.push_back(node);
    }
    return nodes;
  }

  static std::vector<const toml::node*> elements(const toml::node* node) {
    if (node == nullptr) return {};
    if (!node->is_array()) return {node};
    std::vector<const toml::node*> nodes;
    for (const toml::node& element : *node->as_array()) nodes.push_back(&element);
    return nodes;
  }

  [[nodiscard]] const toml::table& as_table(const toml::node& node, std::string_view key) const {
    if (!node.is_table()) refuse(node, fmt::format("'{}' takes a table", key));
    return *node.as_table();
  }

  std::vector<const toml::table*> layers_;
  std::filesystem::path file_;
  std::set<std::string, std::less<>> asked_;
};

}  // namespace latchtrace::golden
