dft_add_library(report dft_trace dft_annotate)
dft_add_command(report)

# The page is compiled in, so that the program needs no data files.
foreach(file index.html style.css common.js flame.js timeline.js io.js sections.js)
  string(MAKE_C_IDENTIFIER ${file} variable)
  file(READ page/${file} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
string(CONFIGURE "${index_html}" page @ONLY)
configure_file(page/page.h.in generated/report/page/page.h @ONLY)
target_include_directories(dft_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
