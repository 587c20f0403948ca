vmcost_test(os)
