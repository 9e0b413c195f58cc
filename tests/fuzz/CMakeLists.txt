# libFuzzer targets, each started from the inputs in seeds/<name>. Any build can compile them, for
# the lint; only one with the fuzzer's instrumentation links them.

if(NOT TARGET tarn-top)
    return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(fuzzed_top REQUIRED QUIET IMPORTED_TARGET ncursesw libcjson)
set(top "${tarn_SOURCE_DIR}/tools/tarn-top")
add_library(fuzz_top STATIC EXCLUDE_FROM_ALL
            ${top}/model.c ${top}/pools.c ${top}/screen.c ${top}/tasks.c ${top}/trend.c)
target_include_directories(fuzz_top PUBLIC ${top})
target_link_libraries(fuzz_top PUBLIC tarn::tarn PkgConfig::fuzzed_top)
tarn_program(fuzz_top)

add_custom_target(fuzzers)
foreach(name answer name settings)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE test_support fuzz_top)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    tarn_program(fuzz_${name})
    add_dependencies(fuzzers fuzz_${name})
endforeach()
