# The programs that scripts/calibrate_ab.py compares: page-faults-<N> does N% more work than page-faults-0.
if(NOT VMCOST_BUILD_TOOL OR NOT VMCOST_BUILD_BENCHMARKS)
  return()
endif()

add_custom_target(calibration)
add_dependencies(calibration vmcost_command)

# What scripts/measure_preload.py times.
add_executable(workloads EXCLUDE_FROM_ALL workloads.cpp)
target_compile_options(workloads PRIVATE -O2 -fno-builtin)
target_link_libraries(workloads PRIVATE vmcost::vmcost)
add_dependencies(workloads vmcost_preload)
add_dependencies(calibration workloads)

foreach(percent 0 5 10)
  math(EXPR steps "20 + ${percent} / 5")
  add_executable(page-faults-${percent} EXCLUDE_FROM_ALL page_faults.cpp)
  target_compile_definitions(page-faults-${percent} PRIVATE STEPS=${steps})
  target_compile_options(page-faults-${percent} PRIVATE -O2)
  target_link_libraries(page-faults-${percent} PRIVATE benchmark::benchmark)
  add_dependencies(calibration page-faults-${percent})
endforeach()

add_executable(plain-job EXCLUDE_FROM_ALL plain_job.cpp)
target_compile_options(plain-job PRIVATE -O2)
add_dependencies(calibration plain-job vmcost_programs)

# What scripts/calibrate_gate.py replays recorded rounds with.
add_executable(replay-ab EXCLUDE_FROM_ALL replay_ab.cpp)
target_link_libraries(replay-ab PRIVATE vmcost_tool)
add_dependencies(calibration replay-ab)
