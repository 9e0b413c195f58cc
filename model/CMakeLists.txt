# The checker, and two modules for it to load: the library as it ships, and a copy with seeded bugs.
# The modules need clang, for -femulated-tls; under gcc their sources only compile, for the lint.

enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)

set(seeded "${CMAKE_CURRENT_BINARY_DIR}/seeded")
file(GLOB_RECURSE shipped CONFIGURE_DEPENDS RELATIVE "${tarn_SOURCE_DIR}"
     "${tarn_SOURCE_DIR}/src/*.[ch]" "${tarn_SOURCE_DIR}/include/*.h")
file(GLOB seeds CONFIGURE_DEPENDS seeds/*.cmake)
list(TRANSFORM shipped PREPEND "${tarn_SOURCE_DIR}/" OUTPUT_VARIABLE originals)
list(TRANSFORM shipped PREPEND "${seeded}/" OUTPUT_VARIABLE copies)
add_custom_command(OUTPUT "${seeded}/list" BYPRODUCTS ${copies} "${seeded}/switch.h"
    COMMAND ${CMAKE_COMMAND} "-DFROM=${tarn_SOURCE_DIR}" "-DTO=${seeded}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/sow.cmake"
    DEPENDS ${originals} sow.cmake ${seeds}
    COMMENT "Seeding a copy of the library" VERBATIM)

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.c)

add_library(model_flags INTERFACE)
# Capacities so small that a few operations reach every slow path.
target_compile_definitions(model_flags INTERFACE _GNU_SOURCE TARN_CACHE_SLOTS_=4 TARN_NEAR_SEATS_=2
                           TARN_FIRST_RING=2 TARN_SLOT_CHUNK_=64 TARN_ROLL_STRIDE=2
                           TARN_FEW_INPUTS=2)
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
    # ThreadSanitizer's calls without its runtime: the checker defines them.
    target_compile_options(model_flags INTERFACE -O1 -gdwarf-4 -gdwarf-aranges -fsanitize=thread
        -fno-sanitize-thread-func-entry-exit -femulated-tls -finstrument-functions
        -falign-functions=16 -fno-optimize-sibling-calls -U_FORTIFY_SOURCE)
endif()
# Lazy binding lets os_model.c leave out what no scenario calls.
target_link_options(model_flags INTERFACE LINKER:-z,lazy LINKER:-Bsymbolic
    "LINKER:--defsym=model_statics=ADDR(.data)"
    "LINKER:--defsym=model_statics_end=ADDR(.bss)+SIZEOF(.bss)")
foreach(function memcpy memmove memset __errno_location __emutls_get_address)
    target_link_options(model_flags INTERFACE LINKER:--wrap=${function})
endforeach()

function(add_subject name root)
    set(sources ${shipped})
    list(FILTER sources INCLUDE REGEX "\\.c$")
    list(FILTER sources EXCLUDE REGEX "/os_[^/]*$")
    list(TRANSFORM sources PREPEND "${root}/")
    add_library(${name}_library OBJECT ${sources})
    target_include_directories(${name}_library PUBLIC "${root}/include" "${root}/src")
    target_link_libraries(${name}_library PUBLIC model_flags)
    set_target_properties(${name}_library PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                     EXPORT_COMPILE_COMMANDS OFF)
    add_library(${name} MODULE ${scenarios} os_model.c)
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE ${name}_library)
endfunction()

add_subject(model_shipped "${tarn_SOURCE_DIR}")
target_compile_options(model_shipped PRIVATE ${TARN_WARNINGS})

add_subject(model_seeded "${seeded}")
target_sources(model_seeded_library PRIVATE "${seeded}/list")
target_compile_options(model_seeded_library PUBLIC -w -include "${seeded}/switch.h")
set_target_properties(model_seeded PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(model checker/hooks.cpp checker/machine.cpp checker/main.cpp checker/report.cpp
                     checker/search.cpp checker/subject.cpp)
tarn_program(model)
target_include_directories(model PRIVATE . "${tarn_SOURCE_DIR}/include")
target_link_libraries(model PRIVATE PkgConfig::LIBDW ${CMAKE_DL_LIBS})
# Relacy switches threads by longjmp between stacks, which a fortified one refuses.
target_compile_options(model PRIVATE -U_FORTIFY_SOURCE)
target_compile_definitions(model PRIVATE
    MODEL_SHIPPED="$<TARGET_FILE:model_shipped>"
    MODEL_SEEDED="$<TARGET_FILE:model_seeded>"
    MODEL_SEED_LIST="${seeded}/list")
# The library hashes addresses, so they must be the same in every run.
target_link_options(model PRIVATE -no-pie)
set_target_properties(model PROPERTIES ENABLE_EXPORTS ON)
