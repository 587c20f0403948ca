# The purge and the queue are the library's own, compiled again here because the rest of it needs the C++ runtime.
vmcost_sources(sources .)
add_library(vmcost_preload MODULE ${sources} ../changes.cpp ../../memory/purge.cpp ../../memory/release_queue.cpp
            ../../os/guest_thread.cpp ../../os/mmap_lock.cpp ../../os/pacing.cpp ../../os/small_file.cpp)
set_target_properties(vmcost_preload PROPERTIES OUTPUT_NAME vmcost-preload)
target_compile_features(vmcost_preload PRIVATE cxx_std_20)
target_include_directories(vmcost_preload PRIVATE "${PROJECT_SOURCE_DIR}/include")
vmcost_warnings(vmcost_preload)
vmcost_preloadable(vmcost_preload)
# allocator_in_use() knows it by this name, wherever the file is and whatever it is called.
target_link_options(vmcost_preload PRIVATE LINKER:-soname,libvmcost-preload.so)
# Its own calls must not go back to a library that stands in front of it.
target_link_options(vmcost_preload PRIVATE LINKER:-Bsymbolic-functions)
# Optimised in every build, since it stands in front of each `malloc`.
target_compile_options(vmcost_preload PRIVATE -O2 -fno-exceptions -fno-rtti -fasynchronous-unwind-tables
                       -ffunction-sections -fno-builtin-malloc -fno-builtin-free)
# Any of the programs may load it.
add_dependencies(vmcost_support vmcost_preload)
install(TARGETS vmcost_preload DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT programs)
