// The thread that measures stalls from inside the program. In each round it sleeps, and then makes a call that needs
// the mmap lock and changes nothing.
//
// It is the main thread's twin. Only that thread starts it, as it starts one of the program's, so it has that thread's
// privileges and priority. It leaves while that thread changes its privileges or namespaces, and ends when that thread
// does, so it never keeps the process alive.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cerrno>

#include "preload/next.hpp"
#include "preload/watch/record.hpp"

namespace vmcost::watch {

inline int cannot_create(pthread_t* /*thread*/, const pthread_attr_t* /*attributes*/, void* (* /*body*/)(void*),
                         void* /*argument*/) noexcept {
  return EAGAIN;
}

using CreateThread = preload::Next<"pthread_create", cannot_create>;

inline bool is_main_thread() noexcept { return gettid() == getpid(); }

/// Call it once attached.
void prepare_bystander() noexcept;

/// Does nothing if it is running, on another thread than the main one, and in a process that is not watched.
void start_bystander() noexcept;

/// Ends the thread, and waits until the kernel no longer counts it.
void pause_bystander() noexcept;

/// Undoes this thread's pause_bystander(), if the program still has other threads.
void resume_bystander() noexcept;

/// If the bystander is late, waits at most `limit` for it to record that. A program may end right after a slow call.
void let_bystander_catch_up(Duration limit) noexcept;

}  // namespace vmcost::watch
