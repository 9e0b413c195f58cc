// A user's program, for memory checkers to judge. Its argument names what it does.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tarn/tarn.h>

typedef struct {
    volatile int value;
    char *owned;
} thing;

static void free_owned(void *object, void *ctx)
{
    (void)ctx;
    free(((thing *)object)->owned);
}

TARN_POOL(things, thing, .destroy = free_owned);

static int use_after_put(void)
{
    thing *stale = things_get();
    things_put(stale);
    thing *next = things_get(); // Without a quarantine this would be `stale`, and hide the fault.
    int value = stale->value;   // use_after_put
    things_put(next);
    return value;
}

static int use_of_an_array(void)
{
    volatile char *array = tarn_array_rent(100);
    array[99] = 0;
    tarn_array_return((void *)(uintptr_t)array, 100); // NOLINT(performance-no-int-to-ptr)
    return array[99];                                 // use_of_an_array
}

static int use_of_a_buffer(void)
{
    tarn_buffer *buffer = tarn_buffer_get();
    if (!tarn_buffer_printf(buffer, "%500d", 1))
        return 1;
    volatile char *data = buffer->data;
    tarn_buffer_put(buffer);
    return data[0] == 'x'; // use_of_a_buffer
}

static TARN_ASYNC(child, (volatile int *, result))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    *result = 0; // use_of_a_frame
    TARN_END;
}

static TARN_ASYNC(parent, (bool, waits))
{
    TARN_BEGIN(int result;);
    if (waits)
        TARN_TRY(child(&self->result));
    else
        tarn_forget(child(&self->result));
    TARN_END;
}

static int use_of_a_frame(void)
{
    tarn_forget(parent(false));
    tarn_forget(parent(true));
    tarn_tick();
    return 0;
}

// Idle objects own memory at exit, and have bytes that were never written.
static int correct(void)
{
    for (int round = 0; round < 30; round++) {
        thing *object = things_get();
        if (!object->owned)
            object->owned = malloc(33);
        things_put(object);
        tarn_array_return(tarn_array_rent(300), 300);
        tarn_forget(parent(true));
        tarn_tick();
    }
    return 0;
}

static int shuts_down(void)
{
    return correct() || tarn_shutdown();
}

// They have been through the caches and magazines, so stale pointers to them lie about.
static int leaks(void)
{
    static void *objects[200];
    for (int round = 0; round < 3; round++) {
        tarn_pool_put_many(things_pool(), objects, 200);
        tarn_pool_get_many(things_pool(), objects, 200);
    }
    tarn_pool_put_many(things_pool(), objects + 100, 100);
    memset(objects, 0, sizeof objects);
    return 0;
}

static int settings(void)
{
    tarn_settings now = tarn_settings_get();
    return printf("check %d pooling %d\n", now.check, now.pooling) < 0;
}

// Before anything has read the settings.
static int takes_twice(void)
{
    tarn_task task = tarn_ready(tarn_ok());
    tarn_forget(task);
    return tarn_take(task).error;
}

#define DEED(name)  \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } deeds[] = {DEED(use_after_put),  DEED(use_of_an_array), DEED(use_of_a_buffer),
                 DEED(use_of_a_frame), DEED(correct),         DEED(shuts_down),
                 DEED(leaks),          DEED(settings),        DEED(takes_twice)};
    for (size_t i = 0; argc == 2 && i < sizeof deeds / sizeof *deeds; i++)
        if (strcmp(argv[1], deeds[i].name) == 0)
            return deeds[i].run();
    return 2;
}
