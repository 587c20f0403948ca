vmcost_sources(sources harness/api harness/instruments harness/program)
add_library(vmcost_harness STATIC ${sources})
target_include_directories(vmcost_harness PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(vmcost_harness PUBLIC vmcost_support benchmark::benchmark PRIVATE nlohmann_json::nlohmann_json)
set(build_type "$<CONFIG>")
if(VMCOST_SANITIZE)
  string(APPEND build_type " with -fsanitize=${VMCOST_SANITIZE}")
endif()
target_compile_definitions(vmcost_harness PUBLIC
  VMCOST_BENCHMARK_VERSION="${benchmark_VERSION}"
  VMCOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  VMCOST_BUILD_TYPE="${build_type}")
vmcost_warnings(vmcost_harness)
# The instruments are timed, so their code must not depend on how the build groups files.
vmcost_unity(vmcost_harness instruments)
vmcost_precompile(vmcost_harness <fmt/format.h> <benchmark/benchmark.h>)

# Builds vmcost-<family> from the questions in the folder of that name.
function(vmcost_family family)
  vmcost_sources(sources ${family})
  add_executable(vmcost-${family} main.cpp ${sources})
  target_link_libraries(vmcost-${family} PRIVATE vmcost_harness)
  # Binding every symbol at start-up keeps the loader out of timed steps.
  target_link_options(vmcost-${family} PRIVATE LINKER:-z,now)
  vmcost_warnings(vmcost-${family})
  target_precompile_headers(vmcost-${family} REUSE_FROM vmcost_harness)
  add_dependencies(vmcost_programs vmcost-${family})
endfunction()

vmcost_family(heap)
vmcost_family(release)
vmcost_family(pretouch)
vmcost_family(fence)
vmcost_family(handshake)

# A peer to measure against. Only this program links it, because loading it registers the process for membarrier.
find_package(Urcu)
if(Urcu_FOUND)
  target_link_libraries(vmcost-handshake PRIVATE Urcu::memb)
  target_compile_definitions(vmcost-handshake PRIVATE VMCOST_HAVE_URCU)
endif()
