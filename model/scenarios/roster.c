// Offers: an owner makes one while takers, who found none, clear its bit.
#include "pool/roster.h"
#include "pool/ceiling.h"
#include "pool/spares.h"
#include "pool/stock.h"
#include "pool/victim.h"
#include "support.h"

static tarn_cache *handle;
static struct tarn_local *owner;
static void *object;
static int found;

static void stock(void)
{
    ALWAYS(tarn_stock_keep(tested, owner, object));
}

static void unstock(void)
{
    ALWAYS(tarn_stock_take(tested, owner, &object, 1) == 1);
}

// Leaves both bits set, with nothing behind them.
static void setup(void)
{
    pool_open(1, TARN_TRIM_NEVER);
    handle = tarn_cache_open(tested, 0);
    owner = tarn_local_of(handle);
    object = tarn_pool_get(tested);
    stock();
    unstock();
    ALWAYS(tarn_credits_take(tested, owner, 1) == 1);
}

static void finish(enum tarn_offer offer)
{
    SOMETIMES(found == 0);
    SOMETIMES(found == 2);
    SOMETIMES(model_ran_on(1, "tarn_roster_offer")); // Its second look found the offer.
    ALWAYS(tarn_roster_find(tested, offer, NULL) == owner);
    tarn_cache_close(handle);
    pool_close();
}

static void setup_objects(void)
{
    setup();
    tarn_credits_give(tested, 1);
}

static void find_objects(void)
{
    model_add(&found, tarn_roster_find(tested, TARN_OFFER_OBJECTS, NULL) == owner);
}

static void check_objects(void)
{
    finish(TARN_OFFER_OBJECTS);
}

SCENARIO(roster_objects) = {
    setup_objects, {stock, find_objects, find_objects}, check_objects, 4, 6};

static void keep_credit(void)
{
    tarn_credits_keep(owner, 1);
}

static void find_credits(void)
{
    model_add(&found, tarn_roster_find(tested, TARN_OFFER_CREDITS, NULL) == owner);
}

static void check_credits(void)
{
    tarn_pool_discard(tested, object);
    finish(TARN_OFFER_CREDITS);
}

SCENARIO(roster_credits) = {setup, {keep_credit, find_credits, find_credits}, check_credits, 4, 6};

static struct tarn_magazine *empty;

static void keep_magazine(void)
{
    tarn_spares_keep(owner, empty);
}

static void setup_magazines(void)
{
    setup_objects();
    empty = tarn_magazine_make(&tested->rack, TARN_LARGE);
    keep_magazine();
    ALWAYS(tarn_magazine_for(tested, NULL, TARN_LARGE_LOAD, false) == empty);
}

static void find_magazines(void)
{
    model_add(&found, tarn_roster_find(tested, TARN_OFFER_MAGAZINES, NULL) == owner);
}

static void check_magazines(void)
{
    tarn_pool_discard(tested, object);
    finish(TARN_OFFER_MAGAZINES);
}

SCENARIO(roster_magazines) = {
    setup_magazines, {keep_magazine, find_magazines, find_magazines}, check_magazines, 4, 6};

// A thread draws one of two aged objects, and hides the other for a moment.

static void *drawn;

static void setup_aged(void)
{
    pool_open(2, TARN_TRIM_NEVER);
    handle = tarn_cache_open(tested, 0);
    owner = tarn_local_of(handle);
    void *objects[2];
    ALWAYS(tarn_pool_get_many(tested, objects, 2) == 2);
    ALWAYS(tarn_credits_take(tested, NULL, 2) == 2);
    tarn_victim_add(tested, owner, tarn_magazine_load(tested, objects, 2));
}

static void draw_aged(void)
{
    ALWAYS(tarn_stock_take(tested, owner, &drawn, 1) == 1);
}

static void find_aged(void)
{
    model_add(&found, tarn_roster_find(tested, TARN_OFFER_AGED, NULL) == owner);
}

static void check_aged(void)
{
    tarn_pool_discard(tested, drawn);
    finish(TARN_OFFER_AGED);
}

SCENARIO(roster_aged) = {setup_aged, {draw_aged, find_aged, find_aged}, check_aged, 4, 5};
