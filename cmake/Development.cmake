# Options and flags for working on tarn itself. A parent project never reads this file.

option(TARN_TOOLS "Build tarn-top, if ncursesw and cJSON are there" ON)
option(TARN_TESTS "Build the tests" ON)
option(TARN_EXAMPLES "Build the examples, which need zstd, and SDL2 for the game" ON)
option(TARN_BENCH "Build the benchmarks, which need the libraries that they compare" OFF)
option(TARN_MODEL "Build the model checker, which needs clang, Relacy and libdw" OFF)
option(TARN_WERROR "Treat warnings as errors" OFF)
set(TARN_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(TARN_WARNINGS
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wvla -Wformat=2 -Wcast-qual
    -Wimplicit-fallthrough
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes$<SEMICOLON>-Wmissing-prototypes>"
    $<$<BOOL:${TARN_WERROR}>:-Werror>)

if(MSVC)
    set(TARN_WARNINGS /W3 /D_CRT_SECURE_NO_WARNINGS)
endif()

# Programs land here, and DLLs beside them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${tarn_BINARY_DIR}/bin")

if(TARN_SANITIZE)
    add_compile_options(-fsanitize=${TARN_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TARN_SANITIZE})
endif()

# tarn_program(<target>) gives a test, example or benchmark the project's warnings. It also suits
# their helper libraries and plugins. It links nothing.
function(tarn_program target)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_compile_options(${target} PRIVATE ${TARN_WARNINGS})
    tarn_use_tls_descriptors(${target})
endfunction()
