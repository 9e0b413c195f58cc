// Groups.
#include "common.h"
#include "support/random.h"

#define CHECK_ADDS(group, task) CHECK_EQ(tarn_group_add(group, task, NULL), 0)

static tarn_group *keeping_group(void)
{
    return tarn_group_create(&(tarn_group_options){.keep_outcomes = true});
}

static pledge add_pledge(tarn_group *group, pledge made, void *tag)
{
    CHECK_EQ(tarn_group_add(group, made.task, tag), 0);
    return made;
}

TASK_TEST(members_are_forgotten_as_they_end)
{
    counter drops = 0, ends = 0;
    tarn_group *group = tarn_group_create(NULL);
    CHECK_ERROR(tarn_group_join(group), 0);
    CHECK_ERROR(tarn_group_next(group, NULL), TARN_INVALID);
    pledge member = add_pledge(group, pledge_make(), NULL);
    CHECK_ADDS(group, tarn_ready(owned(&drops)));
    CHECK_ADDS(group, finished(owned(&drops)));
    CHECK_ADDS(group, tarn_next_frame());
    CHECK(tarn_group_size(group) == 2 && counter_read(&drops) == 2);

    tarn_task join = tarn_group_join(group);
    CHECK(tarn_cancel(join) && !tarn_done(member.task));
    CHECK_ERROR(join, TARN_CANCELLED);
    join = tarn_group_join(group);
    pledge_break(member, EIO);
    CHECK_REPORT(EIO, "promise");
    CHECK_EQ(tarn_wait(join).error, TARN_INVALID);
    tarn_tick();
    CHECK_ERROR(join, 0);
    CHECK_EQ(totals_of("promise").in_use, 0);
    tarn_group_close(group, count_call, &ends);
    tarn_group_close(NULL, count_call, &ends);
    CHECK_EQ(counter_read(&ends), 1);
}

TASK_TEST(a_task_that_is_not_the_callers_is_refused_and_left_alone)
{
    tarn_group *group = tarn_group_create(NULL);
    pledge member = add_pledge(group, pledge_stubborn(), NULL);
    tarn_group_close(group, NULL, NULL);
    pledge other = pledge_make();
    tarn_forget(other.task);
    CHECK_EQ(tarn_group_add(group, other.task, NULL), TARN_BUSY);
    pledge_keep(other, 0);
    CHECK_EQ(tarn_group_add(group, other.task, NULL), TARN_STALE);
    CHECK_EQ(tarn_group_size(group), 1);
    pledge_keep(member, 0);
}

TASK_TEST(outcomes_come_in_finishing_order_with_their_tags)
{
    tarn_group *group = keeping_group();
    pledge members[3];
    void *tag = NULL;
    CHECK_ERROR(tarn_group_next(group, &tag), TARN_CLOSED);
    for (size_t i = 0; i < 3; i++)
        members[i] = add_pledge(group, pledge_make(), &members[i]);
    tarn_task next = tarn_group_next(group, &tag);
    CHECK(tarn_cancel(next));
    CHECK_ERROR(next, TARN_CANCELLED);
    pledge_break(members[2], EIO);
    pledge_keep(members[0], 10);
    CHECK_EQ(totals_of("group member").in_use, 3);
    CHECK_ERROR(tarn_group_next(group, &tag), EIO);
    CHECK(tag == &members[2]);
    CHECK_VALUE(tarn_group_next(group, NULL), 10);
    CHECK_EQ(totals_of("group member").in_use, 1);

    next = tarn_group_next(group, &tag);
    tarn_task one_too_many = tarn_group_next(group, NULL);
    pledge_keep(members[1], 11);
    CHECK_VALUE(next, 11);
    CHECK(tag == &members[1]);
    CHECK_ERROR(one_too_many, TARN_CLOSED);
    CHECK_EQ(totals_of("group member").in_use, 0);

    CHECK_ADDS(group, tarn_next_frame());
    next = tarn_group_next(group, NULL);
    CHECK_EQ(tarn_wait(next).error, TARN_INVALID);
    tarn_group_close(group, NULL, NULL);
    CHECK_ERROR(next, TARN_CANCELLED);
}

