#define CHECK_NO_MAIN
#include "trees.h"
#include "check.h"
#include "dice.h"
#include "world.h"

// A combinator keeps more than the usual children in an array.
enum { USUAL_CHILDREN = 4, MOST_CHILDREN = 6, LONGEST_NS = 300000 };

static int64_t any_time(void)
{
    return (int64_t)roll(LONGEST_NS);
}

static token *call_token(void)
{
    return token_issue(careless ? TOKEN_OPTIONAL_CALL : TOKEN_CALL);
}

static void receive_and_settle(tarn_result result, void *call)
{
    token_settle(call);
    receive_somehow(result);
}

void consume_somehow(tarn_task task)
{
    if (one_in(2) && tarn_done(task))
        receive_somehow(tarn_take(task));
    else if (one_in(4))
        tarn_forget(task);
    else if (one_in(3))
        CHECK_EQ(tarn_group_add(world->group, task, NULL), 0);
    else if (one_in(2))
        CHECK_EQ(tarn_then(task, receive_and_settle, call_token()), 0);
    else
        CHECK_EQ(tarn_then_inline(task, receive_and_settle, token_issue(TOKEN_CALL)), 0);
}

static tarn_task any_promise(void)
{
    tarn_promise promise =
        tarn_promise_create(one_in(2) ? TARN_CANCEL_AT_ONCE : TARN_CANCEL_BY_PRODUCER);
    if (one_in(2))
        CHECK(tarn_promise_on_cancel(promise, token_settle, token_issue(TOKEN_OPTIONAL_CALL)));
    world_expect(promise);
    return tarn_promise_task(promise);
}

static tarn_result job(void *seed)
{
    dice ^= (uintptr_t)seed;
    stock_use(&ANY_OF(world->stocks));
    // This gives a worker a loop, perhaps an exited thread's, that it will seldom poll. A job that
    // an executor runs inside a task is refused.
    if (one_in(8)) {
        int error = tarn_wait(tarn_yield()).error;
        CHECK(error == 0 || error == TARN_INVALID);
    }
    return tarn_run_cancelled() ? tarn_fail(TARN_CANCELLED) : any_outcome();
}

static bool by_chance(void *ctx)
{
    (void)ctx;
    return one_in(3);
}

static void *as_pointer(size_t n)
{
    return (void *)(uintptr_t)n; // NOLINT(performance-no-int-to-ptr)
}

tarn_task any_pause(void)
{
    switch (roll(12)) {
    case 0:
        return tarn_yield();
    case 1:
        return tarn_next_frame();
    case 2:
        return tarn_delay_frames((int)roll(4));
    case 3:
        return tarn_next_phase((unsigned)roll(2));
    case 4:
        return tarn_delay(any_time());
    case 5:
        return tarn_delay_game(any_time());
    case 6:
        return tarn_until(by_chance, NULL);
    case 7:
        return tarn_ready(any_outcome());
    case 8:
        return tarn_run(job, as_pointer(roll(1000000)));
    default:
        return any_promise();
    }
}

static tarn_task any_leaf(void)
{
    switch (roll(10)) {
    case 0:
        return tarn_channel_send(ANY_OF(world->channels),
                                 (tarn_value){.ptr = token_issue(TOKEN_ITEM)});
    case 1:
        return tarn_channel_receive(ANY_OF(world->channels));
    case 2:
        return tarn_event_wait(world->event);
    default:
        return any_pause();
    }
}

// Awaits children one after another, in its body and in its cleanup.
static TARN_ASYNC(in_turn, (size_t, depth))
{
    TARN_BEGIN(token * cleanup; uint64_t * thread; size_t left;);
    self->cleanup = call_token();
    self->thread = &dice;
    for (self->left = roll(USUAL_CHILDREN); self->left; self->left--) {
        if (one_in(2))
            TARN_TRY(any_tree(depth));
        else
            TARN_CATCH(any_tree(depth));
        receive_somehow(TARN_RESULT);
    }
    TARN_AWAIT(any_tree(depth));
    TARN_RETURN(TARN_RESULT);
    TARN_FINALLY;
    CHECK(self->thread == &dice);
    token_settle(self->cleanup);
    if (one_in(3)) {
        TARN_TRY(any_tree(depth / 2));
        receive_somehow(TARN_RESULT);
    }
    TARN_END;
}

// Holds a permit and a pooled object across an await.
static TARN_ASYNC(holding, (stock *, from))
{
    TARN_BEGIN(item * object;);
    TARN_TRY(tarn_timeout(tarn_semaphore_acquire(world->semaphore), 10 * any_time()));
    CHECK_LE(counter_add(&world->holders, 1), PERMITS - 1);
    item_claim(self->object = tarn_pool_get(from->pool), (size_t)self);
    TARN_AWAIT(any_pause());
    TARN_RETURN(TARN_RESULT);
    TARN_FINALLY;
    if (self->object) {
        item_unclaim(self->object, (size_t)self);
        tarn_pool_put(from->pool, self->object);
        counter_subtract(&world->holders, 1);
        tarn_semaphore_release(world->semaphore);
    }
    TARN_END;
}

