# tarn_install_man(<name> <section> <page>) makes a man page from docs/man/<name>.<section>.in.
# There, @table@ stands for the first table of docs/<page>: each row becomes a paragraph, tagged
# with its first cell and, if it has three, its second.
function(tarn_install_man name section page)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS docs/${page})
    file(READ docs/${page} text)
    if(NOT text MATCHES "\n\\|[-|]+\n((\\|[^\n]*\n)+)")
        message(FATAL_ERROR "docs/${page} has no table")
    endif()
    set(cell "([^|\n]+) \\|")
    string(REGEX REPLACE "\\[([^]]+)\\]\\([^)]+\\)" "\\1" table "${CMAKE_MATCH_1}")
    string(REGEX REPLACE "`([^`]+)`" "\\\\fB\\1\\\\fR" table "${table}")
    string(REGEX REPLACE "\\| ${cell} ${cell} ${cell}" ".TP\n\\1 (\\2)\n\\3" table "${table}")
    string(REGEX REPLACE "\\| ${cell} ${cell}" ".TP\n\\1\n\\2" table "${table}")
    string(STRIP "${table}" table)
    configure_file(docs/man/${name}.${section}.in ${name}.${section} @ONLY)
    install(FILES "${tarn_BINARY_DIR}/${name}.${section}"
            DESTINATION "${CMAKE_INSTALL_MANDIR}/man${section}")
endfunction()
