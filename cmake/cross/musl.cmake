# x86-64 Linux with musl, linked dynamically so that dlopen works.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER musl-gcc)
set(CMAKE_CXX_COMPILER NOTFOUND)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
# For the kernel's headers, which musl-gcc hides.
set(CMAKE_C_FLAGS_INIT "-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu")
set(TARN_TESTS_LEFT_OUT pool_fiber) # musl has no swapcontext.
