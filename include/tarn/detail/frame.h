// What the macros of <tarn/async.h> expand to. Private.
//
// The body becomes one function with a switch over its awaits. The first call passes it no frame,
// and TARN_BEGIN rents one, since only there is the size known. Later calls pass the frame, the
// awaited result and the saved parameters.
#ifndef TARN_DETAIL_FRAME_H
#define TARN_DETAIL_FRAME_H

#include <string.h>
#include <tarn/detail/list.h>
#include <tarn/detail/parameters.h>
#include <tarn/task.h>

TARN_EXTERN_C_BEGIN

struct tarn_impl_function {
    struct tarn_impl_kind kind;
    tarn_impl_continuation *resume;
    const char *file;
};

struct tarn_impl_frame_flags {
    uint16_t ignored_cancels;
    uint8_t state;
    bool shielded; // It has reached TARN_FINALLY.
};

struct tarn_impl_frame {
    struct tarn_impl_core core; // While it waits in TARN_FINALLY, `result` is the outcome so far.
    union {
        struct tarn_impl_frame_wait {
            uint64_t task;
            unsigned drain; // Once it is cancelled: the thread's `drains` at that await.
        } awaited;
        struct tarn_list link;
    } place;   // What it waits for: see TARN_FRAME_PARKED.
    int point; // Where to resume.
    union {
        struct tarn_impl_frame_flags flags;
        uint32_t all_flags;
    };
};

// In flags.state.
enum {
    TARN_FRAME_OPEN = 1,      // It has suspended, and so is a task.
    TARN_FRAME_CANCELLED = 2, // Its home has heard of a cancel.
    // It is on the list of the clock in core.mode, by place.link, and stays there while that clock
    // runs it. Otherwise place.awaited.task is the id of the task that it awaited last.
    TARN_FRAME_PARKED = 4,
    TARN_FRAME_ODD = 8,      // The count that it is parked for is odd.
    TARN_FRAME_TICKING = 16, // That clock is the ticks'.
    TARN_FRAME_RUNNING = 32, // That clock is running it.
};

// The body's return type, which no plain `return` can give.
struct tarn_impl_step {
    tarn_task tarn_use_TARN_RETURN_;
};

// An await's point is its line times 4096, plus a counter, which tells awaits on one line apart.
enum { TARN_POINT_START_, TARN_POINT_FINALLY_, TARN_POINT_UNWIND_, TARN_POINT_LINE_ = 4096 };
#define TARN_POINT_ (__LINE__ * TARN_POINT_LINE_ + __COUNTER__ % TARN_POINT_LINE_)

TARN_API extern const struct tarn_impl_ops tarn_impl_frame_ops;

// `aligns` is the alignments of the frame's parts, or-ed together.
// NULL on failure, for which tarn_impl_frame_refusal gives the task.
TARN_API void *tarn_impl_frame_rent(struct tarn_impl_function *function, struct tarn_cache **slot,
                                    size_t size, size_t aligns);
TARN_API tarn_task tarn_impl_frame_refusal(struct tarn_impl_function *function);

// Returns the result inline if there is no need to wait; else suspends, and returns the frame's
// task.
TARN_API tarn_task tarn_impl_frame_await(struct tarn_impl_frame *frame, uint64_t head,
                                         uint64_t body, int point);

TARN_INLINE void tarn_impl_zero(void *locals, size_t size)
{
    // Past this, gcc would inline a string instruction that is slower than the C library.
    if (size > 64)
        TARN_OPAQUE_(size);
    memset(locals, 0, size);
}

// Returns the frame's task. `opened` is whether it has suspended before, and `flags` says whether
// it has just been parked. The stores are atomic for the sake of snapshots.
TARN_INLINE tarn_task tarn_impl_frame_suspend(tarn_impl_thread_state *thread,
                                              struct tarn_impl_frame *frame, bool opened, int point,
                                              unsigned flags)
{
    tarn_task task = {TARN_UNFINISHED_, frame->core.id};
    TARN_STORE_RELAXED_(&frame->point, point);
    if (!opened) {
        TARN_STORE_RELAXED_(&frame->flags.state, (uint8_t)(TARN_FRAME_OPEN | flags));
        TARN_STORE_RELAXED_(&frame->core.home, thread->waiter);
        task.body_ = tarn_impl_open(thread, &frame->core);
    } else if (flags) {
        TARN_STORE_RELAXED_(&frame->flags.state, (uint8_t)(frame->flags.state | flags));
    }
    return task;
}

