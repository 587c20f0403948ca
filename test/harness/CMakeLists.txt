if(TARGET vmcost_harness)
  vmcost_test(harness LIBRARIES vmcost_harness)
endif()
