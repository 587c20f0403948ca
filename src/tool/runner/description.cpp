#include "tool/runner/description.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vmcost::tool {
namespace {

using Json = nlohmann::json;
using Texts = std::vector<std::string>;

/// An absent list is an empty one.
template <class Read>
auto list_of(const Json& object, const char* key, Read read) {
  std::vector<decltype(read(object))> items;
  if (object.contains(key)) {
    for (const Json& item : object.at(key)) {
      items.push_back(read(item));
    }
  }
  return items;
}

Term read_term(const Json& json) { return {json.at("name"), json.value("summary", "")}; }

AxisInfo read_axis(const Json& json) {
  return {json.at("name"), json.value("summary", ""), list_of(json, "values", read_term), json.value("default", "")};
}

QuestionInfo read_question(const Json& json) {
  return {.name = json.at("name"),
          .summary = json.value("summary", ""),
          .real_time = json.value("real_time", ""),
          .key_counters = json.value("key_counters", Texts()),
          .axes = list_of(json, "axes", read_axis),
          .counters = list_of(json, "counters", read_term)};
}

CaseInfo read_case(const Json& json) {
  CaseInfo info{.name = json.at("name"),
                .question = json.at("question"),
                .memory_bytes = json.value("memory_bytes", std::uint64_t{0}),
                .estimate = std::chrono::duration<double>(json.value("seconds", 0.0)),
                .headline = json.value("headline", false),
                .uses_allocator = json.value("uses_allocator", true)};
  if (json.contains("skipped")) {
    info.skipped = json.at("skipped").get<std::string>();
  }
  return info;
}

Unaccepted read_unaccepted(const Json& json) {
  return {.axis = json.at("axis"),
          .value = json.value("value", ""),
          .axis_known = json.value("axis_known", false),
          .choices = json.value("choices", Texts()),
          .reason = json.value("reason", "")};
}

}  // namespace

Description parse_description(std::string_view json, const std::filesystem::path& program) {
  try {
    const Json root = Json::parse(json);
    Description description{.questions = list_of(root, "questions", read_question),
                            .cases = list_of(root, "cases", read_case),
                            .unaccepted = list_of(root, "unaccepted", read_unaccepted),
                            .first_invalid = root.value("first_invalid", "")};
    for (const auto& [key, value] : root.at("context").items()) {
      if (key != "skipped" && key != "traces") {
        description.context.values[key] = {value.is_string() ? value.get<std::string>() : value.dump(),
                                           !value.is_string()};
      }
    }
    for (CaseInfo& info : description.cases) {
      info.program = program;
    }
    return description;
  } catch (const Json::exception& error) {
    throw std::runtime_error(fmt::format("{} --describe gave no description: {}", program.string(), error.what()));
  }
}

}  // namespace vmcost::tool
