# As in the other suites, each file is a program. Those named http_* need the example server.

add_library(uv_parts STATIC parts/client.c parts/host.c)
target_link_libraries(uv_parts PUBLIC test_support tarn::uv)
tarn_program(uv_parts)

foreach(topic files loop out_of_memory resolve sockets)
    tarn_test(uv_${topic} ${topic}.c uv_parts)
endforeach()

# The manual's example is compiled, but not run: it takes a fixed port.
set(manual "${PROJECT_SOURCE_DIR}/docs/libuv.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manual}")
file(READ "${manual}" text)
string(REGEX MATCH "```c\n([^`]*)```" text "${text}")
file(CONFIGURE OUTPUT manual.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_executable(test_uv_manual "${CMAKE_CURRENT_BINARY_DIR}/manual.c")
target_link_libraries(test_uv_manual PRIVATE tarn::uv)
tarn_program(test_uv_manual)

if(TARN_EXAMPLES)
    add_library(http_parts STATIC parts/reply.c parts/server_process.c)
    target_link_libraries(http_parts PUBLIC uv_parts http_service)
    target_compile_definitions(http_parts PUBLIC HTTP_SERVER="$<TARGET_FILE:http_server>")
    tarn_program(http_parts)

    foreach(topic clients memory program protocol)
        tarn_test(uv_http_${topic} http_${topic}.c http_parts)
        add_dependencies(test_uv_http_${topic} http_server)
    endforeach()
endif()
