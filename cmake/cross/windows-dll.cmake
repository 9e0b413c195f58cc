# The same, with tarn as a DLL.
include("${CMAKE_CURRENT_LIST_DIR}/windows.cmake")
set(TARN_SHARED ON CACHE BOOL "")
