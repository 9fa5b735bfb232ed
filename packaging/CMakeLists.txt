include(GNUInstallDirs)

install(TARGETS rowtalk rowtalk-mcp)
install(FILES ${ROWTALK_OWN_SQLITE} DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/rowtalk)

foreach(program rowtalk rowtalk-mcp)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/${program}.1.in)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} ${template} ${script} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DTEMPLATE=${template}
            -DPAGE=${CMAKE_CURRENT_BINARY_DIR}/${program}.1 -DVERSION=${PROJECT_VERSION} -P ${script})
  list(APPEND pages ${page})
  install(FILES rowtalk.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
add_custom_target(man_pages ALL DEPENDS ${pages})
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Debian's zsh looks in vendor-completions under /usr, and in site-functions under /usr/local.
foreach(folder site-functions vendor-completions)
  install(FILES rowtalk.zsh RENAME _rowtalk DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()

set(docs ${CMAKE_INSTALL_DATADIR}/doc/rowtalk)
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${docs})
install(DIRECTORY ../docs DESTINATION ${docs})
install(FILES ../data/demo.sql ../data/example.toml DESTINATION ${docs}/data)
install(FILES ../LICENSE RENAME copyright DESTINATION ${docs})
# The licences of what is compiled into the programs.
foreach(package libcli11-dev libfmt-dev libsimdjson-dev libspdlog-dev libsqlitecpp-dev
                libtomlplusplus-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package} DESTINATION ${docs}/licences
          OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rowtalk)
set(CPACK_PACKAGE_CONTACT "The Rowtalk maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "A terminal agent and an MCP server for SQLite, PostgreSQL and DuckDB. Every
change is previewed exactly, can be held for approval, and can be undone.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates) # No hosted model can be reached without them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpg-query1504.0, libpq5, python3") # Loaded only if used.
include(CPack)