static void expect_two(void *count)
{
    CHECK_EQ(counter_add(count, 1), 2);
}

TASK_TEST(kept_outcomes_are_forgotten_before_the_end)
{
    counter drops = 0;
    tarn_group *group = keeping_group();
    CHECK_ADDS(group, finished(owned(&drops)));
    CHECK_ADDS(group, finished(tarn_fail(EIO)));
    pledge member = add_pledge(group, pledge_stubborn(), NULL);
    tarn_group_close(group, expect_two, &drops);
    CHECK_NO_REPORT();
    CHECK(tarn_promise_complete(member.promise, owned(&drops)));
    CHECK_REPORT(EIO, "promise");
    CHECK_EQ(counter_read(&drops), 3);
}

TASK_TEST(a_cancel_reaches_only_the_present_members_and_a_failure_later_ones_too)
{
    tarn_group *group = tarn_group_create(&(tarn_group_options){.cancel_on_failure = true});
    CHECK_ADDS(group, pledge_make().task);
    tarn_group_cancel(group);
    CHECK_EQ(tarn_group_size(group), 0);
    pledge failing = add_pledge(group, pledge_make(), NULL);
    CHECK_ADDS(group, pledge_make().task);
    CHECK_EQ(tarn_group_size(group), 2);
    pledge_break(failing, EIO);
    CHECK_REPORT(EIO, "promise");
    CHECK_ADDS(group, pledge_make().task);
    CHECK_EQ(tarn_group_size(group), 0);
    tarn_group_close(group, NULL, NULL);
}

typedef struct {
    tarn_group *scripts;
    int cleanups;
    counter *deaths;
} entity;

static void bury(void *ctx)
{
    entity *dead = ctx;
    CHECK_EQ(dead->cleanups, 2);
    counter_add(dead->deaths, 1);
    free(dead);
}

static TARN_ASYNC(script, (entity *, own), (entity *, victim))
{
    TARN_BEGIN();
    TARN_TRY(tarn_next_frame());
    if (victim)
        tarn_group_close(victim->scripts, bury, victim);
    TARN_TRY(tarn_delay_frames(1000));
    TARN_FINALLY;
    TARN_AWAIT(tarn_next_frame());
    CHECK_ADDS(own->scripts, pledge_make().task);
    own->cleanups++;
    TARN_END;
}

TASK_TEST(a_script_can_destroy_its_own_entity_or_another)
{
    counter deaths = 0;
    static entity *entities[2];
    for (size_t i = 0; i < 2; i++) {
        entities[i] = malloc(sizeof(entity));
        CHECK(entities[i]);
        *entities[i] = (entity){tarn_group_create(NULL), 0, &deaths};
    }
    for (size_t i = 0; i < 2; i++) {
        CHECK_ADDS(entities[0]->scripts, script(entities[0], entities[i]));
        CHECK_ADDS(entities[1]->scripts, script(entities[1], NULL));
    }
    tarn_tick();
    CHECK_EQ(counter_read(&deaths), 0);
    tarn_tick();
    CHECK_EQ(counter_read(&deaths), 2);
}

TASK_TEST(closing_cancels_very_many_members)
{
    counter cleanups = 0, ends = 0;
    tarn_group *group = tarn_group_create(NULL);
    for (int i = 0; i < VERY_MANY; i++)
        CHECK_ADDS(group, relay(tarn_next_frame(), &cleanups));
    tarn_group_close(group, count_call, &ends);
    CHECK(counter_read(&cleanups) == VERY_MANY && counter_read(&ends) == 1);
}

enum { CHURNED = 20000 };

static pledge churned[CHURNED];
static const pledge *last_cancelled;
static size_t cancels;

static void note_cancel(void *member)
{
    CHECK(!last_cancelled || last_cancelled < (const pledge *)member);
    last_cancelled = member;
    cancels++;
}

