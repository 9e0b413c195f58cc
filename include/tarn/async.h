/// @file
/// Async functions: C functions that can wait.
///
///     static TARN_ASYNC(load_level, (const char *, path), (int, ticks))
///     {
///         TARN_BEGIN(char *text; int i;);
///         TARN_TRY(tarn_run(read_file, (void *)path));
///         self->text = TARN_RESULT.value.ptr;
///         for (self->i = 0; self->i < ticks; self->i++)
///             TARN_TRY(tarn_next_frame());
///         TARN_RETURN(tarn_ok_int(self->i));
///         TARN_FINALLY;
///         free(self->text);
///         TARN_END;
///     }
///
/// **Frames.** A function's state is its frame, from a pool of its own under its name. A call that
/// never suspends returns an inline result. If there is no memory for a frame, the body does not
/// run, and the task fails with TARN_NO_MEMORY.
///
/// **Threads.** A function runs only on the thread that called it. A parked one always runs to its
/// end, unless that thread exits without tarn_loop_close(): then TARN_FINALLY does not run, and the
/// task fails with TARN_CLOSED once what it awaits has finished. A function from inside which the
/// thread exits may never finish.
///
/// **Cancelling** a function cancels what it awaits, and it resumes once that has ended. A success
/// is delivered even if a cancel came since; the cancel then goes to each later await that would
/// suspend. Starting 10,000 waits in a row that the cancel ends at once is reported as misuse.
///
/// **Mistakes.** These do not compile: a plain `return`; assigning a parameter; and, under gcc or
/// as C++, an initialised plain local whose scope reaches over an await. An await that suspends
/// inside your own `switch`, and a `break` outside any loop, are reported as misuse. Not always
/// caught: a plain local used after an await (clang rejects it where it is surely uninitialised,
/// gcc may warn), and the address of a parameter or plain local lent over one. Keep both in `self`.
/// In C++, parameters and the members of `self` must be trivially copyable, or it does not compile:
/// no constructor or destructor runs for them.
#ifndef TARN_ASYNC_H
#define TARN_ASYNC_H

#include <tarn/detail/frame.h>

/// `TARN_ASYNC(name, (type, parameter)...)`, followed by a body, defines
/// `tarn_task name(type parameter...)`, with 0 to 8 parameters. It may follow `static`, and other
/// files declare it like any function. Parameters are const, and keep their values across awaits.
/// A type is written before its name, so a pointer to a function needs a typedef.
#define TARN_ASYNC(...) TARN_ASYNC_(__VA_ARGS__)

/// Comes first in the body. Its arguments declare the locals that live across awaits, which start
/// zeroed and are reached as `self->name`. Their addresses hold until the function ends.
#define TARN_BEGIN(...) TARN_BEGIN_(__VA_ARGS__)

/// Consumes a task, waits for it, and leaves its result in TARN_RESULT. It never jumps. Several
/// awaits may share a line.
#define TARN_AWAIT(...) TARN_AWAIT_(TARN_POINT_, false, __VA_ARGS__)

/// TARN_AWAIT, but a failure becomes the outcome, and jumps to TARN_FINALLY.
#define TARN_TRY(...) TARN_AWAIT_(TARN_POINT_, TARN_RESULT.error != 0, __VA_ARGS__)

/// TARN_TRY, but only for TARN_CANCELLED. Look at TARN_RESULT for other failures.
#define TARN_CATCH(...) TARN_AWAIT_(TARN_POINT_, TARN_RESULT.error == TARN_CANCELLED, __VA_ARGS__)

/// The result of the latest await. What it owns is now the function's.
#define TARN_RESULT tarn_result_

/// Makes a tarn_result the outcome, and jumps to TARN_FINALLY.
#define TARN_RETURN(...) TARN_RETURN_(__VA_ARGS__)

/// Whether a cancel has come.
#define TARN_IS_CANCELLED tarn_impl_frame_cancelled(&tarn_frame_->base)

/// Optional, at the top level of the body. What follows runs exactly once, on every path, and its
/// awaits are shielded from cancels. There, TARN_RETURN and a failing TARN_TRY replace the outcome
/// and jump to TARN_END; the old outcome is forgotten, so a failure is reported.
#define TARN_FINALLY TARN_FINALLY_

/// After TARN_FINALLY: the outcome, which may be read and assigned. Assigning reports and drops
/// nothing, so it is the way to handle a failure; an old value that it owned is the function's.
#define TARN_OUTCOME tarn_outcome_

/// Comes last in the body. Reaching TARN_FINALLY or this without a TARN_RETURN succeeds.
#define TARN_END TARN_END_

#endif
