vmcost_sources(sources os memory memory/allocators memory/strategies sync)
add_library(vmcost STATIC ${sources})
add_library(vmcost::vmcost ALIAS vmcost)
set_target_properties(vmcost PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(vmcost PUBLIC cxx_std_20)
target_include_directories(vmcost
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(vmcost PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
vmcost_warnings(vmcost)
vmcost_precompile(vmcost)

if(VMCOST_BUILD_BENCHMARKS OR VMCOST_BUILD_TOOL)
  # What the programs share and the library has no use for. It is not installed.
  vmcost_sources(sources support schema text)
  add_library(vmcost_support STATIC ${sources} supervisor/supervisor.cpp)
  set_target_properties(vmcost_support PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(vmcost_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(vmcost_support PUBLIC VMCOST_VERSION="${PROJECT_VERSION}")
  target_link_libraries(vmcost_support PUBLIC vmcost::vmcost fmt::fmt PRIVATE PkgConfig::libelf)
  file(RELATIVE_PATH modules "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/vmcost")
  set_source_files_properties(support/own_files.cpp PROPERTIES COMPILE_DEFINITIONS VMCOST_MODULE_FOLDER="${modules}")
  vmcost_warnings(vmcost_support)
  vmcost_unity(vmcost_support)
endif()

if(VMCOST_BUILD_TOOL)
  add_subdirectory(tool)
  add_subdirectory(supervisor)
endif()

if(VMCOST_BUILD_BENCHMARKS OR VMCOST_BUILD_TOOL)
  add_subdirectory(preload)
endif()