// Most members end, each from among the `window` oldest, and a wait may look at the group
// meanwhile. A cancel must then reach the rest.
static void churn(uint64_t seed)
{
    static size_t order[CHURNED];
    size_t added = 1 + random_below(&seed, CHURNED / 5);
    size_t window = random_below(&seed, 2) ? 1 + random_below(&seed, added) : 1;
    size_t looked_at = added - random_below(&seed, added / 3 + 1);
    size_t ended = looked_at + random_below(&seed, 2) * random_below(&seed, added - looked_at + 1);
    tarn_group *group = random_below(&seed, 4) ? tarn_group_create(NULL) : keeping_group();
    CHECK_ADDS(group, tarn_next_frame());
    tarn_task join = tarn_group_join(group);
    for (size_t i = 0; i < added; i++) {
        churned[i] = add_pledge(group, pledge_make(), NULL);
        CHECK(tarn_promise_on_cancel(churned[i].promise, note_cancel, &churned[i]));
        order[i] = i;
    }
    for (size_t i = 0; i < ended; i++) {
        size_t pick = i + random_below(&seed, window < added - i ? window : added - i);
        pledge_keep(churned[order[pick]], 0);
        order[pick] = order[i];
        if (i == looked_at)
            CHECK_EQ(tarn_wait(join).error, TARN_INVALID);
    }
    CHECK_EQ(tarn_group_size(group), 1 + added - ended);
    last_cancelled = NULL;
    cancels = 0;
    tarn_group_close(group, NULL, NULL);
    CHECK_EQ(cancels, added - ended);
    CHECK_ERROR(join, 0);
}

TASK_TEST(a_cancel_reaches_every_member_in_order_at_any_stage_of_a_sweep)
{
    for (uint64_t seed = 1; seed <= 150; seed++)
        churn(seed);
}

static void add_bytes_in_use(const tarn_pool_info *info, void *sum)
{
    *(size_t *)sum += info->in_use * info->size;
}

static size_t bytes_in_use(void)
{
    size_t sum = 0;
    tarn_pools_visit(add_bytes_in_use, &sum);
    return sum;
}

TASK_TEST(a_long_lived_member_does_not_keep_the_memory_of_those_that_have_ended)
{
    tarn_group *group = tarn_group_create(NULL);
    add_pledge(group, pledge_make(), NULL);
    size_t before = bytes_in_use();
    for (size_t i = 0; i < CHURNED; i++)
        pledge_keep(add_pledge(group, pledge_make(), NULL), 0);
    CHECK_EQ(bytes_in_use(), before);

    for (size_t i = 0; i < CHURNED; i++)
        churned[i] = add_pledge(group, pledge_make(), NULL);
    for (size_t i = 0; i < CHURNED; i++)
        pledge_keep(churned[i], 0);
    CHECK(bytes_in_use() <= before + 8192); // Their ids took 160,000.
    pledge_keep(add_pledge(group, pledge_make(), NULL), 0);
    CHECK_EQ(bytes_in_use(), before);
    tarn_group_close(group, NULL, NULL);
}

typedef struct {
    tarn_group *group;
    counter ends;
} closing;

static void close_step(void *ctx)
{
    closing *self = ctx;
    tarn_group_close(self->group, count_call, &self->ends);
}

TASK_TEST(the_end_comes_on_the_closing_thread_and_waits_for_a_last_moment_member)
{
    closing self = {.group = tarn_group_create(NULL)};
    pledge member = add_pledge(self.group, pledge_stubborn(), NULL);
    close_step(&self);
    on_new_thread(keep_step, &member);
    member = add_pledge(self.group, pledge_stubborn(), NULL);
    tarn_poll();
    on_new_thread(keep_step, &member);
    CHECK(counter_read(&self.ends) == 0 && tarn_loop_pending() == 1);
    tarn_poll();
    CHECK_EQ(counter_read(&self.ends), 1);
}

TASK_TEST(or_on_any_if_that_one_has_exited)
{
    for (int exits_first = 0; exits_first < 2; exits_first++) {
        closing self = {.group = tarn_group_create(NULL)};
        pledge member = add_pledge(self.group, pledge_stubborn(), NULL);
        actor *closer = actor_start();
        actor_run(closer, close_step, &self);
        if (exits_first)
            actor_stop(closer);
        pledge_keep(member, 0);
        if (!exits_first)
            actor_stop(closer);
        CHECK_EQ(counter_read(&self.ends), 1);
    }
}
