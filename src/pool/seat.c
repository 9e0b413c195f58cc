#include "pool/seat.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "pool/local.h"
#include "pool/roster.h"
#include "pool/signpost.h"

TARN_PER_THREAD_ size_t tarn_impl_seat_;
TARN_SHARE_(size_t, tarn_impl_seat_);

// A thread that has a seat. Records are reused, seat and all. Under the control lock.
struct sitter {
    struct tarn_list locals;
    size_t *seat;               // The thread's tarn_impl_seat; NULL while the record is free.
    struct tarn_signpost *post; // Its own, or NULL.
};

_Alignas(TARN_LINE) struct tarn_signpost tarn_signposts[1 << TARN_SIGNPOST_BITS];

static struct tarn_table sitters;
static struct tarn_stack free_seats;

// A pool's seats past the near ones. Readers take no lock, so a table that is outgrown is kept
// until the pool ends.
struct seat_table {
    struct seat_table *outgrown;
    size_t count;
    struct tarn_cache *caches[];
};

enum { FIRST_SEATS = 8 };

static size_t table_bytes(size_t count)
{
    return sizeof(struct seat_table) + count * sizeof(void *);
}

static struct seat_table *table_of(const tarn_pool *pool)
{
    struct tarn_cache **caches = TARN_LOAD_RELAXED_(&pool->seats.caches);
    return caches ? TARN_CONTAINER(caches, struct seat_table, caches) : NULL;
}

static struct tarn_cache **seat_of(tarn_pool *pool, size_t seat)
{
    return seat < TARN_NEAR_SEATS_ ? &pool->seats.nearby[seat]
                                   : &table_of(pool)->caches[seat - TARN_NEAR_SEATS_];
}

void tarn_seats_init(tarn_pool *pool)
{
    for (size_t seat = 0; seat < TARN_NEAR_SEATS_; seat++)
        pool->seats.nearby[seat] = &tarn_impl_empty_cache;
}

static bool make_room(tarn_pool *pool, size_t seat)
{
    struct seat_table *old = table_of(pool);
    size_t old_count = old ? old->count : 0;
    if (seat < TARN_NEAR_SEATS_ + old_count)
        return true;
    size_t count = tarn_max(2 * (seat - TARN_NEAR_SEATS_), FIRST_SEATS);
    struct seat_table *table = tarn_allocate(table_bytes(count), TARN_LINE);
    if (!table)
        return false;
    table->outgrown = old;
    table->count = count;
    for (size_t i = 0; i < count; i++)
        table->caches[i] = i < old_count ? old->caches[i] : &tarn_impl_empty_cache;
    // Release, and in this order: whoever sees the larger count sees the larger table.
    TARN_STORE_RELEASE_(&pool->seats.caches, &table->caches[0]);
    TARN_STORE_RELEASE_(&pool->seats.count, count);
    return true;
}

static struct sitter *sitter_at(size_t seat)
{
    return tarn_table_at(&sitters, (uint32_t)seat)->item;
}

static size_t last_seat(void)
{
    return atomic_load_explicit(&sitters.last, memory_order_relaxed);
}

static void put_up_signpost(struct sitter *sitter, size_t seat)
{
    uintptr_t thread = tarn_os_thread_pointer();
    struct tarn_signpost *post = tarn_signpost_of(thread);
    if (atomic_load_explicit(&post->thread, memory_order_relaxed))
        return;
    post->seat = seat;
    atomic_store_explicit(&post->thread, thread, memory_order_relaxed);
    sitter->post = post;
}

static void take_down_signpost(struct sitter *sitter)
{
    if (sitter->post)
        atomic_store_explicit(&sitter->post->thread, 0, memory_order_relaxed);
    sitter->post = NULL;
}

static bool take_seat(void)
{
    if (tarn_impl_seat)
        return true;
    if (!tarn_thread_watch())
        return false;
    uint32_t seat = tarn_stack_pop(&free_seats, &sitters);
    if (!seat) {
        struct sitter *sitter = TARN_NEW(struct sitter);
        seat = sitter ? tarn_table_add(&sitters) : 0;
        if (!seat) {
            TARN_DELETE(struct sitter, sitter);
            return false;
        }
        tarn_list_init(&sitter->locals);
        tarn_table_at(&sitters, seat)->item = sitter;
    }
    sitter_at(seat)->seat = &tarn_impl_seat;
    put_up_signpost(sitter_at(seat), seat);
    tarn_impl_seat = seat;
    return true;
}

