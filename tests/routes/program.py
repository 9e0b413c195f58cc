"""A pool and a task through ctypes. Usage: program.py LIBRARY. It prints the version."""

import ctypes as c
import sys


class Options(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("size", c.c_size_t),
        ("align", c.c_size_t),
        ("create", c.c_void_p),
        ("reset", c.c_void_p),
        ("destroy", c.c_void_p),
        ("ctx", c.c_void_p),
        ("max_idle", c.c_size_t),
        ("trim", c.c_int),
        ("reserved_", c.c_size_t * 4),
    ]


class Result(c.Structure):
    _fields_ = [("error", c.c_int), ("tag_", c.c_uint32), ("value", c.c_int64)]


class Task(c.Structure):
    _fields_ = [("head_", c.c_uint64), ("body_", c.c_uint64)]


class Promise(c.Structure):
    _fields_ = [("id_", c.c_uint64)]


CANCEL_AT_ONCE = 1
library = c.CDLL(sys.argv[1])


def bind(name, result, *parameters):
    return c.CFUNCTYPE(result, *parameters)(("tarn_" + name, library))


get = bind("pool_get", c.c_void_p, c.c_void_p)
put = bind("pool_put", None, c.c_void_p, c.c_void_p)

pool = bind("pool_create", c.c_void_p, c.POINTER(Options))(Options(name=b"notes", size=64))
note = get(pool)
c.memmove(note, b"kept\0", 5)
put(pool, note)
again = get(pool)
assert again == note and c.string_at(again) == b"kept"
put(pool, again)
assert bind("pool_destroy", c.c_size_t, c.c_void_p)(pool) == 0

promise = bind("promise_create", Promise, c.c_int)(CANCEL_AT_ONCE)
task = bind("timeout", Task, Task, c.c_int64)(bind("promise_task", Task, Promise)(promise), 10**10)
assert not bind("done", c.c_bool, Task)(task)
seven = bind("ok_int", Result, c.c_int64)(7)
assert bind("promise_complete", c.c_bool, Promise, Result)(promise, seven)
result = bind("wait", Result, Task)(task)
assert (result.error, result.value) == (0, 7)

assert bind("shutdown", c.c_size_t)() == 0
print(bind("version", c.c_char_p)().decode())
