// The calls by which a program changes the rules for its threads or its memory. changes.cpp stands in front of them,
// and each library that is built with it defines the two functions below.
#pragma once

namespace vmcost::preload {

enum class Change {
  /// Capabilities and namespaces belong to one thread. Ours must not keep what the program gives up, glibc aborts if
  /// two threads disagree on a change of user, and only a process with one thread may enter some namespaces.
  privileges,
  /// A seccomp filter may kill the process for any call that the program itself never makes.
  sandbox,
  /// A purge or a move then sends an event that the program does not expect, and waits for its answer.
  userfaultfd,
  /// `munmap` may then fail, and must leave the contents as they were.
  seal,
};

void before_change(Change change) noexcept;

/// Libraries try what the kernel has with calls that must fail. errno is restored afterwards.
void after_change(Change change, bool succeeded) noexcept;

}  // namespace vmcost::preload
