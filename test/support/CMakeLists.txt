if(TARGET vmcost_support)
  vmcost_test(support LIBRARIES vmcost_support)
endif()
