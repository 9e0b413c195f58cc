find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_library(HTTP_PARSER http_parser REQUIRED)

# All but main, for the tests and the benchmark too.
add_library(http_service STATIC compress.c connection.c request.c response.c routes.c server.c)
target_include_directories(http_service INTERFACE .)
target_link_libraries(http_service PUBLIC tarn::uv ${HTTP_PARSER} PkgConfig::zstd)
tarn_program(http_service)

add_executable(http_server main.c)
target_link_libraries(http_server PRIVATE http_service)
tarn_program(http_server)
