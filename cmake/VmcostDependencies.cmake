# Finds what the programs and the tests are built with. All that is missing or too old goes into one message.
# Each least version is the oldest that has been tried.

set(shortfalls "")

# `name` is as people know it, `found` is the version that is here, if any, and `debian` is its package.
function(vmcost_expect name least found debian)
  if(NOT found)
    set(shortfalls "${shortfalls}  ${name} ${least} or later, which was not found (Debian: ${debian})\n" PARENT_SCOPE)
  elseif(found VERSION_LESS least)
    set(shortfalls "${shortfalls}  ${name} ${least} or later, but this is ${found}\n" PARENT_SCOPE)
  endif()
endfunction()

macro(vmcost_find package name least debian)
  # Asking for the version first passes over an old copy when there is also a new one.
  find_package(${package} ${least} QUIET CONFIG)
  if(NOT ${package}_FOUND)
    find_package(${package} QUIET CONFIG)
  endif()
  vmcost_expect("${name}" ${least} "${${package}_VERSION}" ${debian})
endmacro()

macro(vmcost_find_module module name least debian)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${module} QUIET IMPORTED_TARGET ${module})
  endif()
  vmcost_expect("${name}" ${least} "${${module}_VERSION}" "${debian} and pkg-config")
endmacro()

if(VMCOST_BUILD_BENCHMARKS OR VMCOST_BUILD_TOOL)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    vmcost_expect(GCC 12 ${CMAKE_CXX_COMPILER_VERSION} g++)
  endif()
  vmcost_find(fmt fmt 9 libfmt-dev)
  vmcost_find(nlohmann_json nlohmann/json 3.11 nlohmann-json3-dev)
  vmcost_find_module(libelf libelf 0.188 libelf-dev)
endif()
if(VMCOST_BUILD_BENCHMARKS)
  vmcost_find(benchmark "Google Benchmark" 1.7.1 libbenchmark-dev)
endif()
if(VMCOST_BUILD_TOOL)
  # `vmcost watch` walks stacks with _dl_find_object.
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE c_library ERROR_QUIET)
  string(REGEX MATCH "[0-9.]+" glibc_version "${c_library}")
  vmcost_expect(glibc 2.35 "${glibc_version}" libc6-dev)
  vmcost_find(CLI11 CLI11 2.1 libcli11-dev)
  vmcost_find(Boost Boost 1.74 libboost-dev)
  vmcost_find_module(libdw libdw 0.188 libdw-dev)
  vmcost_find_module(RapidJSON RapidJSON 1.1 rapidjson-dev)
  vmcost_find_module(re2 RE2 0 libre2-dev)
endif()
if(VMCOST_BUILD_TESTS)
  vmcost_find(GTest GoogleTest 1.12 libgtest-dev)
endif()

if(shortfalls)
  message(FATAL_ERROR "vmcost cannot be built on this system, because it needs\n${shortfalls}"
                      "Debian 12 and Ubuntu 24.04 have all of these. CMAKE_PREFIX_PATH can name a folder with newer "
                      "libraries, and docs/install.md says how to build the library alone, which needs none.")
endif()
