// The Treiber stack, with its pops stopped between the look and the commit.
#include "base/stack.h"
#include "check.h"
#include "support/actor.h"

typedef struct {
    struct tarn_stack stack;
    struct tarn_table table;
} pile;

static void push(pile *self, uint32_t index)
{
    tarn_stack_push(&self->stack, &self->table, index);
}

static uint32_t pop(pile *self)
{
    return tarn_stack_pop(&self->stack, &self->table);
}

// Leaves 1 at the bottom and `n` on top.
static void fill(pile *self, uint32_t n)
{
    for (uint32_t index = 1; index <= n; index++) {
        CHECK_EQ(tarn_table_add(&self->table), index);
        push(self, index);
    }
}

TEST(a_stalled_pop_fails_when_its_top_has_left_and_returned)
{
    // The second start makes the tag wrap on the way.
    const uint64_t first_tags[] = {0, UINT32_MAX - 4};
    for (size_t i = 0; i < COUNT_OF(first_tags); i++) {
        pile self = {.stack = {first_tags[i] << 32}};
        fill(&self, 3);
        struct tarn_stack_view stalled = tarn_stack_look(&self.stack, &self.table);
        CHECK(stalled.top == 3 && stalled.next == 2);

        CHECK_EQ(pop(&self), 3);
        CHECK_EQ(pop(&self), 2); // Has an owner now, yet the stalled pop would make it the top.
        push(&self, 3);

        CHECK(!tarn_stack_commit(&self.stack, stalled));
        CHECK_EQ(pop(&self), 3);
        CHECK_EQ(pop(&self), 1);
        CHECK_EQ(pop(&self), 0);
        tarn_table_free(&self.table);
    }
}

static uint64_t tag_of(pile *self)
{
    return tarn_stack_look(&self->stack, &self->table).head >> 32;
}

TEST(every_change_of_the_head_advances_the_tag)
{
    pile self = {0};
    fill(&self, 100);
    CHECK_EQ(tag_of(&self), 100);
    for (uint32_t index = 100; index != 0; index--)
        CHECK_EQ(pop(&self), index);
    CHECK_EQ(tag_of(&self), 200);
    tarn_table_free(&self.table);
}

static void hold_and_return(void *ctx)
{
    pile *self = ctx;
    for (int round = 0; round < 50000; round++) {
        uint32_t held[2] = {pop(self), pop(self)};
        for (size_t i = 0; i < 2; i++) {
            CHECK(held[i]);
            void *volatile *owner = &tarn_table_at(&self->table, held[i])->item;
            CHECK(!*owner);
            *owner = held;
            CHECK(*owner == held);
            *owner = NULL;
            push(self, held[i]);
        }
    }
}

TEST(racing_threads_never_share_or_lose_an_entry)
{
    pile self = {0};
    fill(&self, 4);
    actor *rival = actor_start();
    actor_begin(rival, hold_and_return, &self);
    hold_and_return(&self);
    actor_stop(rival);
    unsigned found = 0;
    for (int i = 0; i < 5; i++)
        found ^= 1U << pop(&self);
    CHECK_EQ(found, 0x1F);
    tarn_table_free(&self.table);
}
