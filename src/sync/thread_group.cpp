#include "vmcost/sync/thread_group.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>
#include <utility>

#include "sync/thread_record.hpp"
#include "sync/thread_registry.hpp"

namespace vmcost {
namespace {

using detail::Event;
using detail::OperationScope;
using detail::Progress;
using detail::Request;
using detail::ThreadRecord;
using detail::ThreadRegistry;
using Deadline = ThreadGroup::Deadline;

template <class Action>
class AtExit {
 public:
  explicit AtExit(Action action) : action_(std::move(action)) {}
  ~AtExit() { action_(); }
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;

 private:
  Action action_;
};

/// Keeps an attached caller blocked during its request, so that requests to it are served meanwhile.
class Requester {
 public:
  explicit Requester(const ThreadRegistry& registry) : thread_(registry.caller()) {
    OperationScope::forbid("make a request");
    if (thread_) {
      blocked_.emplace(*thread_, ThreadState::blocked);
    }
  }

  const AttachedThread* thread() const { return thread_; }
  /// A caller needs no fence to know its own state.
  bool is(const ThreadHandle& target) const { return thread_ != nullptr && thread_->handle() == target; }

 private:
  AttachedThread* thread_;
  std::optional<StateScope> blocked_;
};

/// Waits for a condition that changes only under a lock. Returns false at the deadline.
template <class Condition>
bool await(ThreadRegistry& registry, Deadline deadline, Condition condition) {
  for (;;) {
    const Event::Count seen = registry.progress().observe();
    if (condition()) {
      return true;
    }
    if (Event::Clock::now() >= deadline) {
      return false;
    }
    registry.progress().wait(seen, deadline);
  }
}

/// Repeats `step(fenced)` for requests that are armed, until they are finished. Returns false at the deadline. The
/// heavy fence is put off until it is needed, to act for a thread or to sleep: threads that poll promptly are not
/// interrupted.
template <class Step>
bool drive(ThreadRegistry& registry, Deadline deadline, Step step) {
  Event& event = registry.progress();
  for (bool fenced = false;;) {
    const Event::Count seen = event.observe();
    const Progress progress = step(fenced);
    if (progress == Progress::finished) {
      return true;
    }
    if (progress == Progress::waiting) {
      if (Event::Clock::now() >= deadline) {
        return false;
      }
      if (event.spin(seen)) {
        continue;
      }
    }
    if (fenced) {
      event.sleep(seen, deadline);
    } else {
      registry.fence().heavy();
      fenced = true;
    }
  }
}

}  // namespace

Suspension& Suspension::operator=(Suspension&& other) noexcept {
  if (this != &other) {
    resume();
    outcome_ = other.outcome_;
    record_ = std::move(other.record_);
  }
  return *this;
}

void Suspension::resume() noexcept {
  if (const auto record = std::exchange(record_, nullptr)) {
    record->resume();
  }
}

ThreadGroup::ThreadGroup(AsymmetricFence fence) : registry_(std::make_shared<ThreadRegistry>(fence)) {}

ThreadGroup::~ThreadGroup() = default;

FenceMode ThreadGroup::fence_mode() const noexcept { return registry_->fence().mode(); }

std::vector<ThreadHandle> ThreadGroup::threads() const {
  auto records = registry_->records();
  std::vector<ThreadHandle> handles(records.size());
  std::ranges::transform(records, handles.begin(), [](auto& record) { return ThreadHandle(std::move(record)); });
  return handles;
}

ThreadRecord& ThreadGroup::record_of(const ThreadHandle& target) const {
  if (!target || &target.record_->registry() != registry_.get()) {
    throw std::invalid_argument("the handle names no thread of this group");
  }
  return *target.record_;
}

Outcome ThreadGroup::handshake(const ThreadHandle& target, const Operation& operation, Deadline deadline) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `target` may go when its thread detaches.
  const ThreadHandle handle = target;
  return run_on({&handle, 1}, operation, deadline);
}

