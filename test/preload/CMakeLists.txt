# A sanitizer's runtime must be the process's allocator, and the first library that it loads. The queue is the
# library's, so test/memory has it checked for races.
if(NOT TARGET vmcost_preload OR VMCOST_SANITIZE)
  return()
endif()

add_library(preload-gate SHARED gate/gate.cpp)
target_include_directories(preload-gate PRIVATE "${PROJECT_SOURCE_DIR}/test")
target_compile_features(preload-gate PRIVATE cxx_std_20)
set_target_properties(preload-gate PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

vmcost_sources(sources .)
add_executable(test-preload ${sources} ../../src/preload/release/room.cpp)
target_link_libraries(test-preload PRIVATE vmcost_test_kit preload-gate GTest::gmock_main ${CMAKE_DL_LIBS})
target_compile_options(test-preload PRIVATE -fno-builtin)
vmcost_precompile(test-preload <gmock/gmock.h>)

# `lifetime` stands for a C program: it is linked without the C++ runtime, which only its plug-in brings.
add_executable(preload-lifetime programs/lifetime.cpp)
target_include_directories(preload-lifetime PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/include")
target_compile_features(preload-lifetime PRIVATE cxx_std_20)
target_compile_options(preload-lifetime PRIVATE -fno-exceptions -fno-builtin -fno-pie)
target_link_options(preload-lifetime PRIVATE -no-pie LINKER:--as-needed)
target_link_libraries(preload-lifetime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_library(preload-plugin MODULE programs/plugin.cpp)
add_dependencies(test-preload vmcost_preload vmcost-mimalloc-adapter preload-lifetime preload-plugin)
target_compile_definitions(test-preload PRIVATE PRELOAD="$<TARGET_FILE:vmcost_preload>"
  LIFETIME="$<TARGET_FILE:preload-lifetime>" PLUGIN="$<TARGET_FILE:preload-plugin>")

# Every test runs in front of every allocator, with each strategy.
foreach(allocator jemalloc mimalloc tcmalloc)
  find_library(VMCOST_${allocator}_FILE NAMES ${allocator} lib${allocator}_minimal.so.4)
endforeach()
set(VMCOST_adapter_FILE "$<TARGET_FILE:vmcost-mimalloc-adapter> ${VMCOST_mimalloc_FILE}")
foreach(allocator glibc jemalloc mimalloc adapter tcmalloc)
  foreach(strategy deferred purge_first)
    add_test(NAME Preload/${allocator}/${strategy} COMMAND test-preload --gtest_brief=1)
    set_tests_properties(Preload/${allocator}/${strategy} PROPERTIES LABELS preload TIMEOUT 300 ENVIRONMENT
      "LD_PRELOAD=$<TARGET_FILE:vmcost_preload> ${VMCOST_${allocator}_FILE};VMCOST_RELEASE=${strategy};\
VMCOST_RELEASE_ABOVE=256KiB;VMCOST_RELEASE_LIMIT=256MiB")
    if("${VMCOST_${allocator}_FILE}" MATCHES NOTFOUND)
      set_tests_properties(Preload/${allocator}/${strategy} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endforeach()
