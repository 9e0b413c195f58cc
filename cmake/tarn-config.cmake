# find_package(tarn) gives tarn::tarn. The component uv adds tarn::uv, if that was built.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/tarn-targets.cmake")

if("uv" IN_LIST tarn_FIND_COMPONENTS AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/uv-targets.cmake")
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(tarn_libuv QUIET IMPORTED_TARGET libuv)
    endif()
    if(tarn_libuv_FOUND)
        include("${CMAKE_CURRENT_LIST_DIR}/uv-targets.cmake")
        set(tarn_uv_FOUND TRUE)
    endif()
endif()

foreach(tarn_component IN LISTS tarn_FIND_COMPONENTS)
    if(tarn_FIND_REQUIRED_${tarn_component} AND NOT tarn_${tarn_component}_FOUND)
        set(tarn_FOUND FALSE)
        string(CONCAT tarn_NOT_FOUND_MESSAGE "The component ${tarn_component} is missing. "
               "tarn has one, uv, which needs a build with TARN_UV, and libuv through pkg-config.")
    endif()
endforeach()
unset(tarn_component)
