#include "tool/ab/probe.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "os/check.hpp"
#include "probe/protocol.hpp"
#include "support/exit_code.hpp"
#include "support/own_files.hpp"
#include "support/text.hpp"
#include "tool/results/decode.hpp"

namespace vmcost::tool {
namespace {

namespace fs = std::filesystem;
using support::InputError;

const std::string& probe_entry() {
  static const std::string entry = support::preload_entry(support::find_module("vmcost-probe.so"));
  return entry;
}

bool is_script(const fs::path& program) {
  std::string start(2, '\0');
  std::ifstream(program, std::ios::binary).read(start.data(), 2);
  return start == "#!";
}

}  // namespace

Probe::Probe() : report_(memfd_create("vmcost-probe", MFD_CLOEXEC)) {
  if (!report_) {
    detail::throw_errno("memfd_create");
  }
}

// Named through this process, so that a wrapper that closes its descriptors does not cut the probe off.
std::string Probe::report_path() const { return fmt::format("/proc/{}/fd/{}", getpid(), report_.descriptor()); }

support::EnvironmentChanges Probe::added_to(support::EnvironmentChanges changes) const {
  const char* inherited = std::getenv("LD_PRELOAD");
  std::optional<std::string>& preload = changes.try_emplace("LD_PRELOAD", inherited ? inherited : "").first->second;
  preload = preload.value_or("").empty() ? probe_entry() : preload.value_or("") + ":" + probe_entry();
  changes[probe::report_variable] = report_path();
  return changes;
}

AllocatorInfo Probe::verify(const fs::path& program, const support::AllocatorSpec& spec,
                            const fs::path& library) const {
  // A script's interpreter loads the probe too, and must not vouch for a static program that it starts.
  const std::string_view witness = is_script(program) ? probe::worked_alone : probe::started;
  const std::vector<std::string> fields = support::split(read_bytes(report_path()), '\0');
  std::optional<AllocatorInfo> found;
  for (std::size_t i = 0; i + probe::record_fields <= fields.size(); i += probe::record_fields) {
    if (fields[i] == witness) {
      found = {.name = fields[i + 1], .version = fields[i + 2], .path = fields[i + 3]};
      support::verify_allocator(spec, library, found->path);
    }
  }
  if (!found) {
    throw InputError(
        fmt::format("the allocator '{}' cannot take effect in {}: nothing was preloaded into the benchmark. "
                    "It is static or set-user-ID, or a wrapper clears LD_PRELOAD",
                    spec.text, program.string()));
  }
  return *found;
}

}  // namespace vmcost::tool
