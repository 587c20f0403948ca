// A library that stands between the preload and the kernel. It counts purges and can hold the preload's thread, so
// that memory is pending for as long as a test needs, with no race.
#pragma once

#include <cstdint>

namespace vmcost::test {

/// While one exists, every range seems slow to purge, so that it is handed over, and the purging thread stops
/// at its next one.
class Gate {
 public:
  enum Opens { at_the_end, once_this_thread_waits };

  explicit Gate(Opens when = at_the_end);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  /// Returns once the purging thread has stopped, with a piece in its hands. It spins, which does not open the gate.
  static void await_thread();
};

/// What this thread has purged so far.
struct Purged {
  std::uint64_t bytes = 0;
  std::uint64_t calls = 0;
};
Purged purged_here();

/// This thread raises the signal in the middle of its next purge.
void raise_in_next_purge(int signal);

/// From now on, a file that exists below `folder` takes the place of the one with the same absolute path.
void overlay_files(const char* folder);

}  // namespace vmcost::test
