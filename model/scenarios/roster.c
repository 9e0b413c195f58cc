// Offers: an owner makes one while takers, who found none, clear its bit.
#include "pool/roster.h"
#include "pool/ceiling.h"
#include "pool/spares.h"
#include "pool/stock.h"
#include "pool/victim.h"
#include "support.h"

static tarn_cache *handle;
static struct tarn_local *owner;
static enum tarn_offer offer;
static void *object; // Lent, or NULL.
static int found;

static void open_owner(size_t max_idle, enum tarn_offer of)
{
    pool_open(max_idle, TARN_TRIM_NEVER);
    handle = tarn_cache_open(tested, 0);
    owner = tarn_local_of(handle);
    offer = of;
}

static void stock(void)
{
    ALWAYS(tarn_stock_keep(tested, owner, object));
    object = NULL;
}

static void unstock(void)
{
    ALWAYS(tarn_stock_take(tested, owner, &object, 1) == 1);
}

// Leaves the bits for objects and credits set, with nothing behind them.
static void setup(enum tarn_offer of)
{
    open_owner(1, of);
    object = tarn_pool_get(tested);
    stock();
    unstock();
    ALWAYS(tarn_credits_take(tested, owner, 1) == 1);
}

static void find(void)
{
    model_add(&found, tarn_roster_find(tested, offer, NULL) == owner);
}

static void finish(void)
{
    SOMETIMES(found == 0);
    SOMETIMES(found == 2);
    SOMETIMES(model_ran_on(1, "tarn_roster_offer")); // Its second look found the offer.
    ALWAYS(tarn_roster_find(tested, offer, NULL) == owner);
    tarn_pool_discard(tested, object);
    tarn_cache_close(handle);
    pool_close();
}

static void setup_objects(void)
{
    setup(TARN_OFFER_OBJECTS);
    tarn_credits_give(tested, 1);
}

SCENARIO(roster_objects) = {setup_objects, {stock, find, find}, finish, 4, 6};

static void setup_credits(void)
{
    setup(TARN_OFFER_CREDITS);
}

static void keep_credit(void)
{
    tarn_credits_keep(owner, 1);
}

SCENARIO(roster_credits) = {setup_credits, {keep_credit, find, find}, finish, 4, 6};

static struct tarn_magazine *empty;

static void keep_magazine(void)
{
    tarn_spares_keep(owner, empty);
}

static void setup_magazines(void)
{
    open_owner(1, TARN_OFFER_MAGAZINES);
    empty = tarn_magazine_make(&tested->rack, TARN_LARGE);
    keep_magazine();
    ALWAYS(tarn_magazine_for(tested, NULL, TARN_LARGE_LOAD, false) == empty);
}

SCENARIO(roster_magazines) = {setup_magazines, {keep_magazine, find, find}, finish, 4, 6};

// A thread draws one of two aged objects, and hides the other for a moment.
static void setup_aged(void)
{
    open_owner(2, TARN_OFFER_AGED);
    void *objects[2];
    ALWAYS(tarn_pool_get_many(tested, objects, 2) == 2);
    ALWAYS(tarn_credits_take(tested, NULL, 2) == 2);
    tarn_victim_add(tested, owner, tarn_magazine_load(tested, objects, 2));
}

SCENARIO(roster_aged) = {setup_aged, {unstock, find, find}, finish, 4, 5};
