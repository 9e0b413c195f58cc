pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

add_executable(pack pack.c codec.c driver.c files.c interrupt.c)
target_compile_definitions(pack PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(pack PRIVATE counted_heap tarn::tarn PkgConfig::zstd)
tarn_program(pack)
