#include <bit>

#include "memory/allocators/kind.hpp"
#include "os/words.hpp"

namespace vmcost::detail {
namespace {

ListVariable conf() { return {"MALLOC_CONF", ',', ':'}; }

void control(const LoadedObject& jemalloc, const char* name, void* result, std::size_t* size) {
  using Mallctl = int(const char*, void*, std::size_t*, void*, std::size_t);
  if (const int error = required_function<Mallctl>(jemalloc, "mallctl")(name, result, size, nullptr, 0); error != 0) {
    throw_system_error(error, call_text("mallctl", name));
  }
}

std::string version(const LoadedObject& jemalloc) {
  const char* text = "";
  std::size_t size = sizeof(const char*);
  control(jemalloc, "version", static_cast<void*>(&text), &size);
  const std::string_view described = text;
  return std::string(described.substr(0, described.find("-0-g")));
}

void purge(const LoadedObject& jemalloc) {
  try {
    control(jemalloc, "thread.tcache.flush", nullptr, nullptr);
  } catch (const std::system_error& error) {
    // EFAULT says that the thread has no cache, as with tcache:false.
    if (error.code() != std::errc::bad_address) {
      throw;
    }
  }
  // Arena 4096 stands for all of them.
  control(jemalloc, "arena.4096.purge", nullptr, nullptr);
}

/// A smaller block decays over seconds.
GivesBack release_rule(const LoadedObject& jemalloc) {
  ssize_t decay_ms = 0;
  std::size_t size = sizeof decay_ms;
  control(jemalloc, "arenas.dirty_decay_ms", &decay_ms, &size);
  return decay_ms < 0 ? never_gives_back : gives_back_from<8>;
}

void prepare_trial(AllocatorOptions& options) {
  // At exit it then lists the options in force. The letters leave out the tables of statistics.
  options["stats_print"] = "true";
  options["stats_print_opts"] = "mdablxeh";
  if (options.contains("prof")) {
    options["prof_prefix"] = "";  // The trial must leave no profile behind.
  }
}

/// jemalloc reports a word that it does not know, but clips many numbers to their range in silence.
std::string objection(const std::string& name, const std::string& written, std::string_view messages) {
  if (name == "stats_print") {
    return written == "true" || written == "false" ? "" : "stats_print takes true or false";
  }
  // It does not list this one, and takes a larger number for its default.
  if (name == "max_background_threads") {
    const std::uint64_t threads = written_number(written).value_or(0);
    return threads >= 1 && threads <= 4095 ? "" : "max_background_threads takes a number from 1 to 4095";
  }
  const bool is_logarithm = name == "lg_tcache_max";
  const std::string key = "  opt." + (is_logarithm ? "tcache_max" : name);
  const auto listed = fields(keyed_text(messages, key).value_or(""));
  const auto wanted = written_number(written);
  auto in_force = listed.empty() ? std::nullopt : written_number(listed.front());
  if (!wanted || !in_force) {
    return "";
  }
  if (is_logarithm) {
    in_force = std::countr_zero(*in_force);
  }
  return wanted == in_force ? "" : misread(name, written, std::to_string(static_cast<std::int64_t>(*in_force)));
}

OptionReview review(const AllocatorOptions& options, std::string_view messages) {
  constexpr std::string_view speaker = "<jemalloc>: ";
  for (const std::string_view line : fields(messages, "\n")) {
    const std::string_view message = line.starts_with(speaker) ? line.substr(speaker.size()) : "";
    const bool confirms = message.starts_with("malloc_conf #") || message.starts_with("-- Set conf value");
    if (!message.empty() && !confirms) {
      return {.complaint = std::string(message)};
    }
  }
  for (const auto& [name, written] : options) {
    if (std::string complaint = objection(name, written, messages); !complaint.empty()) {
      return {.complaint = std::move(complaint)};
    }
  }
  return {};
}

}  // namespace

AllocatorKind jemalloc_kind() {
  return {
      .name = "jemalloc",
      .marker = "mallctl",
      .file_names = {"libjemalloc.so.2", "libjemalloc.so"},
      .debian_package = "libjemalloc2",
      .version = version,
      .purge = purge,
      .release_rule = release_rule,
      .read_options = [](const Environment& environment) { return conf().read(environment); },
      .write_options = [](const AllocatorOptions& options,
                          Environment& environment) { conf().write(options, environment); },
      .evidence = Evidence::messages,
      .prepare_trial = prepare_trial,
      .review = review,
  };
}

}  // namespace vmcost::detail
