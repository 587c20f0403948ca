vmcost_module(vmcost-mimalloc-adapter mimalloc.cpp)
target_compile_options(vmcost-mimalloc-adapter PRIVATE -fno-plt -fno-sanitize=all)
add_dependencies(vmcost_support vmcost-mimalloc-adapter)
