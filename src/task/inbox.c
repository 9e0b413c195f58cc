// A loop's inbox, and waking its owner. The inbox is a stack that the owner takes whole, so only a
// post to an empty one has to wake anybody.
//
// A poster pushes, and then looks for a sleeper or a hook. The owner announces either, and then
// looks at the inbox. All four steps are sequentially consistent, so no wake-up is lost.
#include "base/arith.h"
#include "base/lifecycle.h"
#include "base/os.h"
#include "task/loop.h"
#include "task/ready.h"

// In wake_state. The hook's fields change only while it is 0.
enum { HOOK_SET = 1, HOOK_CALL = 2 };

static bool inbox_empty(tarn_loop *loop)
{
    return !atomic_load_explicit(&loop->inbox, memory_order_seq_cst);
}

void tarn_loop_wake_host(tarn_loop *loop)
{
    uint32_t state = atomic_load_explicit(&loop->wake_state, memory_order_seq_cst);
    do {
        if (!(state & HOOK_SET))
            return;
    } while (!atomic_compare_exchange_weak_explicit(&loop->wake_state, &state, state + HOOK_CALL,
                                                    memory_order_seq_cst, memory_order_seq_cst));
    tarn_callback_begin();
    loop->wake(loop->wake_ctx);
    tarn_callback_end();
    if (atomic_fetch_sub_explicit(&loop->wake_state, HOOK_CALL, memory_order_release) == HOOK_CALL)
        tarn_os_wake(&loop->wake_state, 1);
}

void tarn_loop_set_wake(tarn_loop *loop, void (*fn)(void *ctx), void *ctx)
{
    atomic_fetch_and_explicit(&loop->wake_state, ~(uint32_t)HOOK_SET, memory_order_relaxed);
    for (uint32_t calls; (calls = atomic_load_explicit(&loop->wake_state, memory_order_acquire));)
        tarn_os_wait(&loop->wake_state, calls, TARN_FOREVER);
    loop->wake = fn;
    loop->wake_ctx = ctx;
    if (!fn)
        return;
    atomic_store_explicit(&loop->wake_state, HOOK_SET, memory_order_seq_cst);
    if (!inbox_empty(loop))
        tarn_loop_wake_host(loop);
}

void tarn_loop_wake_after_fork(tarn_loop *loop)
{
    atomic_store_explicit(&loop->wake_state, loop->wake ? HOOK_SET : 0, memory_order_relaxed);
}

// Going to sleep and being woken can take as long as TARN_LINGER_NS. So a loop whose last sleep was
// brief first watches its inbox for that long: two threads in conversation then never sleep, and an
// idle one loses this much once.
//
// That changes when the senders need every processor. Watching would take one from them, and in a
// flood so would a wake-up for each result: the loop then dozes, which no post interrupts.
enum { BRIEF_SLEEP_NS = 2 * TARN_LINGER_NS };

bool tarn_inbox_linger(tarn_loop *loop, int64_t *ns)
{
    if (*ns <= 0 || !inbox_empty(loop))
        return !inbox_empty(loop);
    int64_t start = tarn_os_now();
    if (loop->traffic == TARN_FLOOD && tarn_os_timer_slack() < TARN_LONGEST_DOZE_NS) {
        tarn_os_nap(tarn_sooner(*ns, TARN_DOZE_NS));
    } else if (loop->traffic == TARN_LIGHT && loop->lingers &&
               tarn_patience_allows(&loop->patience)) {
        tarn_watch(&loop->inbox, 0, tarn_sooner(*ns, TARN_LINGER_NS));
        // Less and less often, if in vain: the other thread may need this one's processor.
        tarn_patience_learn(&loop->patience, !inbox_empty(loop));
    }
    loop->traffic = TARN_LIGHT;
    if (!inbox_empty(loop))
        return true;
    if (*ns != TARN_FOREVER)
        *ns -= tarn_sooner(*ns, tarn_os_now() - start);
    return false;
}

void tarn_inbox_sleep(tarn_loop *loop, int64_t ns)
{
    int64_t start = tarn_os_now();
    atomic_store_explicit(&loop->asleep, 1, memory_order_seq_cst);
    if (inbox_empty(loop))
        tarn_os_wait(&loop->asleep, 1, ns);
    atomic_store_explicit(&loop->asleep, 0, memory_order_relaxed);
    loop->lingers = !inbox_empty(loop) && tarn_os_now() - start < BRIEF_SLEEP_NS;
}

void tarn_loop_post(tarn_loop *loop, uintptr_t message)
{
    uintptr_t newest = atomic_load_explicit(&loop->inbox, memory_order_relaxed);
    do
        *tarn_message_link(message) = newest == TARN_INBOX_CLOSED ? 0 : newest;
    while (!atomic_compare_exchange_weak_explicit(&loop->inbox, &newest, message,
                                                  memory_order_seq_cst, memory_order_relaxed));
    if (newest == TARN_INBOX_CLOSED) {
        tarn_inbox_close(loop);
    } else if (!newest) {
        if (atomic_load_explicit(&loop->asleep, memory_order_seq_cst) &&
            atomic_exchange_explicit(&loop->asleep, 0, memory_order_relaxed))
            tarn_os_wake(&loop->asleep, 1);
        tarn_loop_wake_host(loop);
    }
}

// NULL if its task keeps none.
static inline const struct tarn_trail *trail_of(uintptr_t message)
{
    const tarn_core *core = tarn_message_core(message);
    size_t offset = core->kind->ops->trail_at;
    return offset ? (const void *)((const char *)core + offset) : NULL;
}

// The messages so far, oldest first.
static uintptr_t take_messages(tarn_loop *loop)
{
    uintptr_t newest =
        inbox_empty(loop) ? 0 : atomic_exchange_explicit(&loop->inbox, 0, memory_order_acquire);
    uintptr_t oldest = 0;
    while (newest) {
        const struct tarn_trail *trail = trail_of(newest);
        if (!oldest)
            loop->traffic = trail ? trail->traffic : TARN_LIGHT;
        // Else the links could be fetched only one by one, each from another processor.
        if (trail)
            tarn_prefetch_task(trail->earlier);
        uintptr_t older = *tarn_message_link(newest);
        *tarn_message_link(newest) = oldest;
        oldest = newest;
        newest = older;
    }
    return oldest;
}

void tarn_inbox_run(tarn_loop *loop)
{
    tarn_dispatch_all(take_messages(loop), loop);
}

void tarn_inbox_close(tarn_loop *loop)
{
    uintptr_t empty;
    do {
        tarn_inbox_run(loop);
        if (!loop->waiters)
            tarn_loop_vacate(loop);
        empty = 0;
        // Release: hands the owner's fields to the next adopter or owner.
    } while (!atomic_compare_exchange_strong_explicit(&loop->inbox, &empty, TARN_INBOX_CLOSED,
                                                      memory_order_release, memory_order_relaxed));
}
