# cmake -DCHART_JS=FILE -DOUT=FILE.cpp -P embed.cmake joins the page's sources into page_template(), and those that
# describe its charts into plot_script(). The scripts of each share one scope, so they are also written together to
# FILE.cpp.js and FILE.cpp.plot.js, for ESLint.
function(join_scripts variable)
  foreach(part IN LISTS ARGN)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${part}.js source)
    string(APPEND joined "${source}\n")
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

set(describing text columns studies palette findings caveats figures advice_figures)
join_scripts(script browser ${describing} charts figure_view tables summary main)
join_scripts(plot_script ../plot/input ${describing} ../plot/axes ../plot/gnuplot ../plot/main)
file(WRITE ${OUT}.js "${script}")
file(WRITE ${OUT}.plot.js "${plot_script}")
file(READ ${CMAKE_CURRENT_LIST_DIR}/style.css style)
file(READ ${CHART_JS} chart_js)
file(READ ${CMAKE_CURRENT_LIST_DIR}/../../../cmake/chart.js-licence.txt chart_js_licence)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page_template)
foreach(part style script chart_js_licence chart_js)
  string(REPLACE "{{${part}}}" "${${part}}" page_template "${page_template}")
endforeach()

file(WRITE ${OUT} "#include <string_view>\nnamespace spillway {\n")
foreach(name page_template plot_script)
  # Bytes rather than a string literal, whose length compilers limit.
  string(HEX "${${name}}" digits)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  file(APPEND ${OUT} "std::string_view ${name}() {
  static const unsigned char kBytes[] = {${bytes}};
  return {reinterpret_cast<const char*>(kBytes), sizeof kBytes};
}
")
endforeach()
file(APPEND ${OUT} "}\n")
