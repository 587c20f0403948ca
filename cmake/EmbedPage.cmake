# Run with -P. Writes OUTPUT, a C++ file that holds the report's page: PAGE is its folder, and LIBRARY is Chart.js.

file(GLOB styles "${PAGE}/*.css")
file(GLOB scripts "${PAGE}/*.js")
# The other scripts only define things, in any order. This one uses them.
list(REMOVE_ITEM scripts "${PAGE}/main.js")
list(APPEND scripts "${PAGE}/main.js")

function(embed name)
  set(text "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" contents)
    string(APPEND text "${contents}")
  endforeach()
  file(APPEND "${OUTPUT}" "const std::string_view ${name} = R\"embedded(${text})embedded\"sv;\n")
endfunction()

file(WRITE "${OUTPUT}" "#include \"tool/report/assets.hpp\"\n"
                       "namespace vmcost::tool::assets {\nusing namespace std::string_view_literals;\n")
embed(page "${PAGE}/page.html")
embed(style ${styles})
embed(script ${scripts})
embed(library "${LIBRARY}")
file(APPEND "${OUTPUT}" "}\n")
