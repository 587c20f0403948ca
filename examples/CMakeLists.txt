# Each file here is a whole program. This folder builds as part of vmcost, or alone against an installed library.
cmake_minimum_required(VERSION 3.25)
project(vmcost_examples LANGUAGES CXX)

if(NOT TARGET vmcost::vmcost)
  find_package(vmcost 0.1 REQUIRED)
endif()

enable_testing()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example-${name} "${source}")
  target_link_libraries(example-${name} PRIVATE vmcost::vmcost)
  add_test(NAME Examples.${name} COMMAND example-${name})
  set_tests_properties(Examples.${name} PROPERTIES LABELS examples TIMEOUT 120)
endforeach()
