#pragma once

#include <array>
#include <csignal>

namespace vmcost::support {

/// Puts off SIGINT, SIGTERM and SIGHUP, so that finished work can be saved. While one lives, such a signal only makes
/// `interrupted()` true, which ends every `Process::wait`. The destructor then flushes the output and ends the program
/// by that signal, which is how a calling shell knows to stop too. At most one may live at a time.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();

 private:
  static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, signals.size()> previous_{};
};

bool interrupted();

}  // namespace vmcost::support
