// Snapshots as text. parts/top.sh also gives them to jq and promtool.
#include "check.h"
#include "support/tasks.h"
#include "support/tracking.h"

static void check_has(tarn_format format, const char *expected)
{
    tarn_buffer *text = tarn_buffer_get();
    CHECK(tarn_snapshot_write(NULL, format, text));
    if (!strstr(text->data, expected))
        fprintf(stderr, "no %s in:\n%s", expected, text->data);
    CHECK(strstr(text->data, expected));
    tarn_buffer_put(text);
}

TEST(names_stay_text)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = HOSTILE_NAME, .size = 8});
    check_has(TARN_FORMAT_TABLE, "  a\"b\\c\\x0ad\\x1b[31me\\xe2\\x80\\xaef池g\\xffh\n");
    check_has(TARN_FORMAT_JSON, "\"name\":\"a\\\"b\\\\c\\u000ad\\u001b[31me\\u202ef池g\\ufffdh\",");
    check_has(TARN_FORMAT_PROMETHEUS,
              "{pool=\"a\\\"b\\\\c\\\\x0ad\\\\x1b[31me\\\\xe2\\\\x80\\\\xaef池g\\\\xffh\",");
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    CHECK_STR(tarn_name_printable((char[12]){0}, 12, "\033abcdefghijk"), "\\x1ba...");
    CHECK_STR(tarn_name_printable(NULL, 0, "a"), "...");
}

TEST(a_long_name_is_whole)
{
    static char name[20000];
    memset(name, 'x', sizeof name - 1);
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = name, .size = 8});
    for (tarn_format format = 0; format <= TARN_FORMAT_PROMETHEUS; format++)
        check_has(format, name);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TEST(each_format_has_the_figures_of_a_pool)
{
    tarn_pool *pool =
        tarn_pool_create(&(tarn_pool_options){.name = "p", .size = 8, .max_idle = 50});
    CHECK_EQ(tarn_pool_reserve(pool, 7), 7);
    void *objects[3];
    CHECK_EQ(tarn_pool_get_many(pool, objects, 3), 3);
    tarn_pool_discard(pool, objects[2]);
    check_has(
        TARN_FORMAT_TABLE,
        "      2      4       7      50         48        7         1           0       0  p\n");
    check_has(TARN_FORMAT_JSON, "\"size\":8,\"idle\":4,\"in_use\":2,\"peak\":7,\"ceiling\":50,");
    check_has(TARN_FORMAT_JSON, "\"bytes\":48,\"created\":7,\"destroyed\":1,\"turned_away\":0,");
    check_has(TARN_FORMAT_PROMETHEUS, "# TYPE tarn_pool_created_total counter\n");
    tarn_pool_put_many(pool, objects, 2);
    CHECK_EQ(tarn_pool_destroy(pool), 0);
}

TASK_TEST(metrics_sum_tasks_over_stacks)
{
    tarn_forget(relay(relay(tarn_next_frame(), NULL), NULL));
    tarn_forget(relay(tarn_yield(), NULL));
    check_has(TARN_FORMAT_PROMETHEUS, "gauge\ntarn_tasks{name=\"relay\",state=\"waiting\"} 3\n");
    check_has(TARN_FORMAT_TABLE, ", waits for poll (forgotten)\n");
    check_has(TARN_FORMAT_JSON, "\"waits_for\":\"tick\",\"awaited_by\":\"relay\",\"age\":null,");
    tarn_tick();
}

TEST(settings_are_shown_as_they_are_typed)
{
    CHECK(tarn_settings_parse("TARN_TRIM_INTERVAL", "1.5s"));
    CHECK(tarn_settings_parse("TARN_IDLE_RATIO", "12.5%"));
    CHECK(tarn_settings_parse("TARN_RELEASE_RATIO", "1"));
    check_has(TARN_FORMAT_JSON, "{\"TARN_TRIM_INTERVAL\":\"1500ms\",\"TARN_IDLE_RATIO\":\"0.125\","
                                "\"TARN_RELEASE_RATIO\":\"1.0\",");
}

TEST(bad_calls_and_full_disks_are_errors)
{
    CHECK_FAILS(tarn_snapshot_write(NULL, TARN_FORMAT_TABLE, NULL), EINVAL);
    CHECK_FAILS(tarn_snapshot_print(NULL, TARN_FORMAT_TABLE, NULL), EINVAL);
    CHECK_FAILS(tarn_snapshot_print(NULL, (tarn_format)4, stdout), EINVAL);
    FILE *full = fopen("/dev/full", "w");
    CHECK(full && !setvbuf(full, NULL, _IONBF, 0));
    CHECK_FAILS(tarn_snapshot_print(NULL, TARN_FORMAT_TABLE, full), ENOSPC);
    fclose(full);
}
