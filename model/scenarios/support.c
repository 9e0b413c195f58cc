#include "support.h"
#include "pool/census.h"
#include "pool/roster.h"

tarn_pool *tested;

struct object {
    bool lent;
};

static void *create_object(void *ctx)
{
    (void)ctx;
    struct object *object = model_allocate(sizeof *object, _Alignof(struct object));
    object->lent = false;
    return object;
}

static void destroy_object(void *block, void *ctx)
{
    (void)ctx;
    const struct object *object = block;
    ALWAYS(!object->lent);
    model_release(block);
}

void pool_open_with(tarn_pool_options options)
{
    options.create = create_object;
    options.destroy = destroy_object;
    tested = tarn_pool_create(&options);
    ALWAYS(tested);
}

void pool_open(size_t max_idle, tarn_trim_policy trim)
{
    pool_open_with((tarn_pool_options){.max_idle = max_idle, .trim = trim});
}

static void *mark(struct object *object, bool lent)
{
    if (object) {
        ALWAYS(object->lent != lent);
        object->lent = lent;
    }
    return object;
}

void *own(void *object)
{
    return mark(object, true);
}

void *disown(void *object)
{
    return mark(object, false);
}

void *borrow(void)
{
    void *object = own(tarn_pool_get(tested));
    ALWAYS(object);
    return object;
}

void *try_borrow(void)
{
    return own(tarn_pool_try_get(tested));
}

void give_back(void *object)
{
    tarn_pool_put(tested, disown(object));
}

void cycle(size_t n)
{
    void *objects[16];
    ALWAYS(n <= COUNT_OF(objects));
    for (size_t i = 0; i < n; i++)
        objects[i] = borrow();
    for (size_t i = 0; i < n; i++)
        give_back(objects[i]);
}

void pool_close(void)
{
    struct tarn_census census = tarn_census(tested);
    size_t capacities = 0;
    size_t spare = tarn_count(&tested->room);
    size_t uncharged = 0;
    TARN_EACH_LOCAL (local, tested) {
        capacities += tarn_count(&local->capacity);
        spare += tarn_count(&local->credits);
        uncharged += 2;
    }
    size_t ceiling = tarn_count(&tested->ceiling);
    ALWAYS(census.idle == tarn_pool_live(tested));
    ALWAYS(census.idle <= ceiling + uncharged);
    ALWAYS(capacities == tarn_count(&tested->cached));
    ALWAYS(ceiling == spare + capacities + census.idle - census.cached);
    ALWAYS(tarn_pool_destroy(tested) == 0);
}

tarn_result parcel(int id)
{
    int *block = model_allocate(sizeof *block, _Alignof(int));
    *block = id;
    return tarn_ok_owned(block, model_release);
}

int unwrap_item(tarn_value item)
{
    int id = *(int *)item.ptr;
    model_release(item.ptr);
    return id;
}

int unwrap(tarn_result result)
{
    ALWAYS(!result.error);
    return unwrap_item(result.value);
}

int unobserved;

static void count_unobserved(const tarn_unobserved *report, void *ctx)
{
    (void)ctx;
    ALWAYS(report->error != TARN_PENDING);
    model_add(&unobserved, 1);
}

static void make_loop(void)
{
    tarn_poll();
}

void use_promise(void)
{
    tarn_promise promise = tarn_promise_create(TARN_CANCEL_AT_ONCE);
    ALWAYS(tarn_promise_complete(promise, parcel(0)));
    unwrap(tarn_take(tarn_promise_task(promise)));
}

void warm_up(unsigned threads, void (*use)(void))
{
    tarn_on_unobserved(count_unobserved, NULL);
    for (unsigned thread = 0; thread < threads; thread++) {
        model_as(thread, make_loop);
        model_as(thread, use);
    }
}
