# 64-bit Arm Linux, under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER NOTFOUND)
# This processor lacks pointer authentication, which is slow to emulate.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu)
set(TARN_EMULATED ON)
set(TARN_TESTS_LEFT_OUT
    pool_sandbox                      # qemu refuses seccomp filters,
    pool_process                      # cannot exec an Arm program,
    pool_fork task_fork sync_process) # and aborts if a forked child starts a thread.
