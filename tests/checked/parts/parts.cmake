# Checked mode under other suites, and with real tools.

set(parts "${CMAKE_CURRENT_LIST_DIR}")

# These need a library without sanitizers, and its debug information.
if(TARN_SANITIZE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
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
