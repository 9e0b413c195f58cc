find_package(PkgConfig REQUIRED)

add_library(counted_heap STATIC common/heap.c)
target_include_directories(counted_heap PUBLIC common)
target_link_libraries(counted_heap PUBLIC tarn::tarn)
tarn_program(counted_heap)

add_subdirectory(pack)
if(TARN_UV)
    add_subdirectory(http_server)
endif()
add_subdirectory(game)
