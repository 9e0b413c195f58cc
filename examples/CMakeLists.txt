add_subdirectory(pack)
if(TARN_UV)
    add_subdirectory(http_server)
endif()
