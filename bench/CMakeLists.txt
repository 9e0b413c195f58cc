enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(DPDK REQUIRED libdpdk)
find_program(GO go REQUIRED)
find_program(CLANG clang REQUIRED)

set(subjects "${CMAKE_CURRENT_BINARY_DIR}/subjects")
include_directories(harness)
# The compiler must not fold a malloc into its free, and no call should pay for the PLT.
add_compile_options(-fno-builtin-malloc -fno-builtin-free -fno-plt)

add_executable(bench_driver driver/main.c driver/report.c driver/run.c driver/suites.c)
tarn_program(bench_driver)
set_target_properties(bench_driver PROPERTIES OUTPUT_NAME bench)
target_link_libraries(bench_driver PRIVATE PkgConfig::CJSON)
cmake_host_system_information(RESULT processor QUERY PROCESSOR_DESCRIPTION)
target_compile_definitions(bench_driver PRIVATE
    BENCH_SUBJECTS="${subjects}"
    BENCH_PROCESSOR="${processor}"
    BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")

# The shell splits ARGS when this runs, so that changing them needs no new configuration.
add_custom_target(bench
    COMMAND sh -fc "\"$0\" --json \"$1\" $ARGS"
            $<TARGET_FILE:bench_driver> "${PROJECT_BINARY_DIR}/bench.json"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

add_executable(bench_chart chart/chart.c)
tarn_program(bench_chart)
target_link_libraries(bench_chart PRIVATE PkgConfig::CJSON m)
add_dependencies(bench bench_chart)

add_library(bench_harness STATIC harness/harness.c harness/main.c pool/draws.c)
tarn_program(bench_harness)
set_target_properties(bench_harness PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(bench_harness PUBLIC Threads::Threads m)

# bench_subject(<suite>-<name> <source> [LINK <library>...] [DEFINE <macro>...])
function(bench_subject name source)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LINK;DEFINE")
    add_executable(${name} ${source})
    tarn_program(${name})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${subjects}")
    target_compile_definitions(${name} PRIVATE ${arg_DEFINE})
    target_link_libraries(${name} PRIVATE bench_harness ${arg_LINK})
    add_dependencies(bench ${name})
endfunction()

# bench_clang_subject(<suite> <source>) is <suite>-tarn-clang: the loops and the inline calls by
# clang, whichever compiler builds the rest.
function(bench_clang_subject suite source)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${suite}.clang.o")
    add_custom_command(OUTPUT "${object}"
        COMMAND "${CLANG}" -std=c11 -O2 -fPIE -fno-plt "-I${CMAKE_CURRENT_SOURCE_DIR}/harness"
                "-I${tarn_SOURCE_DIR}/include" -MD -MF "${object}.d"
                -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
        DEPFILE "${object}.d" VERBATIM)
    bench_subject(${suite}-tarn-clang "${object}" LINK tarn::tarn)
    set_target_properties(${suite}-tarn-clang PROPERTIES LINKER_LANGUAGE C)
endfunction()

# bench_plugin_subject(<suite> <source>) is <suite>-tarn-plugin, which loads them by dlopen.
function(bench_plugin_subject suite source)
    add_library(${suite}-plugin MODULE ${source})
    tarn_program(${suite}-plugin)
    target_link_libraries(${suite}-plugin PRIVATE bench_harness tarn_shared)
    bench_subject(${suite}-tarn-plugin harness/host.c LINK ${CMAKE_DL_LIBS}
                  DEFINE BENCH_PLUGIN="$<TARGET_FILE:${suite}-plugin>")
    add_dependencies(bench ${suite}-plugin)
endfunction()

# bench_go_subject(<suite>) builds go/<suite> as <suite>-go.
function(bench_go_subject suite)
    file(GLOB sources CONFIGURE_DEPENDS go/harness/*.go go/${suite}/*.go)
    add_custom_command(OUTPUT "${subjects}/${suite}-go"
        COMMAND "${CMAKE_COMMAND}" -E env "GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/go-cache"
                "${GO}" build -buildvcs=false -o "${subjects}/${suite}-go" ./${suite}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/go"
        DEPENDS ${sources} VERBATIM)
    add_custom_target(${suite}-go ALL DEPENDS "${subjects}/${suite}-go")
    add_dependencies(bench ${suite}-go)
endfunction()

bench_subject(pool-floor pool/floor.c)
bench_subject(pool-floor-ring pool/floor_ring.c)
bench_subject(pool-glibc pool/malloc.c)
bench_subject(pool-tcmalloc-static pool/malloc.c LINK -l:libtcmalloc_minimal.a stdc++ m)
bench_subject(pool-tcmalloc-shared pool/malloc.c LINK tcmalloc_minimal)
bench_subject(pool-mimalloc pool/malloc.c LINK mimalloc DEFINE BENCH_MIMALLOC)
bench_go_subject(pool)

# Only the parts that a mempool needs: all of libdpdk would load every driver at each start.
add_library(bench_dpdk INTERFACE)
target_include_directories(bench_dpdk SYSTEM INTERFACE ${DPDK_INCLUDE_DIRS})
target_compile_options(bench_dpdk INTERFACE ${DPDK_CFLAGS_OTHER})
target_link_libraries(bench_dpdk INTERFACE rte_eal rte_mempool -Wl,--no-as-needed rte_mempool_ring)
bench_subject(pool-dpdk pool/dpdk.c LINK bench_dpdk)
bench_subject(pool-dpdk-bulk pool/dpdk.c LINK bench_dpdk DEFINE SUBJECT_BULK)

bench_subject(pool-tarn pool/tarn_declared.c LINK tarn::tarn)
bench_subject(pool-tarn-reset pool/tarn_declared.c LINK tarn::tarn DEFINE WITH_RESET)
bench_subject(pool-tarn-trimmed pool/tarn_declared.c LINK tarn::tarn DEFINE WITH_TRIMMER)
bench_subject(pool-tarn-heavy pool/tarn_declared.c LINK tarn::tarn DEFINE HEAVY=true)
bench_subject(pool-tarn-cpp pool/tarn_cpp.cpp LINK tarn::tarn)
bench_subject(pool-tarn-handle pool/tarn_handle.c LINK tarn::tarn)
bench_subject(pool-tarn-runtime pool/tarn_runtime.c LINK tarn::tarn)
bench_subject(pool-tarn-bulk pool/tarn_bulk.c LINK tarn::tarn)
bench_subject(pool-tarn-exported pool/tarn_exported.c LINK tarn_shared)

bench_clang_subject(pool pool/tarn_declared.c)

bench_plugin_subject(pool pool/tarn_declared.c)

bench_subject(buffer-glibc buffer/buffer.c)
bench_subject(buffer-tcmalloc-static buffer/buffer.c LINK -l:libtcmalloc_minimal.a stdc++ m)
bench_subject(buffer-tarn buffer/buffer.c LINK tarn::tarn DEFINE BUFFER_POOLED)

set(reused tarn::tarn PkgConfig::PCRE2 PkgConfig::ZSTD)
bench_subject(reuse-create reuse/reuse.c LINK ${reused})
bench_subject(reuse-thread-local reuse/reuse.c LINK ${reused} DEFINE REUSE_THREAD_LOCAL)
bench_subject(reuse-tarn reuse/reuse.c LINK ${reused} DEFINE REUSE_POOLED)

bench_subject(http-callbacks "http/callbacks.c;http/load.c" LINK http_service)
bench_subject(http-tarn "http/tarn.c;http/load.c" LINK http_service)

bench_subject(scale-tarn scale/main.c LINK tarn::tarn)
target_sources(scale-tarn PRIVATE scale/calls.c scale/growth.c scale/threads.c scale/trim.c)

bench_subject(tracker-alone tracker/game.c LINK game_world)
bench_subject(tracker-watched tracker/game.c LINK game_world DEFINE WATCHED=true)

bench_subject(task-tarn task/tarn.c LINK tarn::tarn DEFINE USUAL_WAY=true)
bench_subject(task-tarn-shared task/tarn.c LINK tarn_shared)
bench_subject(task-tarn-cpp task/tarn_cpp.cpp LINK tarn::tarn)
bench_clang_subject(task task/tarn.c)
bench_plugin_subject(task task/tarn.c)
bench_subject(task-bare task/bare.cpp LINK mimalloc)
# Asio 1.22 does not see that clang has coroutines.
bench_subject(task-asio task/asio.cpp DEFINE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
bench_subject(task-libuv task/libuv.c LINK PkgConfig::LIBUV)
bench_go_subject(task)

bench_subject(channel-tarn channel/tarn.c LINK tarn::tarn)
bench_go_subject(channel)

bench_subject(sync-tarn sync/tarn.c LINK tarn::tarn)
bench_go_subject(sync)
