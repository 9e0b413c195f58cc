# tarn-top, and the programs that it watches.

if(NOT TARGET tarn-top)
    return()
endif()

foreach(part subject only_pools impostor)
    add_executable(test_inspect_${part} "${CMAKE_CURRENT_LIST_DIR}/${part}.c")
    target_link_libraries(test_inspect_${part} PRIVATE test_support tarn_static)
    tarn_program(test_inspect_${part})
endforeach()

add_shell_tests(inspect/parts/top $<TARGET_FILE_DIR:tarn-top> "${PROJECT_SOURCE_DIR}/build/unpacked")
set_tests_properties(top.setuid_programs_refuse top.the_http_server_has_metrics
                     PROPERTIES SKIP_RETURN_CODE 77)
