/// @file
/// Results: a success or a failure, with one value, in two registers.
#ifndef TARN_RESULT_H
#define TARN_RESULT_H

#include <tarn/detail/compiler.h>

TARN_EXTERN_C_BEGIN

/// The library's own errors, far from errno values and libuv's codes.
enum {
    TARN_CANCELLED = -0x7A0001, ///< A cancel ended the task.
    TARN_TIMED_OUT = -0x7A0002, ///< A deadline's cancel ended it.
    TARN_STALE = -0x7A0003,     ///< The task was consumed already.
    TARN_BUSY = -0x7A0004,      ///< The task has a waiter already.
    TARN_PENDING = -0x7A0005,   ///< It has not finished, or would have to wait.
    TARN_CLOSED = -0x7A0006,    ///< What it needs is closed or gone.
    TARN_INVALID = -0x7A0007,   ///< A bad argument, or a call that is not allowed here.
    TARN_NO_MEMORY = -0x7A0008  ///< An allocation failed, or a stated limit was reached.
};

/// What a result carries.
typedef union tarn_value {
    int64_t i; ///< An integer.
    double d;  ///< A number.
    void *ptr; ///< A pointer.
} tarn_value;

/// An outcome, of 16 bytes. All zeros is a success.
typedef struct tarn_result {
    int error;        ///< 0 for success; else the user's own code, or one of the library's.
    uint32_t tag_;    ///< Private.
    tarn_value value; ///< Its meaning is up to the task.
} tarn_result;

/// Names one of the library's errors, or a positive errno. Never NULL. Any thread.
TARN_API const char *tarn_strerror(int error);

/// A failure with a value. Error 0 becomes TARN_INVALID.
TARN_INLINE tarn_result tarn_fail_with(int error, tarn_value value)
{
    tarn_result result = {error ? error : (int)TARN_INVALID, 0, value};
    return result;
}

/// A success with an integer.
TARN_INLINE tarn_result tarn_ok_int(int64_t i)
{
    tarn_result result = {0, 0, {i}};
    return result;
}

/// A success.
TARN_INLINE tarn_result tarn_ok(void)
{
    return tarn_ok_int(0);
}

/// A failure. Error 0 becomes TARN_INVALID.
TARN_INLINE tarn_result tarn_fail(int error)
{
    return tarn_fail_with(error, tarn_ok().value);
}

/// A success with a number.
TARN_INLINE tarn_result tarn_ok_double(double d)
{
    tarn_result result = tarn_ok();
    result.value.d = d;
    return result;
}

/// A success with a pointer that the result does not own.
TARN_INLINE tarn_result tarn_ok_ptr(void *p)
{
    tarn_result result = tarn_ok();
    result.value.ptr = p;
    return result;
}

/// A success that owns `p`: if nobody ever receives it, the library calls `drop(p)`, on any
/// thread. Whoever receives it owns `p`, and may pass the result on as it is.
///
/// A process can use 16,383 different drop functions. Past that, `p` is dropped at once and the
/// result is TARN_NO_MEMORY.
TARN_API tarn_result tarn_ok_owned(void *p, void (*drop)(void *p));

/// For a receiver that does not want a result: drops what it owns, or gives a channel's item or a
/// semaphore's permit back. Harmless twice, and on a result that owns nothing.
TARN_API void tarn_result_drop(tarn_result *result);

TARN_EXTERN_C_END

#endif
