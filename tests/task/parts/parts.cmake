# What some of the task tests need beyond their own file.

set(parts "${CMAKE_CURRENT_LIST_DIR}")

# The macros promise to compile without a warning, so here a warning always fails the build.
foreach(test test_task_forms test_task_cplusplus)
    if(TARGET ${test})
        target_compile_options(${test} PRIVATE -Werror)
    endif()
endforeach()

# Without optimisation, which could turn a recursion into a loop.
tarn_add_library(tarn_unoptimised STATIC)
target_compile_options(tarn_unoptimised PUBLIC -O0 -g)
tarn_test(task_deep "${parts}/deep.c" tarn_unoptimised)

add_library(test_task_script MODULE "${parts}/plugin.c")
target_link_libraries(test_task_script PRIVATE tarn_shared)
tarn_program(test_task_script)
tarn_test(task_plugin "${parts}/plugin_host.c" tarn_shared)
add_dependencies(test_task_plugin test_task_script)
target_compile_definitions(test_task_plugin PRIVATE
    PLUGIN="$<TARGET_FILE:test_task_script>" SHARED_TARN="$<TARGET_FILE:tarn_shared>")

# Sanitizers change nothing for these.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT TARN_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_executable(test_task_stepped "${parts}/stepped.c")
    target_link_libraries(test_task_stepped PRIVATE tarn_unoptimised)
    tarn_program(test_task_stepped)
    add_shell_tests(task/parts/debugger $<TARGET_FILE:test_task_stepped>)
    add_shell_tests(task/parts/mistakes "${PROJECT_SOURCE_DIR}")
endif()