// The same, for the task `id`, to which this thread's loop has just subscribed.
TARN_INLINE tarn_task tarn_impl_frame_suspend_on(tarn_impl_thread_state *thread,
                                                 const struct tarn_impl_function *function,
                                                 struct tarn_impl_frame *frame, bool opened,
                                                 int point, uint64_t id,
                                                 struct tarn_impl_core *core)
{
    tarn_impl_expect(thread, core, function->resume, frame, true);
    frame->place.awaited.task = id;
    return tarn_impl_frame_suspend(thread, frame, opened, point, 0);
}

// The loop of a script: a frame that a tick is running stays on the list for the next. False, with
// nothing done, unless the compiler can see that `task` is tarn_next_frame().
TARN_NO_UBSAN_ TARN_INLINE bool tarn_impl_frame_stays(struct tarn_impl_frame *frame, tarn_task task,
                                                      int point)
{
#ifdef TARN_IMPORTED_
    (void)frame, (void)task, (void)point;
    return false; // Across a DLL it never can.
#else
    bool is_tick = (task.head_ == tarn_impl_thread.next_tick_head) &
                   (task.body_ == tarn_impl_thread.next_tick_body);
    unsigned state = frame->flags.state;
    unsigned usual = TARN_FRAME_OPEN | TARN_FRAME_PARKED | TARN_FRAME_TICKING | TARN_FRAME_RUNNING;
    if (!TARN_KNOWN_(is_tick) || !is_tick ||
        TARN_UNLIKELY_((state | TARN_FRAME_ODD) != (usual | TARN_FRAME_ODD)))
        return false;
    TARN_STORE_RELAXED_(&frame->flags.state,
                        (uint8_t)(state ^ (TARN_FRAME_ODD | TARN_FRAME_RUNNING)));
    TARN_STORE_RELAXED_(&frame->point, point);
    return true;
#endif
}

// Whether the frame has suspended for `*task`. Either way, that becomes what the await returns.
// `caller` is the thread's state in the first call, which has it at hand, and NULL in a resume.
TARN_INLINE bool tarn_impl_frame_suspends(tarn_impl_thread_state *caller,
                                          const struct tarn_impl_function *function,
                                          struct tarn_impl_frame *frame, tarn_task *task, int point)
{
    if (!caller && tarn_impl_frame_stays(frame, *task, point))
        return true;
    if (!(task->head_ & TARN_UNFINISHED_))
        return false;
    uint64_t id = task->body_;
    tarn_impl_thread_state *thread = caller ? caller : tarn_impl_here();
    struct tarn_impl_slot *slot = tarn_impl_task_slot(*task);
    if (TARN_LIKELY_(slot && (caller || frame->flags.state == TARN_FRAME_OPEN) &&
                     tarn_impl_subscribe_plainly(slot, id, thread->waiter))) {
        *task = tarn_impl_frame_suspend_on(thread, function, frame, !caller, point, id, slot->core);
        return true;
    }
    *task = tarn_impl_frame_await(frame, task->head_, id, point);
    return task->head_ & TARN_UNFINISHED_;
}

TARN_API bool tarn_impl_frame_cancelled(const struct tarn_impl_frame *frame);

// Forgets an outcome that `next` replaces.
TARN_API void tarn_impl_frame_replace(struct tarn_impl_frame *frame, tarn_result old,
                                      tarn_result next);

// For a resume that found no await at `point`, and for a `break` after `line`: the outcome.
TARN_API tarn_result tarn_impl_frame_lost(struct tarn_impl_frame *frame, int point,
                                          tarn_result received);
TARN_API tarn_result tarn_impl_frame_broke(struct tarn_impl_frame *frame, int line);

