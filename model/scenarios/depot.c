// The depot and the rack: stacks of magazines, linked through a table that grows.
#include "pool/spares.h"
#include "support.h"

static tarn_pool bare; // Only its rack is used.
static struct tarn_shelf depot;
static int taken;

static void deposit(void)
{
    void *object = model_allocate(1, 1);
    struct tarn_magazine *magazine = tarn_magazine_load(&bare, &object, 1);
    ALWAYS(magazine);
    tarn_shelf_push(&depot, &bare.rack, magazine);
}

static bool unpack(struct tarn_magazine *magazine)
{
    if (!magazine)
        return false;
    void *object;
    ALWAYS(tarn_magazine_unload(magazine, &object, 1) == 1);
    model_release(object);
    tarn_rack_put(&bare.rack, magazine);
    return true;
}

static void withdraw(void)
{
    model_add(&taken, unpack(tarn_shelf_pop(&depot, &bare.rack)));
}

static void drain(void)
{
    while (unpack(tarn_shelf_pop(&depot, &bare.rack)))
        ;
    ALWAYS(atomic_load(&depot.objects) == 0);
    tarn_rack_free(&bare.rack);
}

// A popper stalls while another thread takes two magazines and puts the first back.

static void deposit_three(void)
{
    deposit();
    deposit();
    deposit();
}

static void shuffle(void)
{
    struct tarn_magazine *first = tarn_shelf_pop(&depot, &bare.rack);
    struct tarn_magazine *second = tarn_shelf_pop(&depot, &bare.rack);
    tarn_shelf_push(&depot, &bare.rack, first);
    unpack(second);
}

static void check_aba(void)
{
    SOMETIMES(model_lost_swaps() >= 2);
    drain();
}

SCENARIO(depot_aba) = {deposit_three, {withdraw, shuffle, deposit}, check_aba, 3, 4};

// Two threads grow the table at once, while a third frees the empty magazines.

static void deposit_and_withdraw(void)
{
    deposit();
    withdraw();
}

static size_t shed;

static void withdraw_and_shed(void)
{
    withdraw();
    shed = tarn_spares_shed(&bare, SIZE_MAX);
}

static void check_growth(void)
{
    SOMETIMES(model_ran_on(0, "tarn_release")); // It lost the race to add a segment.
    SOMETIMES(shed == 3);
    SOMETIMES(shed && atomic_load(&bare.rack.table.last) == 1);
    drain();
}

SCENARIO(depot_growth) = {
    deposit, {deposit_and_withdraw, deposit_and_withdraw, withdraw_and_shed}, check_growth, 2, 3};
