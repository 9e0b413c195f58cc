// What a spike of tasks leaves behind, with the system's own allocator.
#include "check.h"
#include "support/tasks.h"
#include <sys/mman.h>
#include <unistd.h>

enum { SPIKE = 3 * TARN_NEAR_SLOTS_ };

static pledge before[SPIKE], after[SPIKE];

static bool slot_is_resident(pledge made)
{
    char *slot = (char *)tarn_impl_slot_at(made.task.body_);
    unsigned char resident;
    CHECK_EQ(mincore(slot - (uintptr_t)slot % (uintptr_t)getpagesize(), 1, &resident), 0);
    return resident & 1;
}

TEST(its_slots_go_back_to_the_system_and_its_handles_stay_stale)
{
    CHECK(tarn_set_allocator(NULL));
    for (size_t i = 0; i < SPIKE; i++)
        before[i] = pledge_make();
    pledge middle = before[2 * TARN_NEAR_SLOTS_ + TARN_SLOT_CHUNK_ / 2];
    CHECK(slot_is_resident(middle));
    for (size_t i = 0; i < SPIKE; i++) {
        pledge_keep(before[i], 1);
        CHECK_VALUE(before[i].task, 1);
    }
    CHECK(!slot_is_resident(middle));

    for (size_t i = 0; i < SPIKE; i++) {
        CHECK_EQ(tarn_status(before[i].task), TARN_TASK_STALE);
        after[i] = pledge_make();
    }
    for (size_t i = 0; i < SPIKE; i++) {
        CHECK(!tarn_promise_complete(before[i].promise, tarn_ok()));
        CHECK(!tarn_cancel(before[i].task));
    }
    for (size_t i = 0; i < SPIKE; i++) {
        pledge_keep(after[i], 2);
        CHECK_VALUE(after[i].task, 2);
    }
    CHECK_EQ(tarn_shutdown(), 0);
}
