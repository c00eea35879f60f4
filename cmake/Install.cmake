# Installs all but the compiled commands: scripts, adapters, headers, manual pages and completion.

set(kit "${DFT_DATADIR}/dftracer-kit")
install(PROGRAMS scripts/dft-config scripts/dft-cc DESTINATION "${DFT_BINDIR}")
install(PROGRAMS scripts/dft-config DESTINATION "${kit}/scripts")
install(DIRECTORY autotools include make meson pkgconfig DESTINATION "${kit}")
install(DIRECTORY cmake/Build cmake/Modules cmake/Shim DESTINATION "${kit}/cmake")
install(FILES LICENSE DESTINATION "${kit}")
install(FILES autotools/m4/dftracer.m4 DESTINATION "${DFT_DATADIR}/aclocal")
install(FILES share/dftracer-kit-config.cmake DESTINATION "${DFT_DATADIR}/cmake/dftracer-kit")

# The build folder has the same shape as a prefix, through links.
set(built_commands "${PROJECT_BINARY_DIR}/bin")
set(built_kit "${PROJECT_BINARY_DIR}/share/dftracer-kit")
file(MAKE_DIRECTORY "${built_commands}" "${built_kit}" "${PROJECT_BINARY_DIR}/man")
foreach(script dft-config dft-cc)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/scripts/${script}" "${built_commands}/${script}" SYMBOLIC)
endforeach()
foreach(part LICENSE autotools cmake include make meson scripts)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${part}" "${built_kit}/${part}" SYMBOLIC)
endforeach()

set(commands dft-config dft-cc dft-probe dft-annotate dft-report)
foreach(command IN LISTS commands)
  install(FILES share/completion.bash DESTINATION "${DFT_DATADIR}/bash-completion/completions"
          RENAME ${command})
endforeach()

# A manual page is made from the command's --help, which a cross build cannot run.
set(pages "")
if(NOT CMAKE_CROSSCOMPILING)
  foreach(command IN LISTS commands)
    set(page "${PROJECT_BINARY_DIR}/man/${command}.1")
    add_custom_command(OUTPUT "${page}"
      COMMAND sh "${PROJECT_SOURCE_DIR}/scripts/man-page" "${built_commands}/${command}" "${page}"
      DEPENDS "${built_commands}/${command}" scripts/man-page $<TARGET_NAME_IF_EXISTS:${command}>
      VERBATIM)
    list(APPEND pages "${page}")
  endforeach()
endif()
add_custom_target(manual ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION "${DFT_DATADIR}/man/man1")
