# 32-bit x86 Linux, run by the host's own kernel and processor.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER i686-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER NOTFOUND)
set(lib /usr/i686-linux-gnu/lib)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--dynamic-linker=${lib}/ld-linux.so.2")
set(CMAKE_CROSSCOMPILING_EMULATOR env LD_LIBRARY_PATH=${lib})
