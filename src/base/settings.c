#include "base/settings.h"

#include "base/lifecycle.h"
#include "base/os.h"
#include "base/parse.h"
#include "base/poison.h"
#include "base/report.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const tarn_settings default_settings = {
    .trim_interval = TARN_SECONDS(5),
    .idle_ratio = 0.5,
    .release_ratio = 0.25,
    .start_ceiling = 256,
    .min_idle = 8,
    .trim_ticks = 300,
    .hysteresis = 2,
    .barrier = true,
    .pooling = true,
};

enum form { COUNT, POSITIVE, RATIO, DURATION, SWITCH };

static const char *const form_texts[] = {
    [COUNT] = "a whole number, in plain digits",
    [POSITIVE] = "a whole number from 1, in plain digits",
    [RATIO] = "a number from 0 to 1, such as 0.25 or 25%",
    [DURATION] = "a time above 0 with its unit, such as 5s or 250ms",
    [SWITCH] = "on or off (1, 0, true, false, yes, no)",
};

static const struct setting {
    const char *name;
    size_t offset;
    enum form form;
} known[] = {
    {"TARN_TRIM_INTERVAL", offsetof(tarn_settings, trim_interval), DURATION},
    {"TARN_IDLE_RATIO", offsetof(tarn_settings, idle_ratio), RATIO},
    {"TARN_RELEASE_RATIO", offsetof(tarn_settings, release_ratio), RATIO},
    {"TARN_MAX_IDLE", offsetof(tarn_settings, max_idle), COUNT},
    {"TARN_START_CEILING", offsetof(tarn_settings, start_ceiling), POSITIVE},
    {"TARN_MIN_IDLE", offsetof(tarn_settings, min_idle), COUNT},
    {"TARN_TRIM_TICKS", offsetof(tarn_settings, trim_ticks), POSITIVE},
    {"TARN_HYSTERESIS", offsetof(tarn_settings, hysteresis), POSITIVE},
    {"TARN_WORKERS", offsetof(tarn_settings, workers), COUNT},
    {"TARN_REPORT_CANCELLATIONS", offsetof(tarn_settings, report_cancellations), SWITCH},
    {"TARN_BARRIER", offsetof(tarn_settings, barrier), SWITCH},
    {"TARN_CHECK", offsetof(tarn_settings, check), SWITCH},
    {"TARN_POOLING", offsetof(tarn_settings, pooling), SWITCH},
};

enum { KNOWN = sizeof known / sizeof *known, WORDS = (sizeof(tarn_settings) + 7) / 8 };

// The settings as atomic words, so that a tick can read them without the lock. No field spans two
// words, and none depends on another, so relaxed access is enough. Written under the lock.
static _Atomic uint64_t current[WORDS];
static atomic_bool loaded;

bool tarn_impl_may_check = true;

static void store_settings(const tarn_settings *settings)
{
    uint64_t words[WORDS] = {0};
    memcpy(words, settings, sizeof *settings);
    for (size_t i = 0; i < WORDS; i++)
        atomic_store_explicit(&current[i], words[i], memory_order_relaxed);
    TARN_STORE_RELAXED_(&tarn_impl_may_check, settings->check);
}

static tarn_settings load_settings(void)
{
    uint64_t words[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        words[i] = atomic_load_explicit(&current[i], memory_order_relaxed);
    tarn_settings settings;
    memcpy(&settings, words, sizeof settings);
    return settings;
}

static bool in_range(const tarn_settings *settings, const struct setting *setting)
{
    const void *field = (const char *)settings + setting->offset;
    switch (setting->form) {
    case POSITIVE:
        return *(const size_t *)field > 0;
    case RATIO:
        return *(const double *)field >= 0 && *(const double *)field <= 1;
    case DURATION:
        return *(const int64_t *)field > 0;
    default:
        return true;
    }
}

static bool parse_field(tarn_settings *settings, const struct setting *setting, const char *text)
{
    void *field = (char *)settings + setting->offset;
    switch (setting->form) {
    case RATIO:
        return tarn_parse_ratio(text, field);
    case DURATION:
        return tarn_parse_duration(text, field);
    case SWITCH:
        return tarn_parse_switch(text, field);
    default:
        return tarn_parse_count(text, field);
    }
}

static void show_duration(int64_t ns, char *text)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; unit < 3 && ns % 1000 == 0; unit++)
        ns /= 1000;
    (void)snprintf(text, TARN_SETTING_TEXT, "%" PRId64 "%s", ns, units[unit]);
}

