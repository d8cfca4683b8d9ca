# cmake -DCHART_JS=FILE -DOUT=FILE.cpp -P embed.cmake joins the page's sources into page_template(). Their
# scripts share one scope, so they are also written together to FILE.cpp.js, for ESLint.
set(script "")
foreach(part text columns studies palette findings caveats figures advice_figures charts figure_view tables main)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${part}.js source)
  string(APPEND script "${source}\n")
endforeach()
file(WRITE ${OUT}.js "${script}")
file(READ ${CMAKE_CURRENT_LIST_DIR}/style.css style)
file(READ ${CHART_JS} chart_js)
file(READ ${CMAKE_CURRENT_LIST_DIR}/../../../cmake/chart.js-licence.txt chart_js_licence)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
foreach(part style script chart_js_licence chart_js)
  string(REPLACE "{{${part}}}" "${${part}}" page "${page}")
endforeach()

# Bytes rather than a string literal, whose length compilers limit.
string(HEX "${page}" digits)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
file(WRITE ${OUT} "#include <string_view>
namespace spillway {
std::string_view page_template() {
  static const unsigned char kBytes[] = {${bytes}};
  return {reinterpret_cast<const char*>(kBytes), sizeof kBytes};
}
}
")
