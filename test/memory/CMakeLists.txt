vmcost_test(memory)
# See kernel_spy.hpp. _Znwm is operator new.
target_link_options(test-memory PRIVATE LINKER:--wrap=madvise,--wrap=munmap,--wrap=_Znwm)
