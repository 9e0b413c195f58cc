find_package(PkgConfig REQUIRED)
pkg_check_modules(tarn_libuv REQUIRED IMPORTED_TARGET GLOBAL libuv)

# It is shared exactly when tarn::tarn is.
get_target_property(kind tarn TYPE)
string(REPLACE _LIBRARY "" kind ${kind})

add_library(tarn_uv ${kind} file.c loop.c request.c resolve.c socket.c transfer.c)
add_library(tarn::uv ALIAS tarn_uv)
target_include_directories(tarn_uv PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(tarn_uv PUBLIC tarn::tarn PkgConfig::tarn_libuv)
tarn_library_flags(tarn_uv)
