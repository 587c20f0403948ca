// The purging thread beside limits, sandboxes, forks, signals and cancellation.
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "kit/processes.hpp"
#include "kit/refusal.hpp"
#include "kit/residency.hpp"
#include "kit/scratch_dir.hpp"
#include "os/address_space.hpp"
#include "os/guest_thread.hpp"
#include "os/system_files.hpp"
#include "preload/fixture.hpp"
#include "preload/release/room.hpp"

extern "C" int capset(void* header, void* data) noexcept;

namespace vmcost::test {
namespace {

using preload::Hindrance;

constexpr std::size_t size = 40 * mebibyte;

void* map(std::size_t length) {
  return mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void leave_room_for(std::size_t bytes, int resource) {
  const auto used = detail::keyed_number(detail::SystemFiles().text("/proc/self/status").value_or(""),
                                         resource == RLIMIT_AS ? "VmSize" : "VmData");
  const rlimit limit{used.value_or(0) + bytes, RLIM_INFINITY};
  ASSERT_EQ(setrlimit(resource, &limit), 0);
}

bool start_thread_with_stack(std::size_t length) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, length);
  pthread_t thread{};
  return pthread_create(&thread, &attributes, [](void* nothing) { return nothing; }, nullptr) == 0;
}

// The thread holds a piece until the request waits for it, which it does only after it has failed.
TEST_F(Deferred, ARequestThatFailsWaitsForWhatIsPendingAndTriesAgain) {
  constexpr std::size_t most = 512 * mebibyte;
  void* const reserved = mmap(nullptr, most, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // NOLINTBEGIN(clang-analyzer-unix.Malloc): the child ends at once.
  const std::map<std::string, std::function<bool()>> requests{
      {"malloc", [] { return std::malloc(most) != nullptr; }},
      {"calloc", [] { return std::calloc(most, 1) != nullptr; }},
      {"realloc", [] { return std::realloc(std::malloc(1), most) != nullptr; }},
      {"aligned_alloc", [] { return std::aligned_alloc(4096, most) != nullptr; }},
      {"mmap", [] { return map(most) != MAP_FAILED; }},
      {"mremap", [] { return mremap(map(1), 1, most, MREMAP_MAYMOVE) != MAP_FAILED; }},
      {"mprotect", [&] { return mprotect(reserved, most, PROT_READ | PROT_WRITE) == 0; }},
      {"pthread_create", [] { return start_thread_with_stack(most); }},
  };
  // NOLINTEND(clang-analyzer-unix.Malloc)
  for (const auto& [name, request] : requests) {
    SCOPED_TRACE(name);
    in_threaded_child([&request = request] {
      const Gate gate(Gate::once_this_thread_waits);
      // Smaller than the request, which an allocator that keeps its addresses could otherwise meet from them.
      ASSERT_EQ(free_new(most * 5 / 8), Hindrance::none);
      Gate::await_thread();
      leave_room_for(most / 2, RLIMIT_DATA);
      ASSERT_GT(status().pending_bytes, most / 2);
      EXPECT_TRUE(request());
      EXPECT_EQ(status().pending_bytes, 0U);
    });
  }
  munmap(reserved, most);
}

TEST_F(Deferred, ARoutineFailureWaitsForNothing) {
  std::byte* const hemmed_in = filled_mapping(mebibyte);
  const Gate gate;
  free_new();
  Gate::await_thread();
  EXPECT_EQ(mremap(hemmed_in, page_size(), mebibyte, 0), MAP_FAILED);
  EXPECT_NE(mlock(nullptr, 1), 0);
  EXPECT_EQ(map(std::size_t{1} << 60), MAP_FAILED);
  EXPECT_GT(status().pending_bytes, 0U);
}

TEST_F(Deferred, NothingWaitsUnderALimitOnAddressesOrData) {
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    in_threaded_child([&] {
      leave_room_for(1024 * mebibyte, resource);
      const Gate gate;
      EXPECT_EQ(free_new(), Hindrance::short_of_memory);
      EXPECT_EQ(status().pending_bytes, 0U);
    });
  }
}

TEST(Room, IsShortWhereTheMachineOrACgroupIs) {
  using Files = std::map<std::string, std::string>;
  const auto has_room_with = [](const Files& files, std::size_t bytes = size) {
    const ScratchDir root;
    for (const auto& [name, text] : files) {
      root.write(name, text + "\n");
    }
    overlay_files(root.path().c_str());
    const auto room = preload::Room::survey();
    const bool has_room = room.holds(bytes);
    overlay_files(nullptr);
    return has_room;
  };
  const auto version2 = [](const std::string& limit, const std::string& used, const std::string& cache) {
    return Files{{"proc/self/cgroup", "0::/pod/box"},
                 {"sys/fs/cgroup/pod/box/memory.max", "max"},
                 {"sys/fs/cgroup/pod/" + limit, "1000000000"},
                 {"sys/fs/cgroup/pod/memory.current", used},
                 {"sys/fs/cgroup/pod/memory.stat", "anon 1\ninactive_file " + cache}};
  };
  EXPECT_TRUE(has_room_with(version2("memory.max", "900000000", "0")));
  EXPECT_TRUE(has_room_with(version2("memory.max", "990000000", "500000000")));
  for (const Files& files : {version2("memory.max", "990000000", "0"), version2("memory.high", "990000000", "0"),
                             Files{{"proc/self/cgroup", "4:memory:/outside/the/mount"},
                                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000000"},
                                   {"sys/fs/cgroup/memory/memory.usage_in_bytes", "990000000"},
                                   {"sys/fs/cgroup/memory/memory.stat", "total_inactive_file 0"}}}) {
    EXPECT_FALSE(has_room_with(files)) << files.rbegin()->first;
  }
  // No machine has this much wholly free, so its page cache decides.
  constexpr std::size_t vast = std::size_t{1} << 50;
  EXPECT_FALSE(has_room_with({{"proc/self/cgroup", ""}, {"proc/meminfo", "MemAvailable:   10000 kB"}}, vast));
  EXPECT_TRUE(has_room_with({{"proc/self/cgroup", ""}, {"proc/meminfo", "MemAvailable: 2000000000000 kB"}}, vast));
}

TEST(Room, MappingsAreLimitedUnderStrictOvercommit) {
  const ScratchDir root;
  root.write("proc/sys/vm/overcommit_memory", "2\n");
  overlay_files(root.path().c_str());
  const auto room = preload::Room::survey();
  overlay_files(nullptr);
  EXPECT_TRUE(room.are_mappings_limited());
}

// With no descriptor to be had, any reading would fail, and the work, the name or the policy would be missing.
TEST_F(Deferred, NeitherTheCallerNorTheThreadNeedsADescriptor) {
  if (detail::has_system_call_filter() || preload::usable_memory() < sysconf(_SC_PHYS_PAGES) * page_size() ||
      sysconf(_SC_AVPHYS_PAGES) * page_size() < 4 * size) {
    GTEST_SKIP() << "the caller opens files under a filter, in a cgroup with a limit and with little free memory";
  }
  in_threaded_child([] {
    rlimit usual{};
    getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit none{0, usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
    const Gate gate;
    ASSERT_EQ(free_new(), Hindrance::none);
    Gate::await_thread();
    setrlimit(RLIMIT_NOFILE, &usual);
    EXPECT_EQ(sched_getscheduler(purging_thread()), SCHED_BATCH);
  });
}

TEST_F(Deferred, AHandlerThatJumpsOutOfARequestLeavesNothingHalfDone) {
  in_threaded_child([] {
    static sigjmp_buf out;
    // NOLINTBEGIN(bugprone-signal-handler,modernize-avoid-setjmp-longjmp): it is what is tested.
    std::signal(SIGUSR1, [](int /*number*/) { siglongjmp(out, 1); });
    const Gate gate(Gate::once_this_thread_waits);
    ASSERT_EQ(free_new(), Hindrance::none);
    Gate::await_thread();
    if (sigsetjmp(out, 1) == 0) {
      raise_in_next_purge(SIGUSR1);
      map(mebibyte);
      FAIL() << "the signal was lost";
    }
    // NOLINTEND(bugprone-signal-handler,modernize-avoid-setjmp-longjmp)
    in_child([] {});
    EXPECT_EQ(status().pending_bytes, 0U);
    EXPECT_EQ(free_new(), Hindrance::none);
  });
}

// A collector that has stopped the thread for which this one waits would otherwise wait for this one for ever.
TEST_F(Deferred, AThreadThatWaitsForAnotherTakesSignals) {
  in_threaded_child([] {
    static std::atomic<bool> was_taken = false;
    std::signal(SIGUSR1, [](int /*number*/) { was_taken = true; });
    std::thread waiter;
    {
      const Gate gate;
      ASSERT_EQ(free_new(), Hindrance::none);
      Gate::await_thread();
      // Its signal comes while it finishes the work, after which it waits for the piece in the thread's hands.
      waiter = std::thread([] {
        raise_in_next_purge(SIGUSR1);
        unshare(CLONE_FS);
      });
      EXPECT_TRUE(eventually([] { return was_taken.load(); }));
    }
    waiter.join();
  });
}

TEST_F(Deferred, TheThreadIsGoneBeforeAForkAndAChangeOfPrivileges) {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  const std::map<std::string, std::function<long()>> events{
      {"fork", [] { return in_child([] { EXPECT_EQ(status().pending_bytes, 0U); }), 0; }},
      {"prctl", [] { return prctl(PR_SET_KEEPCAPS, 1L, 0L, 0L, 0L); }},
      {"capset", [&] { return capset(&header, none.data()); }},
      {"capset by number", [&] { return syscall(SYS_capset, &header, none.data()); }},
      {"unshare", [] { return unshare(CLONE_FS); }},
  };
  for (const auto& [name, event] : events) {
    SCOPED_TRACE(name);
    in_threaded_child([&event = event] {
      const Gate gate(Gate::once_this_thread_waits);
      free_new();
      Gate::await_thread();
      // The caller does not wait for the thread to get round to the work.
      EXPECT_GT(purged_in([&] { EXPECT_EQ(event(), 0); }), size / 2);
      EXPECT_EQ(purging_thread(), 0);
      EXPECT_EQ(free_new(), Hindrance::none);
    });
  }
}

TEST_F(Deferred, AProgramWhoseOtherThreadsHaveEndedCanEnterANamespace) {
  in_child([] {
    const Gate gate(Gate::once_this_thread_waits);
    pid_t other = 0;
    std::thread([&] {
      other = gettid();
      EXPECT_EQ(free_new(), Hindrance::none);
    }).join();
    ASSERT_TRUE(eventually([&] { return tgkill(getpid(), other, 0) != 0; }));
    // Like a user namespace, this needs a process with one thread, but no permission.
    EXPECT_EQ(unshare(CLONE_THREAD), 0) << errno;
  });
}

TEST_F(Deferred, TheChildOfAForkGetsNoThreadUntilItHasOneOfItsOwn) {
  in_child([] {
    const Gate gate;
    EXPECT_EQ(free_new(), Hindrance::one_thread);
    EXPECT_EQ(purging_thread(), 0);
  });
}

TEST_F(Deferred, ANicedThreadReleasesForItself) {
  if (getpriority(PRIO_PROCESS, 0) == 19) {
    GTEST_SKIP() << "no thread can be less favoured than this one";
  }
  const Gate gate;
  std::thread([] {
    setpriority(PRIO_PROCESS, 0, 19);
    EXPECT_EQ(free_new(), Hindrance::unfit_caller);
  }).join();
  EXPECT_EQ(status().pending_bytes, 0U);
}

// Starting it calls the allocator, whose lock may be held by a thread that a collector has stopped.
TEST_F(Deferred, TheProgramsOwnMunmapStartsNoThreadButAFreeWithSignalsBlockedDoes) {
  in_threaded_child([] {
    std::byte* const mapping = filled_mapping(size);
    const Gate gate;
    EXPECT_GE(purged_in([&] { munmap(mapping, size); }), size);
    EXPECT_EQ(status().hindrance, Hindrance::not_in_free);
    EXPECT_EQ(status().pending_bytes, 0U);
    EXPECT_FALSE(detail::is_mapped({mapping + (size / 2), 1}));
    EXPECT_EQ(purging_thread(), 0);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    ASSERT_EQ(free_new(), Hindrance::none);
    Gate::await_thread();
  });
}

TEST_F(Deferred, TheThreadStartsWhenNeededEndsWhenIdleAndStartsAgain) {
  in_threaded_child([] {
    EXPECT_EQ(purging_thread(), 0);
    for (int i = 0; i < 2; ++i) {
      {
        const Gate gate;
        free_new();
        Gate::await_thread();
        EXPECT_NE(purging_thread(), 0);
      }
      EXPECT_TRUE(eventually([] { return purging_thread() == 0; }));
      EXPECT_EQ(status().pending_bytes, 0U);
    }
  });
}

TEST_F(Deferred, TheThreadTakesNoSignalAndDoesNotHoldUpExit) {
  in_threaded_child([] {
    const Gate gate;
    free_new();
    Gate::await_thread();
    // If any thread could take it, this signal would end the process.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    kill(getpid(), SIGTERM);
    std::exit(sigwaitinfo(&signals, nullptr) == SIGTERM ? 0 : 1);
  });
}

TEST_F(Deferred, TheChildOfARawForkReleasesForItself) {
  std::byte* const mapping = filled_mapping(size);
  const Gate gate;
  free_new();
  const pid_t child = _Fork();
  if (child == 0) {
    _exit(purged_in([&] { munmap(mapping, size); }) >= size ? 0 : 1);
  }
  int result = 1;
  waitpid(child, &result, 0);
  EXPECT_EQ(result, 0);
  munmap(mapping, size);
}

TEST_F(Preload, InItsOwnSandboxAProgramMakesNoCallOfOurs) {
  if (!can_refuse()) {
    GTEST_SKIP() << "seccomp filters are unavailable";
  }
  in_threaded_child([] {
    munmap(filled_mapping(size), size);
    for (const long call : {SYS_msync, SYS_mremap, SYS_uname, SYS_getpriority, SYS_clone3, SYS_openat, SYS_prctl}) {
      refuse({call, killed});
    }
    EXPECT_EQ(status().pending_bytes, 0U);
    EXPECT_EQ(purged_in([] { munmap(filled_mapping(size), size); }), 0U);
    EXPECT_EQ(status().hindrance, Hindrance::sandbox);
    std::free(filled_block(size));
  });
}

TEST_F(Preload, AskingWhetherTheKernelHasFiltersLeavesTheCureInForce) {
  EXPECT_NE(syscall(SYS_seccomp, 1, 0, nullptr), 0);
  EXPECT_GT(purged_in([] { munmap(filled_mapping(size), size); }), 0U);
}

// A purge would send an event, and wait for a reader that does not exist.
TEST_F(Preload, MemoryUnderUserfaultfdIsOnlyUnmapped) {
  in_threaded_child([] {
    const auto monitor = static_cast<int>(syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY));
    if (monitor < 0) {
      GTEST_SKIP() << "userfaultfd is unavailable";
    }
    std::byte* const mapping = filled_mapping(size);
    uffdio_api version{.api = UFFD_API, .features = UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_REMAP};
    uffdio_register range{.range = {reinterpret_cast<std::uintptr_t>(mapping), size},
                          .mode = UFFDIO_REGISTER_MODE_MISSING};
    ASSERT_EQ(ioctl(monitor, UFFDIO_API, &version), 0);
    ASSERT_EQ(ioctl(monitor, UFFDIO_REGISTER, &range), 0);
    EXPECT_EQ(munmap(mapping, size), 0);
    EXPECT_EQ(status().hindrance, Hindrance::userfaultfd);
  });
}

TEST_F(Preload, AnUnmapThatASealRefusesLeavesEveryByte) {
  in_threaded_child([] {
    constexpr long mseal_call = 462;
    std::byte* const mapping = filled_mapping(size);
    if (syscall(mseal_call, mapping + size - page_size(), page_size(), 0) != 0) {
      GTEST_SKIP() << "this kernel has no seals";
    }
    EXPECT_EQ(munmap(mapping, size), -1);
    EXPECT_EQ(status().hindrance, Hindrance::sealed_memory);
    EXPECT_EQ(std::count(mapping, mapping + size, std::byte{1}), size);
  });
}

TEST_F(Preload, NoCallIsACancellationPoint) {
  static bool finished = false;
  pthread_t thread{};
  const auto body = [](void* nothing) {
    pthread_cancel(pthread_self());
    std::free(filled_block(size));
    munmap(filled_mapping(size), size);
    finished = map(std::size_t{1} << 60) == MAP_FAILED;
    pthread_testcancel();
    return nothing;
  };
  void* result = nullptr;
  ASSERT_EQ(pthread_create(&thread, nullptr, body, nullptr), 0);
  pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);
  EXPECT_TRUE(finished);
}

}  // namespace
}  // namespace vmcost::test
