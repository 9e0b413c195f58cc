// Promises. One has no home until it has a cancel hook, so any thread can cancel it on the spot.
//
// The hook's fields are written under TARN_GUARDED, and only before a cancel has been asked for.
// A cancel that meets the guard waits for it, so the two never overlap.
#include "task/cancel.h"
#include "task/loop.h"

struct promise {
    tarn_core core; // `mode` is a tarn_cancel_mode.
    void (*hook)(void *ctx);
    void *hook_ctx;
    uint64_t hook_loop; // The id of its home, which another thread may have taken over since.
};

// Keeps a pending promise from ending. Returns its state then, or 0 if it is not pending, or
// guarded already.
static uint64_t guard(uint64_t id)
{
    struct tarn_impl_slot *slot = tarn_impl_slot_find(id);
    uint64_t state = slot ? tarn_slot_state(slot) : 0;
    do {
        if (!tarn_state_pending(state, id) || (state & TARN_GUARDED))
            return 0;
    } while (!tarn_impl_state_swap(slot, &state, state | TARN_GUARDED));
    return state;
}

static void cancel_promise(tarn_core *core)
{
    struct promise *promise = (struct promise *)(void *)core;
    const tarn_loop *loop = tarn_impl_thread.loop;
    bool hooked = core->home && loop && loop->core.id == promise->hook_loop;
    if (!hooked) {
        if (core->mode == TARN_CANCEL_AT_ONCE)
            tarn_complete(core->id, tarn_fail(TARN_CANCELLED));
    } else if (core->mode == TARN_CANCEL_AT_ONCE) {
        if (tarn_claim(core->id)) {
            promise->hook(promise->hook_ctx);
            tarn_finish(core, tarn_fail(TARN_CANCELLED));
        }
    } else if (guard(core->id)) {
        promise->hook(promise->hook_ctx);
        tarn_let_go(core, TARN_GUARDED);
    }
}

static uint64_t promise_home_id(const tarn_core *core)
{
    return ((const struct promise *)(const void *)core)->hook_loop;
}

static const struct tarn_impl_ops promise_ops = {.cancel = cancel_promise,
                                                 .home_id = promise_home_id};

tarn_kind tarn_promise_kind = {.declared = {.name = "promise", .built_in = true},
                               .ops = &promise_ops};

tarn_core *tarn_impl_promise_rent(void)
{
    return tarn_core_rent(&tarn_promise_kind, &tarn_impl_thread.promises, sizeof(struct promise),
                          _Alignof(struct promise));
}

bool tarn_impl_promise_complete_slow(uint64_t id, tarn_result result)
{
    if (TARN_LIKELY_(tarn_complete(id, result)))
        return true;
    tarn_result_drop(&result);
    return false;
}

bool tarn_promise_post(tarn_promise promise, tarn_result result)
{
    bool was_posting = tarn_impl_thread.posting;
    tarn_impl_enter();
    tarn_impl_thread.posting = true;
    bool won = tarn_promise_complete(promise, result);
    tarn_impl_thread.posting = was_posting;
    tarn_impl_leave();
    return won;
}

bool tarn_promise_on_cancel(tarn_promise handle, void (*fn)(void *ctx), void *ctx)
{
    tarn_loop *loop = fn ? tarn_loop_get() : NULL;
    uint64_t state = loop ? guard(handle.id_) : 0;
    if (!state)
        return false;
    struct promise *promise = (struct promise *)(void *)tarn_impl_slot_at(handle.id_)->core;
    tarn_impl_enter();
    if (state & TARN_ASKED_TO_CANCEL) {
        fn(ctx);
    } else {
        promise->core.home = tarn_impl_thread.waiter;
        promise->hook = fn;
        promise->hook_ctx = ctx;
        promise->hook_loop = loop->core.id;
    }
    tarn_let_go(&promise->core, TARN_GUARDED);
    tarn_impl_leave();
    return true;
}
