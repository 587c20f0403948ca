# The Debian package that `cpack` builds.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "vmcost developers" CACHE STRING "Maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
    "Benchmarks of malloc, releasing and pretouching memory, fences and handshakes
under any allocator, a command to run and compare them, and a static C++
library of the remedies with its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(VMCOST_BUILD_BENCHMARKS)
  # Allocators are preloaded, not linked, so dpkg-shlibdeps cannot see them. The names carry the library's version,
  # which differs between Debian releases.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libjemalloc2, libmimalloc2.0 | libmimalloc3")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libtcmalloc-minimal4")
endif()
include(CPack)
