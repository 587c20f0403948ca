# Other projects' benchmark programs, for the tests of `vmcost ab`.
if(NOT VMCOST_BUILD_TOOL OR NOT VMCOST_BUILD_BENCHMARKS)
  return()
endif()
find_package(benchmark REQUIRED)

foreach(slowdown 1 2)
  add_executable(foreign-${slowdown}x foreign_benchmark.cpp)
  target_compile_definitions(foreign-${slowdown}x PRIVATE SLOWDOWN=${slowdown})
  target_link_libraries(foreign-${slowdown}x PRIVATE benchmark::benchmark ${CMAKE_DL_LIBS})
  add_dependencies(test-end_to_end foreign-${slowdown}x)
endforeach()

if(NOT VMCOST_SANITIZE)
  add_executable(foreign-static static_benchmark.cpp)
  target_compile_features(foreign-static PRIVATE cxx_std_20)
  target_link_options(foreign-static PRIVATE -static)
  add_dependencies(test-end_to_end foreign-static)
endif()
