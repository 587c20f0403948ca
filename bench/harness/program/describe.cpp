#include "harness/program/describe.hpp"

#include <algorithm>
#include <new>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "schema/counters.hpp"
#include "vmcost/memory/buffer.hpp"
#include "vmcost/memory/pretouch.hpp"

namespace vmcost::bench {
namespace {

using Json = nlohmann::ordered_json;

using Seconds = std::chrono::duration<double>;

/// What it takes to touch and release a byte. Machines differ severalfold, hypervisors most of all.
Seconds time_per_byte() {
  constexpr std::size_t size = std::size_t{1} << 20;  // Too small for a huge page.
  Seconds least{1e-2};
  try {
    for (int trial = 0; trial < 3; ++trial) {
      least = std::min<Seconds>(
          least, time_of([] { pretouch(Buffer(size, {.source = Source::mmap}).bytes(), Pretouch::store); }));
    }
  } catch (const std::bad_alloc&) {
    return {};  // Then every case that needs memory is skipped.
  }
  return least / size;
}

/// A rough figure for the wall time of a process that runs one case.
Seconds estimated_time(const Case& chosen, const Sampling& sampling) {
  static const Seconds per_byte = time_per_byte();
  constexpr Seconds start_up{0.01};
  const Needs needs = chosen.question().needs(chosen);
  const auto samples = 1 + sampling.samples.value_or(2);
  const Seconds touching = per_byte * static_cast<double>(needs.bytes);
  const Seconds least = (needs.sample_time * samples) + (touching * (needs.touches_once ? 1 : samples));
  const Seconds allowed = sampling.time.value_or(chosen.question().default_time);
  return start_up + sampling.warm_up + (sampling.samples ? least : std::max(least, allowed));
}

template <class Items, class Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    array.push_back(convert(item));
  }
  return array;
}

const auto name_and_summary = [](const auto& item) { return Json{{"name", item.name}, {"summary", item.summary}}; };

Json axis_json(const Question& question, const Axis& axis) {
  Json json = name_and_summary(axis);
  json["values"] = array_of(axis.choices, name_and_summary);
  if (const auto value = schema::default_of(question.name, axis.name)) {
    json["default"] = *value;
  }
  return json;
}

/// Where cases have no bystander unless they name one, its stall must not displace a counter that every row has.
Counters key_counters(const Question& question) {
  Counters others = question.counters;
  const Counters stall{"stall_max_ns"};
  if (schema::default_of(question.name, "bystander") == "none" && std::erase(others, stall.front()) > 0) {
    return schema::key_counters(others) + stall;
  }
  return schema::key_counters(others);
}

Json question_json(const Question& question) {
  Json json = name_and_summary(question);
  json["real_time"] = question.real_time;
  json["key_counters"] = key_counters(question);
  json["axes"] = array_of(question.axes, [&](const Axis& axis) { return axis_json(question, axis); });
  json["counters"] =
      array_of(question.counters, [](const std::string& name) { return name_and_summary(schema::meaning_of(name)); });
  return json;
}

Json unaccepted_json(const Unaccepted& problem) {
  return {{"axis", problem.axis},
          {"value", problem.value},
          {"axis_known", problem.axis_known},
          {"choices", problem.choices},
          {"reason", problem.reason}};
}

}  // namespace

std::string describe_json(const std::vector<Question>& questions, const Selection& selection, const Sampling& sampling,
                          const Budget& budget, const RunFacts& context) {
  const auto case_json = [&](const Selection::Entry& entry) {
    const Question& question = entry.chosen.question();
    const Needs needs = question.needs(entry.chosen);
    Json json{{"name", entry.chosen.full_name()}, {"question", question.name},
              {"memory_bytes", needs.bytes},      {"seconds", estimated_time(entry.chosen, sampling).count()},
              {"headline", entry.headline},       {"uses_allocator", needs.uses_allocator}};
    if (const auto objection = budget.objection(needs)) {
      json["skipped"] = *objection;
    }
    return json;
  };
  Json json{{"family", questions.front().name.substr(0, questions.front().name.find('/'))},
            {"context", Json::object()},
            {"questions", array_of(questions, question_json)},
            {"cases", array_of(selection.cases, case_json)},
            {"unaccepted", array_of(selection.unaccepted, unaccepted_json)}};
  if (selection.first_invalid) {
    json["first_invalid"] = *selection.first_invalid;
  }
  for (const auto& [key, value] : context) {
    json["context"][key] = value;
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string describe_text(const std::vector<Question>& questions) {
  std::string text;
  for (const Question& question : questions) {
    text += fmt::format("  {}: {}\n", question.name, question.summary);
    for (const Axis& axis : question.axes) {
      text += fmt::format("    {:<14}{}\n", axis.name,
                          axis.choices.empty() ? axis.summary : fmt::format("{}", fmt::join(axis.choice_names(), " ")));
    }
  }
  return text;
}

}  // namespace vmcost::bench
