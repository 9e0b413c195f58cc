// A slot retires before its generation wraps, so no handle ever comes back to life.
#include "check.h"
#include "support/tasks.h"
#include "task/loop.h"

enum { USES_LEFT = 3 };

static uint32_t slot_of(tarn_task task)
{
    return (uint32_t)task.body_;
}

// Ages an idle object, as two billion uses would.
static void wear(tarn_core *core)
{
    uint64_t generation = (uint64_t)(TARN_LAST_GENERATION - USES_LEFT) << 32;
    core->id = generation | (uint32_t)core->id;
    TARN_STORE_RELAXED_(&tarn_impl_slot_at(core->id)->state, generation);
}

// Runs one task to its end. With `held`, a cancel is the last to let go of its object.
static tarn_task use_once(size_t way, bool held)
{
    pledge made = pledge_stubborn();
    tarn_task task = wrap(way, made.task);
    if (held)
        on_new_thread(cancel_step, &task);
    pledge_keep(made, 0);
    CHECK_ERROR(task, 0);
    tarn_poll();
    return task;
}

TASK_TEST(a_worn_slot_serves_its_last_tasks_and_is_never_used_again)
{
    for (size_t i = 0; i < 2 * (size_t)WRAPPERS; i++) {
        tarn_task first = use_once(i / 2, false), last[USES_LEFT];
        wear(tarn_impl_slot_at(first.body_)->core);
        for (size_t use = 0; use < USES_LEFT; use++) {
            last[use] = use_once(i / 2, i % 2);
            CHECK_EQ(slot_of(last[use]), slot_of(first));
        }

        tarn_task later[300];
        for (size_t k = 0; k < COUNT_OF(later); k++) {
            later[k] = wrap(k % WRAPPERS, pledge_make().task);
            CHECK(slot_of(later[k]) != slot_of(first));
        }
        CHECK_ERROR(first, TARN_STALE);
        for (size_t use = 0; use < USES_LEFT; use++)
            CHECK_ERROR(last[use], TARN_STALE);
        tarn_task all = tarn_when_all(later, COUNT_OF(later), NULL);
        CHECK(tarn_cancel(all));
        CHECK_ERROR(all, TARN_CANCELLED);
    }
}

TASK_TEST(a_worn_slot_does_not_wear_out_the_library_s_next_life)
{
    wear(tarn_impl_slot_at(use_once(0, false).body_)->core);
    CHECK_EQ(tarn_shutdown(), 0);
    tarn_task first = use_once(0, false);
    for (int i = 0; i < 100; i++)
        CHECK_EQ(slot_of(use_once(0, false)), slot_of(first));
}

static void note_loop(void *id)
{
    *(tarn_loop_id *)id = tarn_loop_current();
    CHECK_EQ(tarn_wait(relay(tarn_yield(), NULL)).error, 0);
}

TASK_TEST(a_worn_loop_retires_too)
{
    tarn_loop_id first, later;
    on_new_thread(note_loop, &first);
    wear(&tarn_loop_at(first.id_)->core);
    for (int use = 0; use < 2 * USES_LEFT; use++) {
        on_new_thread(note_loop, &later);
        CHECK_EQ((uint32_t)later.id_ == (uint32_t)first.id_, use < USES_LEFT);
        CHECK(!tarn_loop_find(first.id_) && !tarn_loop_find(later.id_));
    }
}
