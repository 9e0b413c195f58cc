# What some of the pool tests need beyond their own file.

set(parts "${CMAKE_CURRENT_LIST_DIR}")

# The macros promise to compile without a warning, so here a warning always fails the build.
foreach(test test_pool_declared test_pool_cplusplus)
    if(TARGET ${test})
        target_sources(${test} PRIVATE "${parts}/shared_pools.c")
        target_compile_options(${test} PRIVATE -Werror)
    endif()
endforeach()

foreach(kind shared static)
    add_library(test_plugin_${kind} MODULE "${parts}/plugin.c")
    target_link_libraries(test_plugin_${kind} PRIVATE tarn_${kind})
    tarn_program(test_plugin_${kind})
endforeach()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Or the host's tarn would take the place of the plugin's own.
    target_link_options(test_plugin_static PRIVATE "LINKER:--exclude-libs,ALL")
endif()

tarn_test(pool_plugin "${parts}/plugin_host.c" tarn::tarn)
# The same cases again, in a host that shares its tarn with the first plugin.
tarn_test(pool_plugin_shared_host "${parts}/plugin_host.c" tarn_shared)
foreach(host test_pool_plugin test_pool_plugin_shared_host)
    add_dependencies(${host} test_plugin_shared test_plugin_static)
    target_compile_definitions(${host} PRIVATE
        PLUGIN_WITH_SHARED_TARN="$<TARGET_FILE:test_plugin_shared>"
        PLUGIN_WITH_STATIC_TARN="$<TARGET_FILE:test_plugin_static>"
        SHARED_TARN="$<TARGET_FILE:tarn_shared>")
endforeach()
