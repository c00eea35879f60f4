# Everything but the compiled commands: scripts, adapters, headers, manual pages and completion.

set(kit "${DFT_DATADIR}/dftracer-kit")
install(PROGRAMS scripts/dft-config scripts/dft-cc DESTINATION "${DFT_BINDIR}")
install(PROGRAMS scripts/dft-config DESTINATION "${kit}/scripts")
install(DIRECTORY autotools include make meson pkgconfig DESTINATION "${kit}")
install(DIRECTORY cmake/Build cmake/Modules cmake/Shim DESTINATION "${kit}/cmake")
install(FILES LICENSE DESTINATION "${kit}")
install(FILES autotools/m4/dftracer.m4 DESTINATION "${DFT_DATADIR}/aclocal")
install(FILES share/dftracer-kit-config.cmake DESTINATION "${DFT_DATADIR}/cmake/dftracer-kit")

# The build folder has the same shape as a prefix, through links.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/share/dftracer-kit" "${PROJECT_BINARY_DIR}/man")
foreach(script dft-config dft-cc)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/scripts/${script}" "${PROJECT_BINARY_DIR}/bin/${script}" SYMBOLIC)
endforeach()
foreach(part LICENSE autotools cmake include make meson scripts)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${part}" "${PROJECT_BINARY_DIR}/share/dftracer-kit/${part}" SYMBOLIC)
endforeach()

foreach(command dft-config dft-cc dft-probe dft-annotate dft-report)
  install(FILES share/completion.bash DESTINATION "${DFT_DATADIR}/bash-completion/completions" RENAME ${command})
  if(NOT CMAKE_CROSSCOMPILING)
    set(page "${PROJECT_BINARY_DIR}/man/${command}.1")
    add_custom_command(OUTPUT "${page}"
                       COMMAND sh "${PROJECT_SOURCE_DIR}/scripts/man-page" "${PROJECT_BINARY_DIR}/bin/${command}" "${page}"
                       DEPENDS "${PROJECT_BINARY_DIR}/bin/${command}" scripts/man-page $<TARGET_NAME_IF_EXISTS:${command}>
                       VERBATIM)
    list(APPEND pages "${page}")
  endif()
endforeach()
add_custom_target(manual ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION "${DFT_DATADIR}/man/man1")
