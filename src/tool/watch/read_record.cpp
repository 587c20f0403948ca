#include "tool/watch/read_record.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "memory/allocators/kind.hpp"
#include "support/units.hpp"
#include "tool/watch/symbols.hpp"

namespace vmcost::watch {
namespace {

namespace fs = std::filesystem;

std::string text_of(std::span<const char> field) { return {field.begin(), std::ranges::find(field, '\0')}; }

/// Whether `function` is the timed call itself, under any of the names that compilers give it.
bool is_the_call(const std::string& function, const std::string& call) {
  return function == call || function == call + "64" || function == "__builtin_" + call ||
         function.starts_with("operator delete");
}

std::string why_release_stood_aside(const SlowCall& slow, const Call& call) {
  if (!call.has_release || !is_release(call) || !call.bytes) {
    return "";
  }
  if (*call.bytes < slow.release_above) {
    return "it acts only from " + support::readable_size(static_cast<double>(slow.release_above)) + " up";
  }
  return slow.hindrance != preload::Hindrance::none ? preload::describe(slow.hindrance) : "";
}

class CallReader {
 public:
  CallReader(const Record& record, Duration start) : record_(record), start_(start) {}

  Call read(const SlowCall& slow) {
    Call call{.name = text_of(slow.name),
              .bytes = if_known(slow.bytes),
              .start = slow.start - start_,
              .duration = slow.duration,
              .cpu_time = slow.cpu_time,
              .process = slow.process,
              .thread = text_of(slow.thread_name),
              .allocator = allocator_in(path_of(slow.allocator)),
              .huge_pages_off = slow.huge_pages_off,
              .one_thread = slow.one_thread,
              .has_release = slow.release_above > 0};
    for (const Frame& frame : std::span(slow.stack).first(std::min<std::size_t>(slow.depth, slow.stack.size()))) {
      // The frames up to here say nothing of the program.
      if (is_inside_allocator(frame, slow)) {
        call.by_allocator = true;
        call.stack.clear();
      } else {
        add_frame(frame, call);
      }
    }
    call.release_stood_aside = why_release_stood_aside(slow, call);
    return call;
  }

 private:
  fs::path path_of(std::uint32_t module) const {
    return module < record_.modules.size() ? text_of(record_.modules[module].path) : "";
  }

  /// The C library is also much else. A frame of ours is that of a small `free` around the allocator's own call.
  bool is_inside_allocator(const Frame& frame, const SlowCall& slow) const {
    const fs::path file = path_of(frame.module);
    const std::string name = allocator_in(file);
    return name != "glibc" && !file.empty() &&
           (frame.module == slow.allocator || name != file || file.filename() == watch_library);
  }

  static std::string allocator_in(const fs::path& library) {
    for (const detail::AllocatorKind& kind : detail::allocator_kinds()) {
      // A file's own name may go on with more of its version.
      if (std::ranges::any_of(kind.file_names,
                              [&](auto name) { return library.filename().string().starts_with(name); })) {
        return std::string(kind.name);
      }
    }
    return library;
  }

  void add_frame(const Frame& frame, Call& call) {
    const fs::path file = path_of(frame.module);
    if (file.empty()) {
      call.stack.emplace_back("[generated code]");
      return;
    }
    if (!symbols_.contains(frame.module)) {
      // A file that was built again since would give wrong names.
      const bool is_unchanged = identity_of(file.c_str()) == record_.modules[frame.module].identity.load();
      symbols_.emplace(frame.module, Symbols(is_unchanged ? file : ""));
    }
    const Symbols::Site& site = symbols_.at(frame.module).site(frame.address);
    if (call.stack.empty() && !site.callee.empty() && !is_the_call(site.callee, call.name)) {
      call.stack.push_back(site.callee);
    }
    call.stack.insert(call.stack.end(), site.functions.begin(), site.functions.end());
    if (site.functions.empty()) {
      call.stack.push_back(fmt::format("{}+{:#x}", file.filename().string(), frame.address));
    }
  }

  const Record& record_;
  Duration start_;
  std::map<std::uint32_t, Symbols> symbols_;
};

Stall stall_of(const LateRound& round, Duration start) {
  const Duration delay = round.end - round.due;
  return {.start = round.due - start,
          .length = delay,
          .cpu_wait = round.cpu_wait,
          .waited_for = round.cpu_wait >= delay / 2 ? Wait::cpu : Wait::unknown,
          .process = round.process};
}

}  // namespace

Observation read_record(const Record& record, Duration start) {
  Observation seen{.above = record.above, .processes = record.processes, .bystanders = record.bystanders};
  CallReader reader(record, start);
  const auto add_call = [&](const SlowCall& call) { seen.calls.push_back(reader.read(call)); };
  seen.dropped_calls = record.working_calls.for_each(add_call);
  seen.dropped_waits = record.waiting_calls.for_each(add_call);
  seen.dropped_waits +=
      record.other_stalls.for_each([&](const LateRound& round) { seen.stalls.push_back(stall_of(round, start)); });
  seen.dropped_stalls = record.lock_stalls.for_each([&](const LateRound& round) {
    Stall& stall = seen.stalls.emplace_back(stall_of(round, start));
    stall.waited_for = Wait::lock;
    stall.length = round.lock_wait;
  });

  const auto note = [&](bool happened, const char* sentence) {
    if (happened) {
      seen.unseen.emplace_back(sentence);
    }
  };
  note(record.met_sandbox,
       "A process went into a seccomp sandbox and was not watched there, because the filter may kill it for any call "
       "of ours. The release preload stands aside there too.");
  note(record.lacked_bystander,
       "A process had threads but no measuring thread, as after its main thread has ended, so some stalls were not "
       "measured.");
  note(record.lacked_cpu_wait,
       "The kernel did not tell how long the measuring thread waited for a CPU, so a stall may include such a wait.");
  return seen;
}

}  // namespace vmcost::watch
