vmcost_test(sync FOLDERS kit)
# kit/interception.cpp sees the library's raw system calls and its vmcost::detail::full_fence().
target_link_options(test-sync PRIVATE LINKER:--wrap=syscall LINKER:--wrap=_ZN6vmcost6detail10full_fenceEv)

# Sanitizers replace atomic operations with calls, so their code says nothing about what users get.
if(CMAKE_OBJDUMP AND NOT VMCOST_SANITIZE)
  add_library(sync-fast-paths OBJECT codegen/fast_paths.cpp)
  target_link_libraries(sync-fast-paths PRIVATE vmcost::vmcost)
  target_compile_options(sync-fast-paths PRIVATE -O2 -DNDEBUG -fno-lto -ffunction-sections)
  add_test(NAME GeneratedCode.FastPathsHoldNoFenceInstruction
           COMMAND "${CMAKE_COMMAND}" "-DOBJDUMP=${CMAKE_OBJDUMP}" "-DOBJECT=$<TARGET_OBJECTS:sync-fast-paths>"
                   "-DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/codegen/check.cmake")
  set_tests_properties(GeneratedCode.FastPathsHoldNoFenceInstruction
                       PROPERTIES LABELS sync SKIP_REGULAR_EXPRESSION "skipped:")
endif()
