# 64-bit Windows through MinGW, under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
# The compiler's own libraries are linked in, so that Wine has no DLL of theirs to find.
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT -static)
endforeach()
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
set(TARN_EMULATED ON)
set(TARN_TESTS_LEFT_OUT sync_thread_start) # It intercepts pthread_create.
