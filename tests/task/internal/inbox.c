// An interleaving that a stress test seldom meets.
#include "check.h"
#include "support/tasks.h"
#include "task/loop.h"

// The poster saw no sleeper and so woke nobody. If the owner does not look again, this hangs.
TASK_TEST(a_message_between_the_last_poll_and_the_sleep_is_not_missed)
{
    pledge made = pledge_make();
    tarn_task task = relay(made.task, NULL);
    tarn_poll();
    on_new_thread(keep_step, &made);
    tarn_inbox_sleep(tarn_loop_get(), TARN_FOREVER);
    tarn_poll();
    CHECK_VALUE(task, 7);
}
