# Tests that run the built programs. Those in command/ need the command, those in benchmarks/ need the benchmark
# programs, and those in suite/ need both.
if(NOT VMCOST_BUILD_TOOL AND NOT VMCOST_BUILD_BENCHMARKS)
  return()
endif()

set(folders kit)
if(VMCOST_BUILD_TOOL)
  list(APPEND folders command)
endif()
if(VMCOST_BUILD_BENCHMARKS)
  list(APPEND folders benchmarks)
endif()
if(VMCOST_BUILD_TOOL AND VMCOST_BUILD_BENCHMARKS)
  list(APPEND folders suite)
endif()

vmcost_test(end_to_end FOLDERS ${folders} LIBRARIES vmcost_support nlohmann_json::nlohmann_json)
add_dependencies(test-end_to_end vmcost_programs)
target_compile_definitions(test-end_to_end PRIVATE
  VMCOST_SOURCE_DIR="${PROJECT_SOURCE_DIR}" VMCOST_BUILD_DIR="${PROJECT_BINARY_DIR}")

if(VMCOST_BUILD_BENCHMARKS AND NOT VMCOST_SANITIZE)
  add_library(faulty-malloc MODULE benchmarks/faulty/faulty_malloc.cpp)
  target_compile_features(faulty-malloc PRIVATE cxx_std_20)
  add_dependencies(test-end_to_end faulty-malloc)
endif()
