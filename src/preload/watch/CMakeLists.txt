if(NOT VMCOST_BUILD_TOOL)
  return()
endif()

vmcost_sources(sources .)
vmcost_module(vmcost-watch ${sources} ../changes.cpp ../../os/guest_thread.cpp ../../os/small_file.cpp)
vmcost_preloadable(vmcost-watch)
target_include_directories(vmcost-watch PRIVATE "${PROJECT_SOURCE_DIR}/include")
# Optimised in every build, since it stands in front of each `free`.
target_compile_options(vmcost-watch PRIVATE -O2 -fno-exceptions -fno-rtti -fasynchronous-unwind-tables -fno-builtin-free)
# stack.cpp says why.
target_link_options(vmcost-watch PRIVATE LINKER:--wrap=_Unwind_Find_FDE)
add_dependencies(vmcost_command vmcost-watch)
