cmake_minimum_required(VERSION 3.21)
project(tarn VERSION 0.1.0 LANGUAGES C)

option(TARN_SHARED "Build tarn::tarn as a shared library" ${BUILD_SHARED_LIBS})
option(TARN_UV "Build tarn::uv, which needs libuv" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Development.cmake)
endif()
include(cmake/Library.cmake)

if(TARN_SHARED)
    tarn_add_library(tarn SHARED)
else()
    tarn_add_library(tarn STATIC)
endif()
add_library(tarn::tarn ALIAS tarn)

if(TARN_UV)
    add_subdirectory(adapters/uv)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

# For the tests and benchmarks that need a shared build, whichever kind tarn::tarn is.
tarn_add_library(tarn_shared SHARED)
set_target_properties(tarn_shared PROPERTIES EXCLUDE_FROM_ALL ON)

enable_testing()
foreach(part tools examples tests bench)
    string(TOUPPER "TARN_${part}" wanted)
    if(${wanted} AND EXISTS "${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt")
        add_subdirectory(${part})
    endif()
endforeach()
