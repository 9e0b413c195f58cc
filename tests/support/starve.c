#include "support/starve.h"

#define CHECK_NO_MAIN
#include "check.h"
#include "support/tasks.h"

static size_t granted, refused;

void starve(void)
{
    heap_fail(granted, refused);
}

void at_each_allocation(void (*scenario)(size_t variant), size_t variant)
{
    tasks_end();
    for (int lasting = 0; lasting < 2; lasting++) {
        refused = lasting ? SIZE_MAX : 1;
        for (granted = 0;; granted++) {
            scenario(variant);
            bool failed = heap_recover();
            CHECK_VALUE(finished(tarn_ok_int(1)), 1);
            tasks_end();
            CHECK_EQ(heap_blocks(), 0);
            if (!failed)
                break;
        }
        CHECK_GE(granted, 1);
    }
}
