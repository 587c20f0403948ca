#include "tool/findings/rows.hpp"

#include <algorithm>
#include <limits>

#include "support/exit_code.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "text/wording.hpp"
#include "tool/results/conditions.hpp"
#include "tool/results/estimate.hpp"

namespace vmcost::tool {

double Row::value(std::string_view metric) const {
  return entry->figure(metric).value_or(std::numeric_limits<double>::quiet_NaN());
}

std::string Row::text(std::string_view metric) const {
  return has(metric) ? readable(entry->meaning(metric).unit, value(metric)) : "-";
}

std::string Row::range(std::string_view metric) const {
  const schema::Unit unit = entry->meaning(metric).unit;
  const Interval interval = estimate_of(*entry, metric).interval.value_or(Interval());
  return range_of(readable(unit, interval.low), readable(unit, interval.high));
}

Rows all_rows(std::span<const NamedRun> runs) {
  Rows rows;
  std::map<std::string_view, std::vector<std::size_t>> namesakes;
  for (const NamedRun& source : runs) {
    for (const CaseResult& entry : source.run->cases) {
      std::vector<std::size_t>& earlier = namesakes[entry.name];
      const auto original = std::ranges::find_if(
          earlier, [&](std::size_t i) { return are_copies(*source.run, entry, *rows[i].source->run, *rows[i].entry); });
      if (original != earlier.end()) {
        rows[*original].is_shared = true;
      } else if (entry.status == Status::measured || !entry.metrics.empty()) {
        earlier.push_back(rows.size());
        rows.push_back({&source, &entry, schema::parse_case_name(entry.name), rows.size()});
      }
    }
  }
  return rows;
}

Rows latest_rows(Rows rows) {
  std::map<std::pair<std::string, std::string_view>, const CaseResult*> latest;
  for (const Row& row : rows) {
    latest[{row.source->run->label(), row.entry->name}] = row.entry;
  }
  std::erase_if(rows, [&](const Row& row) {
    const Run& run = *row.source->run;
    return run.from_vmcost() && latest.at({run.label(), row.entry->name}) != row.entry;
  });
  return rows;
}

std::optional<double> magnitude(const std::string& value) {
  if (value.find_first_of("0123456789") != 0) {
    return std::nullopt;
  }
  try {
    return value.ends_with('s') ? static_cast<double>(support::parse_duration(value).count())
                                : static_cast<double>(support::parse_size(value));
  } catch (const support::InputError&) {
    return std::nullopt;
  }
}

Settings settings_of(const schema::CaseName& name) {
  Settings settings;
  for (const auto& [axis, value] : name.all_axes()) {
    settings[axis] = value;
  }
  return settings;
}

Settings parse_settings(std::string_view text) {
  Settings settings;
  for (const std::string& pair : support::split(text, ' ')) {
    if (const std::size_t colon = pair.find(':'); colon != std::string::npos) {
      settings[pair.substr(0, colon)] = pair.substr(colon + 1);
    }
  }
  return settings;
}

bool agrees(const schema::CaseName& name, const Settings& settings) {
  return std::ranges::all_of(
      settings, [&](const auto& wanted) { return name.find(wanted.first).value_or(wanted.second) == wanted.second; });
}

std::string fill_slots(std::string_view text, const Settings& values) {
  std::string filled;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::size_t close = text.find('}', open);
    const auto found = values.find(text.substr(open + 1, close - open - 1));
    if (found == values.end()) {
      filled += text.substr(0, open + 1);
      text.remove_prefix(open + 1);
      continue;
    }
    std::string value = found->second;
    if (found->first == "size") {
      value.insert(std::min(value.find_first_not_of("0123456789"), value.size()), " ");
    }
    filled.append(text.substr(0, open)).append(value);
    text.remove_prefix(close + 1);
  }
  return filled.append(text);
}

}  // namespace vmcost::tool