// For such a resume after TARN_FINALLY: ends the function. Done in the body, it would cost every
// resume the registers for two results.
TARN_API void tarn_impl_frame_lost_in_finally(struct tarn_impl_frame *frame, int point,
                                              tarn_result received);

// Ends a function that has suspended; and one that has not, where the hit below will not do.
TARN_API void tarn_impl_frame_finish(struct tarn_impl_frame *frame, tarn_result outcome);
TARN_API tarn_task tarn_impl_frame_return(struct tarn_impl_frame *frame, tarn_result outcome);

TARN_INLINE tarn_task tarn_impl_frame_end(struct tarn_impl_frame *frame, struct tarn_cache *cache,
                                          bool resumed, tarn_result outcome)
{
    if (resumed)
        tarn_impl_frame_finish(frame, outcome);
    else if (TARN_UNLIKELY_(outcome.error || !tarn_impl_push(cache, frame)))
        return tarn_impl_frame_return(frame, outcome);
    return tarn_impl_task_of(outcome);
}

TARN_EXTERN_C_END

// NOLINTBEGIN(bugprone-macro-parentheses): types and declarations cannot take parentheses.
#define TARN_ASYNC_(...) TARN_ASYNC_NAMED_(TARN_FIRST_(__VA_ARGS__, ~), __VA_ARGS__)
#define TARN_ASYNC_NAMED_(name, ...) TARN_ASYNC_DEFINE_(name, __VA_ARGS__)

#define TARN_BODY_(name, ...)                                                            \
    TARN_BODY_INLINE_ struct tarn_impl_step name##_tarn_body_(                           \
        struct name##_tarn_frame_ *tarn_frame_, tarn_result tarn_result_,                \
        const struct name##_tarn_arguments_ *tarn_arguments_,                            \
        struct tarn_impl_function *tarn_function_, tarn_impl_thread_state *tarn_caller_, \
        struct tarn_cache **tarn_slot_ TARN_EACH_(TARN_CONST_PARAMETER_, __VA_ARGS__))

