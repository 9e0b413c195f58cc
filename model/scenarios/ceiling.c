// The ceiling: however puts, growth and checks race, pool_close finds every credit.
#include "pool/pool.h"
#include "support.h"

static void *held[2][3];

static void hold(void)
{
    for (size_t i = 0; i < COUNT_OF(held[0]); i++)
        held[model_thread()][i] = borrow();
}

static void put_and_get(void)
{
    for (size_t i = 0; i < COUNT_OF(held[0]); i++)
        give_back(held[model_thread()][i]);
    cycle(2);
}

// Two threads put more than fits, grow their caches, and take each other's objects and credits.

static void setup_fixed(void)
{
    pool_open(3, TARN_TRIM_NEVER);
    model_as(0, hold);
    model_as(1, hold);
}

static void check_fixed(void)
{
    SOMETIMES(model_ran("tarn_object_turn_away"));
    SOMETIMES(model_ran("tarn_deque_steal"));
    SOMETIMES(model_ran("recall_credits") && model_lost_swaps());
    ALWAYS(tarn_pool_inspect(tested).ceiling == 3);
    pool_close();
}

SCENARIO(ceiling_fixed) = {setup_fixed, {put_and_get, put_and_get}, check_fixed, 2, 3};

// A real-time handle asks for the whole ceiling, while another thread fills it and cycles objects.

static tarn_cache *handle;

static void setup_handle(void)
{
    pool_open(2, TARN_TRIM_NEVER);
    model_as(0, hold);
}

static void open_handle(void)
{
    handle = tarn_cache_open(tested, 2);
    ALWAYS(handle);
}

static void check_handle(void)
{
    SOMETIMES(model_ran("tarn_os_nap"));
    SOMETIMES(!model_ran_on(1, "tarn_object_create"));
    tarn_cache_close(handle);
    pool_close();
}

SCENARIO(ceiling_handle) = {setup_handle, {put_and_get, open_handle}, check_handle, 2, 3};

// After a turn-away, two threads create and so raise the ceiling, while a check lowers it.

static void turn_away(void)
{
    cycle(4);
    ALWAYS(tarn_pool_inspect(tested).turned_away);
    tarn_pool_clear(tested);
}

static void take_seat(void)
{
    ALWAYS(!try_borrow());
}

static void setup_adaptive(void)
{
    ALWAYS(tarn_settings_parse("TARN_START_CEILING", "1"));
    pool_open(0, TARN_TRIM_NEVER);
    model_as(0, turn_away);
    model_as(1, take_seat);
}

static void create(void)
{
    held[model_thread()][0] = borrow();
}

static void trim(void)
{
    tarn_pool_trim(tested);
}

static void check_adaptive(void)
{
    size_t ceiling = tarn_pool_inspect(tested).ceiling;
    SOMETIMES(ceiling == 8);
    SOMETIMES(ceiling == 4 && model_ran_on(2, "take_up_to"));
    SOMETIMES(model_lost_swaps());
    ALWAYS(ceiling <= 8);
    give_back(held[0][0]);
    give_back(held[1][0]);
    pool_close();
}

SCENARIO(ceiling_adaptive) = {setup_adaptive, {create, create, trim}, check_adaptive, 1, 2};
