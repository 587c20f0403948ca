// Programs that a careless guest would harm. Each prints "done" last. usage: guarded SCENARIO
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

void require(bool holds, const char* what) {
  if (!holds) {
    std::printf("failed: %s\n", what);
  }
}

void use_memory() {
  constexpr std::size_t size = std::size_t{48} << 20;
  for (const std::size_t bytes : {std::size_t{40}, size}) {
    void* volatile block = std::malloc(bytes);
    std::memset(block, 1, bytes);
    std::free(block);
  }
  munmap(mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), size);
  usleep(5000);
}

/// The folder of the measuring thread in procfs, or an empty path.
std::filesystem::path bystander() {
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (std::string name; std::ifstream(thread.path() / "comm") >> name && name == "vmcost-watch") {
      return thread.path();
    }
  }
  return {};
}

/// Joining a thread returns a moment before the kernel has dropped it.
void have_had_a_thread() {
  pid_t id = 0;
  std::thread([&] { id = gettid(); }).join();
  while (tgkill(getpid(), id, 0) == 0) {
    usleep(100);
  }
}

void beside_a_thread(void (*step)()) {
  std::promise<void> done;
  std::thread idler([&] { done.get_future().wait(); });
  step();
  done.set_value();
  idler.join();
}

std::string privileges_of(const std::filesystem::path& thread) {
  std::string found;
  std::ifstream status(thread / "status");
  for (std::string line; std::getline(status, line);) {
    found += line.starts_with("Cap") || line.starts_with("NoNewPrivs") ? line : "";
  }
  return found;
}

void drop_privileges() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_capset, &header, none.data()) == 0, "dropping");
}

void drop_privileges_alone() {
  have_had_a_thread();
  drop_privileges();
  // glibc aborts if this works in one thread and fails in another.
  require(setgid(getgid() + 1) != 0, "no privilege is left");
  require(bystander().empty(), "no thread is left");
}

void drop_privileges_beside_a_thread() {
  drop_privileges();
  require(privileges_of(bystander()) == privileges_of("/proc/thread-self"), "the bystander is a twin");
}

/// It needs no privilege, changes nothing, and fails in a process with a second thread.
void be_alone() {
  const bool is_allowed = unshare(CLONE_THREAD) == 0;
  have_had_a_thread();
  require(!is_allowed || unshare(CLONE_THREAD) == 0, "unshare");
}

void start_thread_from_a_niced_one() {
  std::thread([] {
    setpriority(PRIO_PROCESS, 0, 19);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    have_had_a_thread();
  }).join();
  const auto id = static_cast<id_t>(std::stoi(bystander().filename()));
  require(getpriority(PRIO_PROCESS, id) == getpriority(PRIO_PROCESS, 0),
          "the bystander has the main thread's priority");
}

/// Kills every thread for the calls that the watch library makes and these programs do not.
void enter_sandbox() {
  std::vector<sock_filter> rules{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)};
  for (const unsigned call : {SYS_prctl, SYS_getrusage, SYS_rt_sigtimedwait, SYS_clock_gettime, SYS_getpid, SYS_gettid,
                              SYS_sched_getaffinity, SYS_close_range}) {
    rules.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));
  }
  rules.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<unsigned short>(rules.size()), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  require(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0, "seccomp");
}

void work_in_sandbox() {
  std::thread(enter_sandbox).join();
  std::thread(use_memory).join();
  use_memory();
}

/// As libseccomp does, to learn what the kernel has.
void probe_for_sandbox() {
  require(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, nullptr) == -1 && errno == EFAULT, "the probe fails");
  require(!bystander().empty(), "the bystander is back");
}

void launch_in_sandbox() {
  enter_sandbox();
  execl("/proc/self/exe", "guarded", "memory", nullptr);
  require(false, "exec");
}

const std::map<std::string, void (*)()> scenarios{
    {"memory", [] { beside_a_thread(use_memory); }},
    {"privileges", drop_privileges_alone},
    {"twin", [] { beside_a_thread(drop_privileges_beside_a_thread); }},
    {"unshare", be_alone},
    {"niced", start_thread_from_a_niced_one},
    {"sandbox", work_in_sandbox},
    {"probe", [] { beside_a_thread(probe_for_sandbox); }},
    {"launcher", launch_in_sandbox},
};

}  // namespace

int main(int /*argc*/, char** argv) {
  scenarios.at(argv[1])();
  std::puts("done");
}