static size_t any_children(tarn_task *children, size_t depth)
{
    size_t n = 1 + roll(one_in(3) ? MOST_CHILDREN : USUAL_CHILDREN);
    for (size_t i = 0; i < n; i++)
        children[i] = any_tree(depth);
    return n;
}

static TARN_ASYNC(gathering, (size_t, depth))
{
    TARN_BEGIN(tarn_task children[MOST_CHILDREN]; tarn_result results[MOST_CHILDREN]; size_t n;);
    self->n = any_children(self->children, depth);
    TARN_AWAIT(tarn_when_all(self->children, self->n, self->results));
    for (size_t i = 0; i < self->n; i++) {
        CHECK(TARN_RESULT.error || !self->results[i].error);
        receive_somehow(self->results[i]);
    }
    TARN_END;
}

static TARN_ASYNC(supervising, (size_t, depth), (bool, keeps))
{
    TARN_BEGIN(tarn_group * group; size_t left;);
    self->group = tarn_group_create(
        &(tarn_group_options){.keep_outcomes = keeps, .cancel_on_failure = one_in(2)});
    for (self->left = roll(USUAL_CHILDREN); self->left; self->left--)
        CHECK_EQ(tarn_group_add(self->group, any_tree(depth), NULL), 0);
    while (keeps && one_in(2)) {
        TARN_TRY(tarn_group_next(self->group, NULL));
        receive_somehow(TARN_RESULT);
    }
    if (one_in(2)) {
        TARN_TRY(tarn_group_join(self->group));
        CHECK_EQ(tarn_group_size(self->group), 0);
    }
    TARN_FINALLY;
    close_group(self->group);
    TARN_END;
}

// Gives an outcome that any number of waiters may receive.
static TARN_ASYNC(for_sharing, (size_t, depth))
{
    TARN_BEGIN();
    TARN_AWAIT(any_tree(depth));
    receive_somehow(TARN_RESULT);
    TARN_RETURN(one_in(2) ? ledger_value(TOKEN_SHARED_VALUE)
                          : ledger_failure(TOKEN_SHARED_FAILURE));
    TARN_END;
}

static void release_shared(tarn_result result, void *shared)
{
    receive_somehow(result);
    tarn_shared_release(shared);
}

static tarn_task any_shared(size_t depth)
{
    tarn_shared *shared = tarn_share(for_sharing(depth));
    for (size_t i = roll(3); i; i--)
        CHECK_EQ(tarn_then_inline(one_in(2) ? any_pause() : tarn_shared_task(shared),
                                  release_shared, tarn_shared_retain(shared)),
                 0);
    tarn_task waiter = tarn_shared_task(shared);
    tarn_shared_release(shared);
    return waiter;
}

static tarn_task any_combinator(size_t depth)
{
    tarn_task children[MOST_CHILDREN + 1];
    size_t n = any_children(children, depth);
    if (one_in(3))
        return tarn_when_all(children, n, NULL);
    // Its permit goes back, whether it wins or loses.
    if (one_in(8))
        children[n++] =
            tarn_when_all((tarn_task[]){tarn_semaphore_acquire(world->semaphore)}, 1, NULL);
    return (one_in(2) ? tarn_race : tarn_when_any)(children, n, NULL);
}

static tarn_task tree_on_request(void *depth)
{
    return any_tree((uintptr_t)depth);
}

static tarn_task any_branch(size_t depth)
{
    switch (roll(careless ? 10 : 13)) {
    case 0:
        return tarn_timeout(any_tree(depth), any_time());
    case 1:
        return tarn_shield(any_tree(depth));
    case 2:
        return any_shared(depth);
    case 3:
        return tarn_run_on(atomic_load_explicit(&ANY_OF(world->loops), memory_order_acquire),
                           tree_on_request, as_pointer(depth));
    case 4:
    case 5:
        return any_combinator(depth);
    case 6: {
        tarn_task own = any_tree(depth);
        return pigeonhole_swap(&world->unconsumed[depth], own);
    }
    case 10:
        return holding(&ANY_OF(world->stocks));
    case 11:
        return gathering(depth);
    case 12:
        return supervising(depth, one_in(2));
    default:
        return in_turn(depth);
    }
}

tarn_task any_tree(size_t depth)
{
    tarn_task task = depth == 0 || one_in(6) ? any_leaf() : any_branch(depth - 1);
    if (one_in(4)) {
        tarn_task earlier = pigeonhole_swap(&ANY_OF(world->copies), task);
        if (one_in(2))
            tarn_cancel(earlier);
    }
    return task;
}
