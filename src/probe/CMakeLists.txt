add_library(vmcost_probe MODULE probe.cpp)
set_target_properties(vmcost_probe PROPERTIES OUTPUT_NAME vmcost-probe PREFIX "")
target_include_directories(vmcost_probe PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(vmcost_probe PRIVATE vmcost::vmcost)
# The program under test must find nothing in the probe to bind to.
target_link_options(vmcost_probe PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
vmcost_warnings(vmcost_probe)
install(TARGETS vmcost_probe DESTINATION "${CMAKE_INSTALL_LIBDIR}/vmcost" COMPONENT programs)

# The command finds the probe from its own folder, installed or not.
file(RELATIVE_PATH installed "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/vmcost/vmcost-probe.so")
set_source_files_properties(../tool/ab/probe.cpp TARGET_DIRECTORY vmcost_tool PROPERTIES
  COMPILE_DEFINITIONS "VMCOST_PROBE_INSTALLED=\"${installed}\";VMCOST_PROBE_BUILT=\"../lib/vmcost-probe.so\"")
add_dependencies(vmcost_command vmcost_probe)
