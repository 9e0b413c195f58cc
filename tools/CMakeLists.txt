add_subdirectory(tarn-top)
