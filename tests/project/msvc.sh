#!/bin/bash
# Usage: msvc.sh CASE SOURCE_DIR
# The public headers' MSVC branch, as far as clang can stand in for that compiler.
# shellcheck source=tests/project/harness.sh
source "$(dirname "$0")/harness.sh"
root=$2

# The little that the headers take from Microsoft's.
echo 'typedef struct file FILE;' >stdio.h
cat >string.h <<'END'
#include <stddef.h>
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
END
cat >intrin.h <<'END'
enum { _ARM64_BARRIER_ISH = 11 };
unsigned char _BitScanReverse64(unsigned long *, unsigned long long);
void _ReadWriteBarrier(void);
void __dmb(unsigned);
END
cat >program.c <<'END'
#include "tests/task/parts/forms.h"
TARN_POOL(numbers, int, .max_idle = 1);
TARN_POOL_DECLARE(letters, char);
TARN_POOL_DEFINE(letters, char);
END

# accepts FLAG...
accepts() {
    local msvc=(clang -fms-compatibility-version=19.39 -U__clang__ -D_MSVC_TRADITIONAL=0
        -ffreestanding -I . -I "$root" -I "$root/include" "$@" program.c)
    exits 0 "${msvc[@]}" -fsyntax-only -pedantic-errors -Wno-language-extension-token
    exits 0 "${msvc[@]}" -E
    has out __forceinline
    # clang would accept these. Its own <stdarg.h> and <stddef.h> use the ones let through.
    sed -i -E 's/__builtin_(va_list|offsetof)//g' out
    for extension in __attribute__ __builtin_ __atomic_ __asm __extension__ __thread 'pragma GCC'; do
        lacks out "$extension"
    done
}

test_headers_need_no_gnu_extension() {
    for processor in x86_64 aarch64; do
        for linking in -UTARN_DLL -DTARN_DLL; do
            accepts --target=$processor-pc-windows-msvc $linking -x c -std=c11
            accepts --target=$processor-pc-windows-msvc $linking -x c++ -std=c++20
        done
    done
}

"test_$1"
