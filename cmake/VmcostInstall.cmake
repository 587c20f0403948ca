# What `cmake --install` installs: the library with its CMake and pkg-config descriptions, the programs and the manual.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/vmcost")
install(TARGETS vmcost EXPORT vmcost-targets COMPONENT library)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/vmcost" TYPE INCLUDE COMPONENT library)
install(EXPORT vmcost-targets NAMESPACE vmcost:: DESTINATION "${package_dir}" COMPONENT library)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/vmcost-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_LIST_DIR}/vmcost-config.cmake" "${PROJECT_BINARY_DIR}/vmcost-config-version.cmake"
        DESTINATION "${package_dir}" COMPONENT library)

# The pkg-config file finds everything from its own place, so that `--prefix` works and the tree may be moved.
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/vmcost.pc.in" "${PROJECT_BINARY_DIR}/vmcost.pc" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/vmcost.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT library)

# The programs share one folder: `vmcost` looks for the others beside itself.
get_target_property(programs vmcost_programs MANUALLY_ADDED_DEPENDENCIES)
if(programs)
  # A dependency from outside the system's folders, such as a newer Google Benchmark, must still be found.
  set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs} COMPONENT programs)
endif()

install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md"
        TYPE DOC COMPONENT manual OPTIONAL)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples" TYPE DOC COMPONENT manual OPTIONAL)