#define TARN_ASYNC_DEFINE_(name, ...)                                                          \
    TARN_NODISCARD tarn_task name(TARN_PARAMETERS_(__VA_ARGS__));                              \
    struct name##_tarn_arguments_ {                                                            \
        TARN_FIELDS_(__VA_ARGS__)                                                              \
    };                                                                                         \
    TARN_REQUIRE_PLAIN_(name##_tarn_arguments_, "an async function's parameters")              \
    struct name##_tarn_frame_ {                                                                \
        struct tarn_impl_frame base;                                                           \
        struct name##_tarn_arguments_ arguments;                                               \
    };                                                                                         \
    TARN_BODY_(name, __VA_ARGS__);                                                             \
    static void name##_tarn_resume_(tarn_result, void *);                                      \
    static struct tarn_impl_function name##_tarn_function_ = {                                 \
        {{TARN_NULL_, TARN_NULL_, #name, 0, 0, false}, TARN_EARLY_(&tarn_impl_frame_ops)},     \
        name##_tarn_resume_,                                                                   \
        __FILE__};                                                                             \
    static TARN_PER_THREAD_ struct tarn_cache *name##_tarn_cache_ = TARN_NO_CACHE_;            \
    static void name##_tarn_resume_(tarn_result tarn_result_, void *tarn_ctx_)                 \
    {                                                                                          \
        struct name##_tarn_frame_ *tarn_frame_ = (struct name##_tarn_frame_ *)tarn_ctx_;       \
        TARN_ASSUME_(tarn_frame_);                                                             \
        (void)name##_tarn_body_(tarn_frame_, tarn_result_, &tarn_frame_->arguments,            \
                                &name##_tarn_function_, TARN_NULL_,                            \
                                &TARN_CACHE_IN_(TARN_MY_(name##_tarn_cache_))                  \
                                    TARN_EACH_(TARN_SAVED_, __VA_ARGS__));                     \
    }                                                                                          \
    tarn_task name(TARN_PARAMETERS_(__VA_ARGS__))                                              \
    {                                                                                          \
        struct name##_tarn_arguments_ tarn_arguments_ = {TARN_VALUES_(__VA_ARGS__)};           \
        tarn_impl_thread_state *tarn_thread_ = tarn_impl_here();                               \
        struct tarn_cache **tarn_slot_ = &TARN_CACHE_IN_(TARN_MY_(name##_tarn_cache_));        \
        TARN_OPAQUE_IF_SHARED_(tarn_slot_);                                                    \
        tarn_thread_->depth++;                                                                 \
        struct tarn_impl_step tarn_step_ =                                                     \
            name##_tarn_body_(TARN_NULL_, tarn_ok(), &tarn_arguments_, &name##_tarn_function_, \
                              tarn_thread_, tarn_slot_ TARN_EACH_(TARN_PASSED_, __VA_ARGS__)); \
        tarn_impl_leave_on(tarn_thread_);                                                      \
        return tarn_step_.tarn_use_TARN_RETURN_;                                               \
    }                                                                                          \
    TARN_WARNINGS_PUSH_                                                                        \
    TARN_BODY_ERRORS_                                                                          \
    TARN_BODY_(name, __VA_ARGS__)

#define TARN_LOCALS_AT_                                               \
    ((sizeof *tarn_frame_ + TARN_ALIGNOF_(struct tarn_locals_) - 1) & \
     ~(TARN_ALIGNOF_(struct tarn_locals_) - 1))

#define TARN_LOST_ TARN_RETURN_(tarn_impl_frame_lost(&tarn_frame_->base, tarn_point_, tarn_result_))

// Unwinding jumps back to the switch, which makes the switch the head of a loop, and clang threads
// no jump through one. With this earlier way into the unwinding it threads them, and no loop is
// left. A shielded frame never has this point.
#ifdef __clang__
#define TARN_UNWIND_EARLY_                                 \
    if (TARN_UNLIKELY_(tarn_point_ == TARN_POINT_UNWIND_)) \
        TARN_LOST_;
#else
#define TARN_UNWIND_EARLY_
#endif

#define TARN_BEGIN_(...)                                                                      \
    struct tarn_locals_ {                                                                     \
        __VA_ARGS__ char tarn_end_;                                                           \
    } * self;                                                                                 \
    TARN_REQUIRE_PLAIN_(tarn_locals_, "an async function's locals")                           \
    const bool tarn_resumed_ = tarn_frame_ != TARN_NULL_;                                     \
    struct tarn_impl_step tarn_step_ = {{0, 0}};                                              \
    tarn_result tarn_outcome_ = tarn_ok(), tarn_next_;                                        \
    int tarn_point_ = TARN_POINT_START_, tarn_line_ = __LINE__;                               \
    enum { tarn_past_finally_ = false };                                                      \
    bool tarn_shielded_ = tarn_past_finally_;                                                 \
    if (tarn_resumed_) {                                                                      \
        tarn_point_ = tarn_frame_->base.point;                                                \
        TARN_ASSUME_(tarn_point_ != TARN_POINT_START_ && tarn_point_ != TARN_POINT_FINALLY_); \
    } else {                                                                                  \
        void *tarn_memory_ = tarn_impl_pop(*tarn_slot_);                                      \
        if (TARN_UNLIKELY_(!tarn_memory_))                                                    \
            tarn_memory_ = tarn_impl_frame_rent(                                              \
                tarn_function_, tarn_slot_,                                                   \
                TARN_LOCALS_AT_ + offsetof(struct tarn_locals_, tarn_end_),                   \
                TARN_ALIGNOF_(struct tarn_locals_) | TARN_ALIGNOF_OBJECT_(*tarn_frame_));     \
        if (TARN_UNLIKELY_(!tarn_memory_)) {                                                  \
            tarn_step_.tarn_use_TARN_RETURN_ = tarn_impl_frame_refusal(tarn_function_);       \
            return tarn_step_;                                                                \
        }                                                                                     \
        tarn_frame_ = TARN_CAST_LIKE_(tarn_frame_, tarn_memory_);                             \
        TARN_STORE_RELAXED_(&tarn_frame_->base.all_flags, 0);                                 \
        tarn_impl_zero((char *)tarn_memory_ + TARN_LOCALS_AT_,                                \
                       offsetof(struct tarn_locals_, tarn_end_));                             \
    }                                                                                         \
    self = (struct tarn_locals_ *)(void *)((char *)tarn_frame_ + TARN_LOCALS_AT_);            \
    (void)self, (void)tarn_caller_;                                                           \
    TARN_UNWIND_EARLY_                                                                        \
    goto tarn_dispatch_;                                                                      \
    TARN_UNUSED_LABEL_(tarn_suspend_)                                                         \
    if (!tarn_resumed_)                                                                       \
        memcpy((void *)&tarn_frame_->arguments, tarn_arguments_, sizeof *tarn_arguments_);    \
    if (tarn_shielded_)                                                                       \
        tarn_frame_->base.core.result = tarn_outcome_;                                        \
    return tarn_step_;                                                                        \
    tarn_unwind_:                                                                             \
    if (tarn_shielded_)                                                                       \
        tarn_impl_frame_replace(&tarn_frame_->base, tarn_outcome_, tarn_next_);               \
    tarn_outcome_ = tarn_next_;                                                               \
    if (tarn_shielded_)                                                                       \
        goto tarn_end_;                                                                       \
    tarn_point_ = TARN_POINT_FINALLY_;                                                        \
    tarn_dispatch_:                                                                           \
    switch (tarn_point_) {                                                                    \
    default:                                                                                  \
        if (tarn_point_ == TARN_POINT_FINALLY_)                                               \
            goto tarn_end_;                                                                   \
        if (tarn_frame_->base.flags.shielded) {                                               \
            tarn_impl_frame_lost_in_finally(&tarn_frame_->base, tarn_point_, tarn_result_);   \
            return tarn_step_;                                                                \
        }                                                                                     \
        TARN_LOST_;                                                                           \
    case TARN_POINT_START_:                                                                   \
        (void)0

#define TARN_RETURN_(...)           \
    do {                            \
        tarn_next_ = (__VA_ARGS__); \
        goto tarn_unwind_;          \
    } while (0)

#define TARN_AWAIT_(point, jumps, ...)                                                  \
    do {                                                                                \
        tarn_step_.tarn_use_TARN_RETURN_ = (__VA_ARGS__);                               \
        if (tarn_impl_frame_suspends(tarn_caller_, tarn_function_, &tarn_frame_->base,  \
                                     &tarn_step_.tarn_use_TARN_RETURN_, point))         \
            goto tarn_suspend_;                                                         \
        tarn_result_ = tarn_impl_result_of(tarn_step_.tarn_use_TARN_RETURN_);           \
        if (false) {                                                                    \
        case point:                                                                     \
            tarn_shielded_ = tarn_past_finally_;                                        \
            tarn_outcome_ = tarn_shielded_ ? tarn_frame_->base.core.result : tarn_ok(); \
        }                                                                               \
        tarn_line_ = __LINE__;                                                          \
        if (TARN_UNLIKELY_(jumps))                                                      \
            TARN_RETURN_(tarn_result_);                                                 \
    } while (0)

// The constant shadows TARN_BEGIN's, so that each await knows at compile time which side it is on.
#define TARN_FINALLY_                   \
    TARN_RETURN_(tarn_outcome_);        \
    TARN_WARNINGS_PUSH_                 \
    TARN_ALLOW_SHADOWS_                 \
    enum { tarn_past_finally_ = true }; \
    TARN_WARNINGS_POP_                  \
    case TARN_POINT_FINALLY_:           \
        tarn_frame_->base.flags.shielded = tarn_shielded_ = tarn_past_finally_

#define TARN_END_                                                                           \
    goto tarn_end_;                                                                         \
    }                                                                                       \
    TARN_WARNINGS_POP_                                                                      \
    TARN_RETURN_(tarn_impl_frame_broke(&tarn_frame_->base, tarn_line_));                    \
    tarn_end_:                                                                              \
    tarn_step_.tarn_use_TARN_RETURN_ =                                                      \
        tarn_impl_frame_end(&tarn_frame_->base, *tarn_slot_, tarn_resumed_, tarn_outcome_); \
    return tarn_step_
// NOLINTEND(bugprone-macro-parentheses)

#endif
