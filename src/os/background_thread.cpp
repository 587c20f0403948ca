#include "os/background_thread.hpp"

#include <pthread.h>

#include <csignal>
#include <future>

#include "vmcost/os/affinity.hpp"

namespace vmcost::detail {
namespace {

/// A new thread inherits the mask, so no signal can reach it before it could block them itself.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

std::thread start_background_thread(const char* name, const std::vector<int>& cpus, std::function<void()> body) {
  std::promise<void> promise;
  std::future<void> ready = promise.get_future();
  const SignalsBlocked blocked;
  std::thread thread([&, promise = std::move(promise), body = std::move(body)]() mutable {
    try {
      if (!cpus.empty()) {
        pin_this_thread(cpus);
      }
    } catch (...) {
      promise.set_exception(std::current_exception());
      return;
    }
    const sched_param parameters{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters);
    pthread_setname_np(pthread_self(), name);
    promise.set_value();
    body();
  });
  try {
    ready.get();
  } catch (...) {
    thread.join();
    throw;
  }
  return thread;
}

}  // namespace vmcost::detail
