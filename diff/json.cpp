#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "diff/report.hpp"

namespace latchtrace {

namespace {

using Json = nlohmann::ordered_json;

template <class Optional>
Json json_or_null(const Optional& value) {
  return value ? json_of(*value) : Json();
}

}  // namespace

Json json_of(const Point& point) {
  Json json;
  const auto add_text = [&](const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
  };
  json["pc"] = point.pc;
  if (point.hunk) {
    json["hunk"] = *point.hunk;
    json["offset"] = point.offset;
  }
  if (point.by_copper) json["copper"] = true;
  if (point.occurrence != 0) json["occurrence"] = point.occurrence;
  json["instruction"] = point.instruction;
  if (point.cycle) json["cycle"] = *point.cycle;
  if (point.beam) {
    json["frame"] = point.frame;
    json["line"] = point.beam->line;
    json["column"] = point.beam->column;
  }
  add_text("symbol", point.symbol);
  add_text("source", point.source);
  add_text("within", point.within);
  if (!point.stack.empty()) json["stack"] = point.stack;
  add_text("text", point.text);
  if (point.operands) json["operands"] = *point.operands;
  add_text("outcome", point.outcome);
  if (point.value) json["value"] = *point.value;
  if (point.address) json["address"] = *point.address;
  add_text("target", point.target);
  return json;
}

Json json_of(const Finding& finding) {
  Json json;
  json["kind"] = name_of(finding.kind);
  json["a"] = json_or_null(finding.a);
  json["b"] = json_or_null(finding.b);
  if (finding.latch != nullptr) json["register"] = finding.latch->name;
  if (!finding.detail.empty()) json["detail"] = finding.detail;
  json["count"] = finding.count;
  json["consequence"] = finding.consequence;
  Json& causes = json["causes"] = Json::array();
  for (const Cause& cause : finding.causes) {
    Json& entry = causes.emplace_back();
    entry["side"] = cause.side == Side::A ? "a" : "b";
    entry["kind"] = name_of(cause.kind);
    entry["what"] = cause.what;
    entry["at"] = json_or_null(cause.at);
  }
  return json;
}

Json json_of(const DifferenceKind& kind) {
  const Behaviour& behaviour = kind.behaviour;
  Json json{{"name", behaviour.name}, {"known", kind.known}, {"count", kind.count}};
  if (behaviour.by != 0) {
    json["by"] = behaviour.by;
    json["unit"] = behaviour.unit;
  }
  if (behaviour.set != 0 || behaviour.clear != 0) {
    json["set"] = behaviour.set;
    json["clear"] = behaviour.clear;
  }
  json["first"] = json_of(kind.first);
  return json;
}

Json json_of(const Judgement& outputs) {
  Json json{{"agree", outputs.agree()},
            {"frames", outputs.frames},
            {"compared", Json::array()},
            {"first", nullptr}};
  for (const Output output : outputs.compared) json["compared"].push_back(name_of(output));
  if (!outputs.first) return json;
  const OutputDifference& first = *outputs.first;
  Json& entry = json["first"] = {
      {"kind", name_of(first.kind)}, {"frame", first.frame.a}, {"frameB", first.frame.b}};
  if (const std::optional<PixelDifference>& pixels = first.pixels) {
    entry["pixels"] = pixels->count;
    entry["area"] = {{"left", pixels->left},
                     {"top", pixels->top},
                     {"right", pixels->right},
                     {"bottom", pixels->bottom}};
  }
  if (!first.detail.empty()) entry["detail"] = first.detail;
  return json;
}

Json json_of(const std::vector<Unreached>& places) {
  Json list = Json::array();
  for (const Unreached& place : places) {
    list.push_back({{"side", place.side == Side::A ? "a" : "b"},
                    {"symbol", printable(place.symbol)},
                    {"address", place.address},
                    {"bytes", place.bytes}});
  }
  return list;
}

Json json_of(const DiffResult& result) {
  Json json;
  json["verdict"] = name_of(result.verdict);
  json["mode"] = name_of(result.mode);
  json["outputs"] = json_of(result.outputs);
  Json& waivers = json["waivers"] = Json::array();
  for (const Waiver& waiver : result.outputs.waivers) {
    waivers.push_back(
        {{"rule", name_of(waiver.rule)}, {"count", waiver.count}, {"at", json_or_null(waiver.at)}});
  }
  json["neverRan"] = json_of(result.changes->never_ran);
  json["first"] = json_or_null(result.first());
  json["firstComparison"] = json_or_null(result.first(Finding::Kind::Comparison));
  json["firstLatchRead"] = json_or_null(result.first(Finding::Kind::LatchRead));
  json["firstWrite"] = json_or_null(result.first(Finding::Kind::Write));
  Json& sites = json["sites"] = Json::array();
  for (const Finding& site : result.sites) sites.push_back(json_of(site));
  Json& kinds = json["kinds"] = Json::array();
  for (const DifferenceKind& kind : result.kinds) kinds.push_back(json_of(kind));
  Json& adopted = json["adopted"] = Json::array();
  for (const Adoption& adoption : result.adopted)
    adopted.push_back({{"what", adoption.what}, {"count", adoption.count}});
  if (const std::optional<Both<Beam>>& starts = result.other_starts) {
    json["starts"] = {{"a", {{"line", starts->a.line}, {"column", starts->a.column}}},
                      {"b", {{"line", starts->b.line}, {"column", starts->b.column}}}};
  }
  json["compared"]["a"] = result.compared_a;
  json["compared"]["b"] = result.compared_b;
  json["complete"] = result.complete;
  json["notes"] = result.notes;
  return json;
}

}  // namespace latchtrace
