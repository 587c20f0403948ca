cmake_minimum_required(VERSION 3.25)
project(vmcost VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "What Linux virtual memory costs a multi-threaded program, and the remedies")

option(VMCOST_BUILD_BENCHMARKS "Build the benchmark programs" ${PROJECT_IS_TOP_LEVEL})
option(VMCOST_BUILD_TOOL "Build the vmcost command" ${PROJECT_IS_TOP_LEVEL})
option(VMCOST_BUILD_TESTS "Build the tests of the parts that are built" ${PROJECT_IS_TOP_LEVEL})
option(VMCOST_WERROR "Treat compiler warnings in the source as errors" OFF)
set(VMCOST_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "vmcost measures Linux kernel facilities and builds only for Linux")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(VmcostTargets)
find_package(Threads REQUIRED)

if(VMCOST_BUILD_BENCHMARKS OR VMCOST_BUILD_TOOL)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json 3.11 REQUIRED)
endif()

# Everything that `vmcost run` needs, without the tests.
add_custom_target(vmcost_programs)

add_subdirectory(src)
if(VMCOST_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(VMCOST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