// Not with %g, whose point depends on the locale.
static void show_ratio(double ratio, char *text)
{
    unsigned millionths = (unsigned)(ratio * 1e6 + 0.5);
    int end =
        snprintf(text, TARN_SETTING_TEXT, "%u.%06u", millionths / 1000000, millionths % 1000000);
    while (text[end - 1] == '0' && text[end - 2] != '.')
        text[--end] = '\0';
}

const char *tarn_setting_show(const tarn_settings *settings, size_t index, char *text)
{
    if (index >= KNOWN)
        return NULL;
    const void *field = (const char *)settings + known[index].offset;
    switch (known[index].form) {
    case RATIO:
        show_ratio(*(const double *)field, text);
        break;
    case DURATION:
        show_duration(*(const int64_t *)field, text);
        break;
    case SWITCH:
        (void)snprintf(text, TARN_SETTING_TEXT, "%s", *(const bool *)field ? "on" : "off");
        break;
    default:
        (void)snprintf(text, TARN_SETTING_TEXT, "%zu", *(const size_t *)field);
    }
    return known[index].name;
}

// Control lock held.
static bool apply_text(const struct setting *setting, const char *text)
{
    tarn_settings settings = load_settings();
    if (!parse_field(&settings, setting, text) || !in_range(&settings, setting))
        return tarn_error(EINVAL, "%s is \"%s\", but must be %s", setting->name,
                          TARN_PRINTABLE(text), form_texts[setting->form]);
    store_settings(&settings);
    return true;
}

static void read_environment_once(void)
{
    if (atomic_load_explicit(&loaded, memory_order_acquire))
        return;
    tarn_lock();
    if (!atomic_load_explicit(&loaded, memory_order_relaxed)) {
        tarn_settings start = default_settings;
        start.check = tarn_poison_works();
        store_settings(&start);
        for (size_t i = 0; i < KNOWN; i++) {
            const char *text = getenv(known[i].name); // NOLINT(concurrency-mt-unsafe): only read
            if (text && !tarn_parse_blank(text) && !apply_text(&known[i], text))
                (void)fprintf(stderr, "tarn: %s; using the default\n", tarn_last_error());
        }
        atomic_store_explicit(&loaded, true, memory_order_release);
    }
    tarn_unlock();
}

tarn_settings tarn_settings_get(void)
{
    read_environment_once();
    return load_settings();
}

bool tarn_barrier_prepare(void)
{
    return tarn_settings_get().barrier && tarn_os_barrier_prepare();
}

bool tarn_settings_set(const tarn_settings *settings)
{
    if (!settings)
        return tarn_error(EINVAL, "the settings are NULL");
    for (size_t i = 0; i < KNOWN; i++)
        if (!in_range(settings, &known[i]))
            return tarn_error(EINVAL, "the setting behind %s must be %s", known[i].name,
                              form_texts[known[i].form]);
    read_environment_once();
    tarn_lock();
    store_settings(settings);
    tarn_unlock();
    return true;
}

bool tarn_settings_parse(const char *name, const char *value)
{
    if (!name || !value)
        return tarn_error(EINVAL, "a setting needs a name and a value");
    read_environment_once();
    for (size_t i = 0; i < KNOWN; i++) {
        if (strcmp(name, known[i].name) == 0) {
            tarn_lock();
            bool applied = apply_text(&known[i], value);
            tarn_unlock();
            return applied;
        }
    }
    return tarn_error(EINVAL, "there is no setting named \"%s\"", TARN_PRINTABLE(name));
}
