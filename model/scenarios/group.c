// A group whose members end on several threads, some of them without its lock.
#include "support.h"

enum { MEMBERS = 3 };

static tarn_group *group;
static tarn_promise members[MEMBERS];
static bool done[MEMBERS]; // Plain, so a join or end that is not ordered after a member is a race.
static int joins, ends;

static void use_group(void)
{
    tarn_group *spare = tarn_group_create(NULL);
    ALWAYS(spare);
    use_promise();
    tarn_group_close(spare, NULL, NULL);
}

static void add(size_t i)
{
    ALWAYS(!tarn_group_add(group, tarn_promise_task(members[i]), NULL));
}

static void setup_members(size_t added)
{
    warm_up(MODEL_THREADS, use_group);
    group = tarn_group_create(NULL);
    ALWAYS(group);
    for (size_t i = 0; i < MEMBERS; i++)
        members[i] = tarn_promise_create(TARN_CANCEL_BY_PRODUCER);
    for (size_t i = 0; i < added; i++)
        add(i);
}

static void end_member(size_t i)
{
    done[i] = true;
    ALWAYS(tarn_promise_complete(members[i], parcel((int)i)));
}

static void end_first(void)
{
    end_member(0);
}

static void end_second(void)
{
    end_member(1);
}

static void end_third(void)
{
    end_member(2);
}

static void note_all_done(void *count)
{
    ALWAYS(done[0] && done[1] && done[2]);
    ++*(int *)count;
}

static void joined(tarn_result result, void *count)
{
    ALWAYS(!result.error);
    note_all_done(count);
}

// The join comes once, after every member.

static void setup_join(void)
{
    setup_members(MEMBERS);
    ALWAYS(!tarn_then_inline(tarn_group_join(group), joined, &joins));
}

static void check_join(void)
{
    SOMETIMES(!model_ran_on(0, "count_member_out"));
    SOMETIMES(model_ran_on(0, "joined"));
    ALWAYS(joins == 1 && !tarn_group_size(group));
    tarn_group_close(group, NULL, NULL);
}

SCENARIO(group_join) = {setup_join, {end_first, end_second, end_third}, check_join, 2, 3};

// A member is added, and the group closed, while all three end.

static void setup_close(void)
{
    setup_members(MEMBERS - 1);
}

static void add_and_close(void)
{
    add(2);
    tarn_task join = tarn_group_join(group);
    tarn_group_close(group, note_all_done, &ends);
    joined(tarn_wait(join), &joins);
}

static void end_second_and_third(void)
{
    end_second();
    end_third();
}

static void poll_once(void)
{
    tarn_poll();
}

static void check_close(void)
{
    SOMETIMES(!model_ran_on(1, "count_member_out"));
    SOMETIMES(model_ran_on(0, "count_member_out"));
    SOMETIMES(model_ran_on(1, "send_ending"));
    model_as(0, poll_once);
    ALWAYS(joins == 1 && ends == 1);
}

SCENARIO(group_close) = {
    setup_close, {add_and_close, end_first, end_second_and_third}, check_close, 2, 3};

// A member slips out before its add has counted it in.

static tarn_promise others[2];

static void setup_add(void)
{
    setup_members(MEMBERS - 1);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        others[i] = tarn_promise_create(TARN_CANCEL_AT_ONCE);
        ALWAYS(!tarn_group_add(group, tarn_promise_task(others[i]), NULL));
    }
    // The tally is now past a stride, and off it.
    ALWAYS(tarn_promise_complete(others[0], tarn_ok()));
    ALWAYS(!tarn_then_inline(tarn_group_join(group), joined, &joins));
}

static void add_third(void)
{
    add(2);
}

static void check_add(void)
{
    SOMETIMES(model_ran_on(1, "notify_group") && !model_ran_on(1, "count_member_out"));
    ALWAYS(tarn_group_size(group) == 2);
    end_second();
    ALWAYS(!joins);
    tarn_group_close(group, NULL, NULL);
    ALWAYS(joins == 1);
}

SCENARIO(group_add) = {setup_add, {add_third, end_third, end_first}, check_add, 2, 3};
