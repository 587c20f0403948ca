# Finds liburcu's memb flavour, as the target Urcu::memb.
find_path(Urcu_INCLUDE_DIR urcu/urcu-memb.h)
find_library(Urcu_LIBRARY urcu-memb)
mark_as_advanced(Urcu_INCLUDE_DIR Urcu_LIBRARY)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Urcu REQUIRED_VARS Urcu_LIBRARY Urcu_INCLUDE_DIR)

if(Urcu_FOUND AND NOT TARGET Urcu::memb)
  add_library(Urcu::memb UNKNOWN IMPORTED)
  set_target_properties(Urcu::memb PROPERTIES
    IMPORTED_LOCATION "${Urcu_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${Urcu_INCLUDE_DIR}")
endif()
