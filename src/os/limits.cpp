#include "os/limits.hpp"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#include <algorithm>

#include "os/cgroup.hpp"

namespace vmcost::detail {
namespace {

struct Limit {
  std::uint64_t most;
  std::uint64_t used;
  const char* name;
};

std::uint64_t less_or_zero(std::uint64_t from, std::uint64_t taken) { return from - std::min(from, taken); }

void add_cgroup_limits(const SystemFiles& files, const std::string& folder, std::vector<Limit>& limits) {
  // Version 1 has no word for "unlimited", only a number close to 2^63.
  constexpr std::uint64_t unlimited = 1ULL << 62;
  const std::string statistics = files.text(folder + "/memory.stat").value_or("");
  const auto add = [&](const char* limit_file, const char* usage_file, const char* cache_key) {
    if (const auto most = files.number(folder + limit_file); most && *most < unlimited) {
      // Inactive file pages count as usage, but give way before anything is killed.
      const std::uint64_t cache = keyed_number(statistics, cache_key).value_or(0);
      limits.push_back({*most, less_or_zero(files.number(folder + usage_file).value_or(0), cache), "the cgroup limit"});
    }
  };
  add("/memory.max", "/memory.current", "inactive_file");
  add("/memory.high", "/memory.current", "inactive_file");
  add("/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_inactive_file");
}

std::vector<Limit> memory_limits(const SystemFiles& files) {
  std::vector<Limit> limits;
  for (const std::string& folder : cgroup_folders("memory", files)) {
    add_cgroup_limits(files, folder, limits);
  }
  const std::string status = files.text("/proc/self/status").value_or("");
  const auto add_rlimit = [&](auto resource, const char* usage_key, const char* name) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      limits.push_back({limit.rlim_cur, keyed_number(status, usage_key).value_or(0), name});
    }
  };
  add_rlimit(RLIMIT_AS, "VmSize", "ulimit -v");
  add_rlimit(RLIMIT_DATA, "VmData", "ulimit -d");
  return limits;
}

std::optional<std::uint64_t> available_memory(const SystemFiles& files) {
  if (const auto available = keyed_number(files.text("/proc/meminfo").value_or(""), "MemAvailable")) {
    return available;
  }
  struct sysinfo info{};
  return sysinfo(&info) == 0 ? std::optional(std::uint64_t{info.freeram} * info.mem_unit) : std::nullopt;
}

}  // namespace

std::optional<MemoryRoom> memory_room(const SystemFiles& files) {
  std::vector<Limit> limits = memory_limits(files);
  if (const auto available = available_memory(files)) {
    limits.push_back({*available, 0, "available memory"});
  }
  const auto room = [](const Limit& limit) { return less_or_zero(limit.most, limit.used); };
  const auto least = std::ranges::min_element(limits, {}, room);
  return least == limits.end() ? std::nullopt : std::optional(MemoryRoom{room(*least), least->name});
}

std::optional<std::uint64_t> memory_limit(const SystemFiles& files) {
  const std::vector<Limit> limits = memory_limits(files);
  return limits.empty() ? std::nullopt : std::optional(std::ranges::min(limits, {}, &Limit::most).most);
}

std::optional<double> cpu_limit(const SystemFiles& files) {
  std::optional<double> least;
  const auto add = [&](std::optional<std::uint64_t> quota, std::optional<std::uint64_t> period) {
    if (quota && period && *period > 0) {
      const double cpus = static_cast<double>(*quota) / static_cast<double>(*period);
      least = std::min(least.value_or(cpus), cpus);
    }
  };
  for (const std::string& folder : cgroup_folders("cpu", files)) {
    const std::string bandwidth = files.text(folder + "/cpu.max").value_or("");
    if (const auto words = fields(bandwidth); words.size() == 2) {
      add(to_number(words[0]), to_number(words[1]));
    }
    add(files.number(folder + "/cpu.cfs_quota_us"), files.number(folder + "/cpu.cfs_period_us"));
  }
  return least;
}

}  // namespace vmcost::detail
