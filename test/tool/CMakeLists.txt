if(TARGET vmcost_tool)
  vmcost_test(tool LIBRARIES vmcost_tool)
  target_compile_definitions(test-tool PRIVATE VMCOST_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
endif()