static struct tarn_local *seat_in(tarn_pool *pool)
{
    if (!take_seat() || !make_room(pool, tarn_impl_seat))
        return NULL;
    struct tarn_cache **seated = seat_of(pool, tarn_impl_seat);
    if (*seated != &tarn_impl_empty_cache)
        return tarn_local_of(*seated);
    struct tarn_local *local = tarn_local_acquire(pool);
    if (local) {
        local->thread = tarn_this_thread();
        local->seat = tarn_impl_seat;
        tarn_list_append(&sitter_at(local->seat)->locals, &local->link);
        *seated = &local->cache;
    }
    return local;
}

struct tarn_local *tarn_seat_bind(tarn_pool *pool, struct tarn_cache **slot)
{
    if (tarn_thread_exiting)
        return NULL;
    tarn_lock();
    struct tarn_local *local = seat_in(pool);
    if (local && slot) {
        local->slot = slot;
        *slot = &local->cache;
    }
    tarn_unlock();
    return local;
}

static void unbind_slot(struct tarn_local *local)
{
    if (local->slot)
        *local->slot = &tarn_impl_empty_cache;
    local->slot = NULL;
}

static void unseat(struct tarn_local *local)
{
    unbind_slot(local);
    *seat_of(local->pool, local->seat) = &tarn_impl_empty_cache;
    tarn_list_remove(&local->link);
    local->thread = NULL;
}

static struct tarn_local *first_local(struct sitter *sitter)
{
    return tarn_list_empty(&sitter->locals)
               ? NULL
               : TARN_CONTAINER(sitter->locals.next, struct tarn_local, link);
}

static void free_seat(size_t seat)
{
    sitter_at(seat)->seat = NULL;
    take_down_signpost(sitter_at(seat));
    tarn_stack_push(&free_seats, &sitters, (uint32_t)seat);
}

void tarn_seats_clear(tarn_pool *pool)
{
    TARN_EACH_LOCAL (local, pool) {
        if (local->thread)
            unseat(local);
    }
    for (struct seat_table *table = table_of(pool), *next; table; table = next) {
        next = table->outgrown;
        tarn_release(table, table_bytes(table->count), TARN_LINE);
    }
}

static void unbind_slots(struct sitter *sitter)
{
    for (struct tarn_list *link = sitter->locals.next; link != &sitter->locals; link = link->next)
        unbind_slot(TARN_CONTAINER(link, struct tarn_local, link));
}

void tarn_seat_thread_exit(void)
{
    tarn_lock();
    // All before any callback: a hit tells an async function that its thread still has a loop.
    if (tarn_impl_seat)
        unbind_slots(sitter_at(tarn_impl_seat));
    // Releasing may let go of the lock, and a shutdown may then take the seat.
    for (struct tarn_local *local;
         tarn_impl_seat && (local = first_local(sitter_at(tarn_impl_seat)));) {
        unseat(local);
        tarn_local_release(local);
    }
    if (tarn_impl_seat)
        free_seat(tarn_impl_seat);
    tarn_impl_seat = 0;
    tarn_unlock();
}

// The child's copy of another thread's local. No callback may run here, so it stays a cache that
// sleeps for ever, for trims to empty.
static void abandon(struct tarn_local *local)
{
    local->slot = NULL; // The thread's storage will be reused.
    unseat(local);
    local->pool->owners--;
    // If it was in the slow path, its flag stays taken and its objects count as in use.
    if (atomic_load_explicit(&local->busy, memory_order_relaxed)) {
        tarn_local_set_top(local, 0);
        atomic_store_explicit(&local->taken, 0, memory_order_relaxed);
    }
}

void tarn_seats_after_fork(void)
{
    for (size_t seat = last_seat(); seat; seat--) {
        if (seat == tarn_impl_seat || !sitter_at(seat)->seat)
            continue;
        for (struct tarn_local *local; (local = first_local(sitter_at(seat)));)
            abandon(local);
        free_seat(seat);
    }
}

void tarn_seats_shutdown(void)
{
    for (size_t seat = last_seat(); seat; seat--) {
        if (sitter_at(seat)->seat)
            *sitter_at(seat)->seat = 0;
        take_down_signpost(sitter_at(seat));
        TARN_DELETE(struct sitter, sitter_at(seat));
    }
    tarn_table_free(&sitters);
    atomic_store_explicit(&free_seats.head, 0, memory_order_relaxed);
}
