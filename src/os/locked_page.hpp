// One page that stays in memory, whose protection can be switched.
#pragma once

#include <cstddef>

namespace vmcost::detail {

class LockedPage {
 public:
  /// Throws Unavailable if the process may not lock another page.
  LockedPage();
  ~LockedPage();
  LockedPage(const LockedPage&) = delete;
  LockedPage& operator=(const LockedPage&) = delete;

  void allow_access();
  void deny_access();
  /// Stores to the page, which must be accessible.
  void dirty() { *static_cast<volatile char*>(page_) = 1; }

 private:
  void protect(int protection);

  void* page_;
};

}  // namespace vmcost::detail
