# Opens reports in headless Chromium. Debian's Selenium belongs to the system's Python.
if(TARGET vmcost_command)
  find_program(VMCOST_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
  add_test(NAME Page.WorksInABrowser
           COMMAND "${PROJECT_SOURCE_DIR}/test/kit/needs" "chromium|chromium-browser|google-chrome" chromedriver
                   python:selenium -- "${VMCOST_SYSTEM_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/page_test.py" --verbose)
  set_tests_properties(Page.WorksInABrowser PROPERTIES LABELS page TIMEOUT 600 SKIP_RETURN_CODE 77
                       ENVIRONMENT "VMCOST=$<TARGET_FILE:vmcost_command>;VMCOST_SANITIZE=${VMCOST_SANITIZE}")
endif()
