// The chain of rings, by itself: one owner, and thieves.
#include "pool/deque.h"
#include "pool/magazine.h"
#include "support.h"

enum { MAGAZINES = 5 };

static struct tarn_deque deque;
static struct tarn_magazine *magazines[MAGAZINES];
static unsigned pushed;
static int stolen;

static void push(void)
{
    struct tarn_magazine *magazine = model_allocate(sizeof *magazine, sizeof(void *));
    magazine->entry = pushed;
    magazines[pushed++] = magazine;
    ALWAYS(tarn_deque_push(&deque, magazine, true));
}

// Releasing it shows that it was taken exactly once.
static bool use(struct tarn_magazine *magazine)
{
    if (magazine) {
        ALWAYS(magazines[magazine->entry] == magazine);
        model_release(magazine);
    }
    return magazine;
}

// Two pushes short of where the indexes wrap, and then one push.
static void setup(void)
{
    tarn_deque_init(&deque);
    uint64_t index = UINT32_MAX - 1;
    atomic_init(&deque.first.head_tail, index << 32 | index);
    push();
}

static void owner(void)
{
    push();
    push();
    use(tarn_deque_pop(&deque));
    push();
    push();
    use(tarn_deque_pop(&deque));
    use(tarn_deque_pop(&deque));
}

static void thief(void)
{
    model_add(&stolen, use(tarn_deque_steal(&deque)));
}

static void eager_thief(void)
{
    thief();
    thief();
}

static void check(void)
{
    struct tarn_deque_ring *second = atomic_load(&deque.first.next);
    uint32_t tail = (uint32_t)atomic_load(&deque.first.head_tail);
    SOMETIMES(!second);
    SOMETIMES(second && (uint32_t)atomic_load(&second->head_tail) > 0);
    SOMETIMES(tail == 1);
    SOMETIMES(stolen == 3);
    SOMETIMES(model_lost_swaps());
    while (use(tarn_deque_pop(&deque)))
        ;
    ALWAYS(tarn_deque_empty(&deque));
    tarn_deque_free(&deque);
}

SCENARIO(ring) = {setup, {owner, eager_thief, thief}, check, 3, 4};
