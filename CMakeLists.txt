cmake_minimum_required(VERSION 3.21)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/tarn/version.h)
file(STRINGS include/tarn/version.h version REGEX "^#define TARN_VERSION_[A-Z]+ ")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(tarn VERSION ${version} LANGUAGES C
        DESCRIPTION "lock-free object pools and async tasks for C")

option(TARN_SHARED "Build tarn::tarn as a shared library" ${BUILD_SHARED_LIBS})
option(TARN_UV "Build tarn::uv, which needs libuv" ${PROJECT_IS_TOP_LEVEL})
option(TARN_INSTALL "Have cmake --install install tarn" ${PROJECT_IS_TOP_LEVEL})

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

if(TARN_INSTALL)
    # Last, so that it sees which tools were built.
    cmake_language(DEFER CALL include cmake/Install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

include(cmake/Package.cmake)

# For the tests and benchmarks that need a shared build, whichever kind tarn::tarn is.
tarn_add_library(tarn_shared SHARED)
set_target_properties(tarn_shared PROPERTIES EXCLUDE_FROM_ALL ON)

enable_testing()
foreach(part tools examples tests bench model)
    string(TOUPPER "TARN_${part}" wanted)
    if(${wanted} AND EXISTS "${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt")
        add_subdirectory(${part})
    endif()
endforeach()
