// The input, as the value of each setting, and as a name.
#include "fuzz.h"

static bool same_settings(const tarn_settings *a, const tarn_settings *b)
{
    return a->trim_interval == b->trim_interval && a->idle_ratio == b->idle_ratio &&
           a->max_idle == b->max_idle && a->hysteresis == b->hysteresis && a->barrier == b->barrier;
}

static bool try_setting(const char *name, const char *value)
{
    tarn_settings before = tarn_settings_get();
    bool taken = tarn_settings_parse(name, value);
    tarn_settings after = tarn_settings_get();
    CHECK(taken || (errno == EINVAL && is_printable(tarn_last_error(), "")));
    CHECK(taken || same_settings(&before, &after));
    CHECK(tarn_settings_set(&after)); // Whatever it takes is in range.
    return taken;
}

static void try_input(const char *text, size_t size)
{
    (void)size;
    try_setting(text, "1");
    try_setting("TARN_TRIM_INTERVAL", text);
    try_setting("TARN_HYSTERESIS", text);
    try_setting("TARN_BARRIER", text);

    // The C library is a second opinion on the numbers.
    const char *number = text + strspn(text, " \t\r\n\"'");
    if (try_setting("TARN_MAX_IDLE", text))
        CHECK(tarn_settings_get().max_idle == strtoull(number, NULL, 10));
    if (try_setting("TARN_IDLE_RATIO", text)) {
        double error =
            tarn_settings_get().idle_ratio - strtod(number, NULL) / (strchr(text, '%') ? 100 : 1);
        CHECK(error > -1e-12 && error < 1e-12);
    }
}
