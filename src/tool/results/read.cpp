#include "tool/results/read.hpp"

#include <algorithm>
#include <charconv>
#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tool/results/decode.hpp"
#include "tool/results/document.hpp"
#include "tool/results/rows.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using support::InputError;

Context read_context(const json& object) {
  Context context;
  for (const auto& [key, value] : object.items()) {
    if (!value.is_null() && (!value.is_array() || (key != "skipped" && key != "traces"))) {
      context.values[key] = {value.is_string() ? value.get<std::string>() : value.dump(), !value.is_string()};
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

Run parse_text(std::string text) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw InputError("the file is empty; the benchmark may have failed before it wrote anything");
  }
  if (!mend_json(text)) {
    throw NotResults(
        "line 1: no JSON object here; write results with --benchmark_out=FILE --benchmark_out_format=json");
  }
  CaseCollector collector;
  // A newer format may have rows that this release cannot read, and then the format is the cause to name.
  std::optional<std::string> bad_row;
  std::size_t rows = 0;
  const json document = parse_document(text, [&](const json& row) {
    try {
      if (!bad_row) {
        collector.add_row(row);
      }
    } catch (const InputError& error) {
      bad_row = fmt::format("benchmarks[{}]: {}", rows, error.what());
    }
    ++rows;
  });
  text = std::string();

  Run run;
  const auto context = document.find("context");
  const bool has_context = context != document.end() && context->is_object();
  if (has_context) {
    run.context = read_context(*context);
  }
  check_format(run.context);
  if (const auto list = document.find("benchmarks"); list == document.end() || !list->is_array()) {
    throw NotResults("not Google Benchmark results: the top-level object has no 'benchmarks' array");
  }
  if (bad_row) {
    throw InputError(*bad_row);
  }
  if (has_context) {
    collector.add_context(*context);
  }
  run.cases = std::move(collector).finish();
  return run;
}

template <class Body>
Run naming_file(const fs::path& file, const Body& body) {
  try {
    Run run = body();
    run.file = file;
    return run;
  } catch (const NotResults& error) {
    throw NotResults(fmt::format("{}: {}", file.string(), error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

}  // namespace

Run parse_run(std::string bytes, const fs::path& file) {
  return naming_file(file, [&] { return parse_text(to_utf8(std::move(bytes))); });
}

Run read_run(const fs::path& file) {
  return naming_file(file, [&] { return parse_text(to_utf8(read_bytes(file))); });
}

std::vector<fs::path> find_json_files(const fs::path& path) {
  if (!is_folder(path)) {
    return {path};
  }
  std::vector<fs::path> files;
  try {
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if ((entry->path().extension() == ".json" || entry->path().extension() == ".JSON") &&
                 entry->is_regular_file()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("{}: cannot search it: {}", path.string(), error.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Run> read_runs(const fs::path& path) {
  std::vector<Run> runs;
  for (const fs::path& file : find_json_files(path)) {
    try {
      runs.push_back(read_run(file));
    } catch (const NotResults& error) {
      if (file == path) {
        throw;
      }
      std::cerr << "vmcost: passing over " << support::printable(error.what()) << '\n';
    }
  }
  if (runs.empty()) {
    throw InputError(fmt::format("{}: no result files (*.json) in this folder or below it", path.string()));
  }
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.context.time(), run.file); });
  return runs;
}

}  // namespace vmcost::tool
