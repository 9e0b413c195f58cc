# How the library is built. Every flag here is private, so none reaches a parent project.

include(CheckCCompilerFlag)
find_package(Threads REQUIRED)

# TLS descriptors spare a shared object the call to __tls_get_addr, and still allow dlopen.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    check_c_compiler_flag(-mtls-dialect=gnu2 TARN_HAVE_TLS_DESCRIPTORS)
endif()

function(tarn_use_tls_descriptors target)
    if(TARN_HAVE_TLS_DESCRIPTORS)
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:-mtls-dialect=gnu2>)
    endif()
endfunction()

# What the library and its adapters are compiled with.
function(tarn_library_flags name)
    target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
    target_compile_options(${name} PRIVATE ${TARN_WARNINGS})
    set_target_properties(${name} PROPERTIES
        VERSION ${tarn_VERSION}
        SOVERSION ${tarn_VERSION_MAJOR}.${tarn_VERSION_MINOR}
        C_STANDARD 11
        C_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden
        POSITION_INDEPENDENT_CODE ON)
    tarn_use_tls_descriptors(${name})
    # gcc would move the halves of a handle through a vector register, which stalls.
    target_compile_options(${name} PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
endfunction()

# tarn_add_library(<name> STATIC|SHARED) adds a build of the library.
function(tarn_add_library name kind)
    file(GLOB sources CONFIGURE_DEPENDS "${tarn_SOURCE_DIR}/src/*/*.c")
    add_library(${name} ${kind} ${sources})
    target_include_directories(${name}
        PUBLIC "$<BUILD_INTERFACE:${tarn_SOURCE_DIR}/include>"
        PRIVATE "${tarn_SOURCE_DIR}/src")
    target_compile_features(${name} PUBLIC c_std_11)
    target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
    tarn_library_flags(${name})
    if(WIN32)
        target_link_libraries(${name} PRIVATE synchronization)
    endif()
    if(MSVC)
        target_compile_options(${name} PRIVATE /experimental:c11atomics)
    endif()
    if(kind STREQUAL "SHARED" AND WIN32)
        target_compile_definitions(${name} PRIVATE TARN_BUILDING_DLL INTERFACE TARN_DLL)
    elseif(kind STREQUAL "SHARED" AND NOT APPLE)
        # Threads run the library's destructor when they exit, which may be after a dlclose.
        target_link_options(${name} PRIVATE "LINKER:-z,nodelete")
    endif()
endfunction()
