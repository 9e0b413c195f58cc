// The chain of rings. It never looks inside a magazine, so here a magazine is a numbered ticket.
#include "pool/deque.h"
#include "check.h"
#include "support/actor.h"
#include "support/counter.h"
#include "support/random.h"

enum { TICKETS = 200000 };

struct tarn_magazine {
    int takes; // Plain, so that ThreadSanitizer checks the hand-over.
};

static struct tarn_magazine tickets[TICKETS];

// Starts the first ring's indexes at `index`.
static void start(struct tarn_deque *deque, uint32_t index)
{
    memset(deque, 0, sizeof *deque);
    tarn_deque_init(deque);
    atomic_init(&deque->first.head_tail, (uint64_t)index << 32 | index);
}

TEST(the_owner_takes_the_newest_and_thieves_the_oldest_across_rings)
{
    struct tarn_deque deque;
    start(&deque, 0);
    size_t warm = 0;
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < 1000; i++)
            CHECK(tarn_deque_push(&deque, &tickets[i], true));
        for (size_t i = 0; i < 500; i++) {
            CHECK(!tarn_deque_empty(&deque));
            CHECK(tarn_deque_steal(&deque) == &tickets[i]);
            CHECK(tarn_deque_pop(&deque) == &tickets[999 - i]);
        }
        CHECK(tarn_deque_empty(&deque) && !tarn_deque_pop(&deque) && !tarn_deque_steal(&deque));
        if (round == 0)
            warm = heap_allocations();
    }
    CHECK_EQ(heap_allocations(), warm); // Drained rings were used again.
    tarn_deque_free(&deque);
}

TEST(a_push_that_cannot_grow_fails_and_loses_nothing)
{
    struct tarn_deque deque;
    start(&deque, 0);
    for (size_t i = 0; i < TARN_FIRST_RING; i++)
        CHECK(tarn_deque_push(&deque, &tickets[i], false));
    heap_fail(0, SIZE_MAX);
    CHECK(!tarn_deque_push(&deque, &tickets[99], false));
    CHECK(!heap_recover());
    heap_fail(0, SIZE_MAX);
    CHECK(!tarn_deque_push(&deque, &tickets[99], true));
    CHECK(heap_recover());
    for (size_t i = TARN_FIRST_RING; i-- != 0;)
        CHECK(tarn_deque_pop(&deque) == &tickets[i]);
    tarn_deque_free(&deque);
}

TEST(both_indexes_wrap_in_both_directions)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct tarn_deque deque;
        start(&deque, UINT32_MAX - (uint32_t)seed % 10);
        uint64_t state = seed;
        size_t head = 0;
        size_t tail = 0;
        for (int step = 0; step < 200; step++) {
            size_t choice = random_below(&state, 4);
            if (choice == 0)
                CHECK(tarn_deque_pop(&deque) == (head == tail ? NULL : &tickets[--head]));
            else if (choice == 1)
                CHECK(tarn_deque_steal(&deque) == (head == tail ? NULL : &tickets[tail++]));
            else if (tarn_deque_push(&deque, &tickets[head], false))
                head++;
            else
                CHECK_EQ(head - tail, TARN_FIRST_RING);
            CHECK_EQ(tarn_deque_empty(&deque), head == tail);
        }
        CHECK_GE(tail, 11);
        tarn_deque_free(&deque);
    }
}

TEST(a_slot_stays_a_stalled_thiefs_until_it_is_cleared)
{
    struct tarn_deque deque;
    start(&deque, 0);
    for (size_t i = 0; i < TARN_FIRST_RING; i++)
        CHECK(tarn_deque_push(&deque, &tickets[i], true));
    // A thief moves the tail, and stalls before it reads the slot.
    atomic_fetch_add_explicit(&deque.first.head_tail, 1, memory_order_relaxed);
    CHECK(tarn_deque_push(&deque, &tickets[99], true));
    CHECK(atomic_load_explicit(&deque.first_slots[0], memory_order_relaxed) == &tickets[0]);
    CHECK(tarn_deque_pop(&deque) == &tickets[99]);
    tarn_deque_free(&deque);
}

static counter finished, steals;

static void steal_until_finished(void *deque)
{
    while (!counter_read(&finished)) {
        struct tarn_magazine *ticket = tarn_deque_steal(deque);
        if (ticket) {
            ticket->takes++;
            counter_add(&steals, 1);
        }
    }
}

TEST(under_theft_each_magazine_is_taken_exactly_once)
{
    static struct tarn_deque deque;
    start(&deque, UINT32_MAX - 100);
    actor *thieves[2] = {actor_start(), actor_start()};
    for (size_t t = 0; t < 2; t++)
        actor_begin(thieves[t], steal_until_finished, &deque);

    uint64_t seed = 1;
    for (size_t next = 0; next < TICKETS;) {
        size_t n = 1 + random_below(&seed, next % 50 ? 3 : 100);
        for (size_t i = 0; i < n && next < TICKETS; i++) {
            tickets[next].takes = 0;
            CHECK(tarn_deque_push(&deque, &tickets[next++], true));
            if (next % 5000 == 0)
                CHECK_SOON(tarn_deque_empty(&deque));
        }
        for (struct tarn_magazine *ticket; (ticket = tarn_deque_pop(&deque));)
            ticket->takes++;
    }
    counter_set(&finished, 1);
    for (size_t t = 0; t < 2; t++)
        actor_stop(thieves[t]);
    for (size_t i = 0; i < TICKETS; i++)
        CHECK_EQ(tickets[i].takes, 1);
    CHECK_GE(counter_read(&steals), TICKETS / 5000);
    tarn_deque_free(&deque);
}
