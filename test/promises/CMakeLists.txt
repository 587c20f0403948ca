# What the manual shows keeps working, and what a release wrote still opens. Each NAME-VERSION.json is a file that a
# release wrote in that version of its format, and is never edited.

add_executable(promises-program program.cpp)
target_link_libraries(promises-program PRIVATE vmcost::vmcost GTest::gtest_main)
gtest_discover_tests(promises-program DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS promises)

if(VMCOST_BUILD_TOOL AND VMCOST_BUILD_BENCHMARKS AND NOT VMCOST_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  set(programs PROGRAMS=$<TARGET_FILE_DIR:vmcost_command> PLAIN=$<TARGET_FILE:foreign-1x> SLOWER=$<TARGET_FILE:foreign-2x>)
  foreach(part Names Files CommandLines)
    add_test(NAME Promises.${part} COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/promises_test.py" ${part})
    set_tests_properties(Promises.${part} PROPERTIES ENVIRONMENT "${programs}" LABELS promises TIMEOUT 600)
  endforeach()
endif()
