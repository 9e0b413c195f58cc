// A program of its own, since the table of drop functions never empties.
#include "check.h"
#include "support/tasks.h"

// Never called.
static void (*drop_numbered(uintptr_t n))(void *)
{
    return (void (*)(void *))n; // NOLINT(performance-no-int-to-ptr)
}

TEST(past_the_limit_of_drop_functions_the_value_is_dropped_at_once)
{
    for (uintptr_t n = 1; n <= 16383; n++)
        CHECK_EQ(tarn_ok_owned(NULL, drop_numbered(n)).error, 0);
    counter drops = 0;
    CHECK_EQ(owned(&drops).error, TARN_NO_MEMORY);
    CHECK_EQ(counter_read(&drops), 1);
    CHECK_EQ(tarn_ok_owned(NULL, drop_numbered(1)).error, 0);
}
