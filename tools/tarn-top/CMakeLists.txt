# `make run` builds only pack, and so does not install these.
find_package(PkgConfig REQUIRED)
pkg_check_modules(top QUIET IMPORTED_TARGET ncursesw libcjson)
if(NOT top_FOUND)
    message(STATUS "Leaving out tarn-top, which needs ncursesw and cJSON")
    return()
endif()

add_executable(tarn-top main.c model.c pools.c screen.c tasks.c trend.c watch.c)
target_link_libraries(tarn-top PRIVATE tarn::tarn PkgConfig::top)
tarn_program(tarn-top)