Outcome ThreadGroup::handshake_all(const Operation& operation, Deadline deadline) {
  return run_on(threads(), operation, deadline) == Outcome::timed_out ? Outcome::timed_out : Outcome::done;
}

Outcome ThreadGroup::run_on(std::span<const ThreadHandle> targets, const Operation& operation, Deadline deadline) {
  const Requester requester(*registry_);
  std::vector<Request> requests(targets.size());
  {
    std::size_t submitted = 0;
    const AtExit withdraw([&] {
      // In two passes, or a thread could begin its operation while another's is being waited for.
      for (const auto step : {&ThreadRecord::withdraw, &ThreadRecord::await_end}) {
        for (Request& request : std::span(requests).first(submitted)) {
          std::invoke(step, *request.target->record_, request);
        }
      }
    });
    for (; submitted < targets.size(); ++submitted) {
      requests[submitted].operation = &operation;
      requests[submitted].target = &targets[submitted];
      record_of(targets[submitted]).submit(requests[submitted]);
    }
    drive(*registry_, deadline, [&](bool fenced) {
      Progress worst = Progress::finished;
      for (Request& request : requests) {
        worst = std::max(worst, request.target->record_->advance(request, fenced || requester.is(*request.target)));
      }
      return worst;
    });
  }
  Outcome outcome = Outcome::done;
  for (const Request& request : requests) {
    if (request.error) {
      std::rethrow_exception(request.error);
    }
    if (request.status != Request::Status::done) {
      outcome = std::max(outcome, request.status == Request::Status::dropped ? Outcome::detached : Outcome::timed_out);
    }
  }
  return outcome;
}

Outcome ThreadGroup::safepoint(const SafepointOperation& operation, Deadline deadline) {
  // The caller stays blocked to the end. Were it to return first, it could be suspended with the world stopped.
  const Requester requester(*registry_);
  ThreadRegistry::Records held;
  if (!await(*registry_, deadline, [&] { return registry_->try_begin_safepoint(held); })) {
    return Outcome::timed_out;
  }
  const AtExit release([this] { registry_->end_safepoint(); });
  std::vector<ThreadHandle> stopped;
  stopped.reserve(held.size());
  const bool reached = drive(*registry_, deadline, [&](bool fenced) {
    // A thread that has stopped stays so, so each is looked at until then and no longer.
    while (stopped.size() < held.size()) {
      ThreadHandle next(held[stopped.size()]);
      const Progress progress = next.record_->check_stopped(fenced || requester.is(next));
      if (progress != Progress::finished) {
        return progress;
      }
      stopped.push_back(std::move(next));
    }
    return Progress::finished;
  });
  if (!reached) {
    return Outcome::timed_out;
  }
  const OperationScope scope;
  operation(stopped);
  return Outcome::done;
}

Suspension ThreadGroup::suspend(const ThreadHandle& target, Deadline deadline) {
  using Grant = ThreadRecord::Grant;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `target` may go when its thread detaches.
  const ThreadHandle handle = target;
  ThreadRecord& record = record_of(handle);
  const Requester requester(*registry_);
  ThreadRecord* const self = requester.thread() ? requester.thread()->handle().record_.get() : nullptr;
  if (self == &record) {
    throw std::invalid_argument("a thread cannot suspend itself: nobody could resume it");
  }
  if (self && self->in_critical_region()) {
    throw std::invalid_argument("cannot suspend from inside a critical region: two such threads would wait for ever");
  }
  // A suspended caller wants nothing meanwhile, or it would stop the very thread that has to resume it.
  while (await(*registry_, deadline, [&] { return !self || !self->is_suspended(); })) {
    record.want_suspension();
    const AtExit withdraw([&] { record.stop_wanting_suspension(); });
    Grant grant{};
    if (!drive(*registry_, deadline, [&](bool fenced) { return record.try_suspend(self, fenced, grant); })) {
      break;
    }
    if (grant != Grant::requester_suspended) {
      return grant == Grant::suspended ? Suspension(Outcome::done, handle.record_) : Suspension(Outcome::detached);
    }
  }
  return Suspension(Outcome::timed_out);
}

}  // namespace vmcost
