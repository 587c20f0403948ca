# The page's files and Chart.js, compiled in, so that the command needs no file beside it.
find_file(VMCOST_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js NO_CMAKE_FIND_ROOT_PATH
          DOC "Chart.js 3's chart.min.js, which reports embed")
if(NOT VMCOST_CHART_JS)
  message(FATAL_ERROR "Reports need Chart.js 3. Install libjs-chart.js, or set VMCOST_CHART_JS to its chart.min.js.")
endif()

set(page "${CMAKE_CURRENT_SOURCE_DIR}/page")
set(embed "${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake")
file(GLOB files CONFIGURE_DEPENDS "${page}/*.html" "${page}/*.css" "${page}/*.js")
add_custom_command(OUTPUT assets.cpp
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=assets.cpp "-DPAGE=${page}" "-DLIBRARY=${VMCOST_CHART_JS}" -P "${embed}"
  DEPENDS ${files} "${VMCOST_CHART_JS}" "${embed}"
  COMMENT "Embedding the report's page" VERBATIM)

add_library(vmcost_page STATIC "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp")
target_compile_features(vmcost_page PRIVATE cxx_std_20)
target_include_directories(vmcost_page PRIVATE "${PROJECT_SOURCE_DIR}/src")
