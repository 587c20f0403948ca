#include "tool/results/read.hpp"

#include <charconv>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/output_file.hpp"
#include "tool/results/document.hpp"
#include "tool/results/rows.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using support::InputError;

const json& context_in(const json& document) {
  static const json none = json::object();
  const auto found = document.find("context");
  return found != document.end() && found->is_object() ? *found : none;
}

Context read_context(const json& document) {
  Context context;
  for (const auto& [key, value] : context_in(document).items()) {
    const bool has_own_place = value.is_array() && (key == "skipped" || key == "traces");
    if (!value.is_null() && !has_own_place) {
      context.values[key] = value.is_string()
                                ? Context::Value{value.get<std::string>()}
                                : Context::Value{value.dump(-1, ' ', false, json::error_handler_t::replace), true};
    }
  }
  return context;
}

void check_format(const Context& context) {
  const std::string text = context.find("vmcost_format").value_or("1");
  unsigned format = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, format).ptr != end || format == 0) {
    throw InputError(fmt::format("context.vmcost_format: '{:.40}' is not a format that vmcost knows", text));
  }
  if (format > result_format) {
    throw InputError(
        fmt::format("context.vmcost_format: format {} is newer than this vmcost reads ({}); upgrade vmcost", format,
                    result_format));
  }
}

Run parse_results(std::string_view bytes, json& document) {
  CaseCollector collector;
  // A newer format may have rows that this release cannot read, and then the format is the cause to name.
  std::optional<std::string> bad_row;
  std::size_t rows = 0;
  parse_document(bytes, document, [&](const json& row) {
    try {
      collector.add_row(row);
    } catch (const InputError& error) {
      bad_row = bad_row.value_or(fmt::format("benchmarks[{}]: {}", rows, error.what()));
    }
    ++rows;
  });
  Run run{.context = read_context(document)};
  check_format(run.context);
  if (const auto list = document.find("benchmarks"); list == document.end() || !list->is_array()) {
    throw NotResults("not Google Benchmark results: the top-level object has no 'benchmarks' array");
  }
  if (bad_row) {
    throw InputError(*bad_row);
  }
  collector.add_context(context_in(document));
  run.cases = std::move(collector).finish(run.from_vmcost() ? schema::Origin::vmcost : schema::Origin::other);
  return run;
}

}  // namespace

Run parse_run(std::string_view bytes, const fs::path& file) {
  json document;
  try {
    Run run = parse_results(bytes, document);
    run.file = file;
    return run;
  } catch (const NotResults& error) {
    throw NotResults(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const InputError& error) {
    throw DamagedFile(fmt::format("{}: {}", file.string(), error.what()), read_context(document).time());
  }
}

// A file of another kind is no input: it may be what this very command wrote into the folder last time.
Run read_run(const fs::path& file) try {
  Run run = parse_run(read_bytes(file), file);
  support::protect_input(file);
  return run;
} catch (const DamagedFile&) {
  support::protect_input(file);
  throw;
}

}  // namespace vmcost::tool
