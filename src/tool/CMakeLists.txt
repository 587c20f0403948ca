find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED CONFIG)

vmcost_sources(sources results stats comparison ab runner views commands)
add_library(vmcost_tool STATIC ${sources})
target_link_libraries(vmcost_tool PUBLIC vmcost_support nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11 Boost::headers)
vmcost_warnings(vmcost_tool)

add_executable(vmcost_command main.cpp)
set_target_properties(vmcost_command PROPERTIES OUTPUT_NAME vmcost)
target_link_libraries(vmcost_command PRIVATE vmcost_tool)
vmcost_warnings(vmcost_command)
add_dependencies(vmcost_programs vmcost_command)
