# Checked mode under other suites, and with real tools.

set(parts "${CMAKE_CURRENT_LIST_DIR}")

# The programs that count on neither exact reuse nor inline results run again in checked mode.
foreach(name
        pool_buffers pool_callbacks pool_ceiling pool_handles pool_misuse pool_model
        pool_shutdown pool_trim pool_waiting
        task_cancel task_closing task_fork task_handoff task_races task_shared task_thread_exit
        task_timers task_trimming task_unobserved task_waits
        sync_calls sync_groups sync_jobs sync_races sync_signals
        inspect_races inspect_snapshots
        uv_files uv_http_clients uv_http_program uv_http_protocol uv_loop uv_sockets)
    if(TARGET test_${name} AND NOT name IN_LIST TARN_TESTS_LEFT_OUT)
        add_test(NAME ${name}.checked COMMAND test_${name})
        set_tests_properties(${name}.checked PROPERTIES ENVIRONMENT TARN_CHECK=1)
    endif()
endforeach()

# These need a library without sanitizers, and its debug information.
if(TARN_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

function(tarn_subject name source library)
    add_executable(${name} "${parts}/${source}")
    target_link_libraries(${name} PRIVATE ${library})
    target_compile_options(${name} PRIVATE -g ${ARGN})
    target_link_options(${name} PRIVATE ${ARGN})
    tarn_program(${name})
endfunction()

tarn_subject(test_suspect suspect.c tarn_static)
tarn_subject(test_suspect_asan suspect.c tarn_static -fsanitize=address)
tarn_subject(test_suspect_asan_shared suspect.c tarn_shared -fsanitize=address)
add_shell_tests(checked/parts/checkers $<TARGET_FILE:test_suspect> $<TARGET_FILE:test_suspect_asan>
                $<TARGET_FILE:test_suspect_asan_shared>)

tarn_subject(test_stuck stuck.c tarn_unoptimised)
add_shell_tests(checked/parts/printers $<TARGET_FILE:test_stuck>
                "${PROJECT_SOURCE_DIR}/tools/gdb/tarn.py")
