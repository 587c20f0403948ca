#include "support/interrupt.hpp"

#include <atomic>
#include <cstdio>
#include <exception>
#include <iostream>

namespace vmcost::support {
namespace {

std::atomic<int> received{0};

void note(int signal) { received = signal; }

}  // namespace

DeferredInterrupt::DeferredInterrupt() {
  struct sigaction action{};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], nullptr, &previous_[i]);
    const bool under_nohup = signals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (!under_nohup) {
      sigaction(signals[i], &action, nullptr);
    }
  }
}

DeferredInterrupt::~DeferredInterrupt() {
  for (std::size_t i = 0; i < signals.size(); ++i) {
    sigaction(signals[i], &previous_[i], nullptr);
  }
  // An error on its way out has something to say, and ends the program anyway.
  if (const int signal = received.exchange(0); signal != 0 && std::uncaught_exceptions() == 0) {
    std::cout.flush();
    std::fflush(nullptr);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

bool interrupted() { return received != 0; }

}  // namespace vmcost::support
