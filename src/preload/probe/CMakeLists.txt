if(NOT VMCOST_BUILD_TOOL)
  return()
endif()

vmcost_module(vmcost-probe probe.cpp)
target_include_directories(vmcost-probe PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(vmcost-probe PRIVATE vmcost::vmcost)
# The program under test must find nothing in the probe to bind to.
target_link_options(vmcost-probe PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_dependencies(vmcost_command vmcost-probe)
