// The pools view, with the settings under it.
#include "views.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_WIDTH = 9, NUMBER_WIDTH = 7, BAR_WIDTH = 12, HISTORY_WIDTH = 12 };
enum { LEAST_NAME_WIDTH = 14, MOST_NAME_WIDTH = 32, LEAST_POOL_ROWS = 6 };

const char *const order_names[ORDERS] = {"status", "in use", "bytes", "new/s", "name"};

// In the order in which a wider terminal gains them.
enum column { IN_USE, IDLE, USAGE, RATE, HISTORY, CEILING, BYTES, PEAK, COLUMNS };

static const struct {
    const char *title;
    int width;
} column_forms[COLUMNS] = {
    [IN_USE] = {" IN USE", NUMBER_WIDTH},   [IDLE] = {"   IDLE", NUMBER_WIDTH},
    [USAGE] = {"USAGE", BAR_WIDTH},         [RATE] = {"  NEW/S", NUMBER_WIDTH},
    [HISTORY] = {"HISTORY", HISTORY_WIDTH}, [CEILING] = {"CEILING", NUMBER_WIDTH},
    [BYTES] = {"  BYTES", NUMBER_WIDTH},    [PEAK] = {"   PEAK", NUMBER_WIDTH},
};

static const struct {
    const char *word;
    enum style style;
} healths[] = {
    [LEAKING] = {"leaking?", ALARM}, [AT_CEILING] = {"ceiling", WARNING},
    [TRIMMING] = {"trimming", NOTE}, [GROWING] = {"growing", NOTE},
    [WARM] = {"warm", GOOD},         [UNKNOWN] = {"", PLAIN},
};

// The greatest comes first.
static double rank(const struct pool *pool, enum order order)
{
    const double ranks[ORDERS] = {[BY_STATUS] = -(double)pool->health,
                                  [BY_IN_USE] = pool->in_use,
                                  [BY_BYTES] = pool->bytes,
                                  [BY_RATE] = pool->rate};
    return ranks[order];
}

static int compare_pools(const void *left, const void *right, void *order)
{
    const struct pool *a = left, *b = right;
    double lead = rank(b, *(enum order *)order) - rank(a, *(enum order *)order);
    if (lead != 0)
        return lead > 0 ? 1 : -1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : (a->id > b->id) - (a->id < b->id);
}

// Cells for `part` of `whole`; at least one for anything at all.
static int share(double part, double whole, int cells)
{
    return part > 0 ? 1 + (int)(part / whole * (cells - 1) + 0.5) : 0;
}

// In use, then idle, out of the most that there have been.
static void draw_usage(const struct pool *pool)
{
    double live = pool->in_use + pool->idle;
    double whole = live > pool->peak ? live : pool->peak;
    for (int i = 0; i < BAR_WIDTH; i++) {
        if (i < share(pool->in_use, whole, BAR_WIDTH))
            screen_text(GOOD, 1, screen_glyph("█", "#"));
        else if (i < share(live, whole, BAR_WIDTH))
            screen_text(NOTE, 1, screen_glyph("░", "-"));
        else
            screen_text(FAINT, 1, screen_glyph("·", "."));
    }
    screen_text(PLAIN, 1, "");
}

static void draw_history(const struct trend *trend)
{
    static const char *const bars[][2] = {{"▁", "_"}, {"▂", "."}, {"▃", "-"}, {"▄", "-"},
                                          {"▅", "="}, {"▆", "="}, {"▇", "#"}};
    size_t first = trend->count > HISTORY_WIDTH ? trend->count - HISTORY_WIDTH : 0;
    double most = 0;
    for (size_t i = first; i < trend->count; i++)
        most = trend->samples[i].in_use > most ? trend->samples[i].in_use : most;
    for (size_t i = first; i < trend->count; i++) {
        int level = share(trend->samples[i].in_use, most, sizeof bars / sizeof *bars - 1);
        screen_text(NOTE, 1, screen_glyph(bars[level][0], bars[level][1]));
    }
    screen_text(PLAIN, HISTORY_WIDTH + 1 - (int)(trend->count - first), "");
}

static void draw_pool(const struct pool *pool, int name_width, int shown)
{
    const double numbers[COLUMNS] = {
        [IN_USE] = pool->in_use,   [IDLE] = pool->idle,   [RATE] = pool->rate,
        [CEILING] = pool->ceiling, [BYTES] = pool->bytes, [PEAK] = pool->peak};
    screen_text(PLAIN, name_width - 1, pool->name);
    screen_text(PLAIN, 1, "");
    screen_text(healths[pool->health].style, STATUS_WIDTH, healths[pool->health].word);
    for (int column = 0; column < shown; column++) {
        if (column == USAGE)
            draw_usage(pool);
        else if (column == HISTORY)
            draw_history(pool->trend);
        else
            screen_number(PLAIN, NUMBER_WIDTH, numbers[column]);
    }
}

// Flows the settings over lines from `top`, and returns how many it takes.
static int draw_settings(const cJSON *settings, int top)
{
    int rows = 0;
    size_t used = (size_t)COLS;
    const cJSON *setting;
    cJSON_ArrayForEach (setting, settings) {
        const char *value = cJSON_IsString(setting) ? setting->valuestring : "?";
        size_t width = strlen(setting->string) + strlen(value) + sizeof "= ";
        if (used + width > (size_t)COLS) {
            screen_line(top + rows++);
            used = 0;
        }
        screen_printf(FAINT, "%s=", setting->string);
        screen_printf(PLAIN, "%s  ", value);
        used += width;
    }
    return rows;
}

void draw_pools(struct model *model, struct choices *choices)
{
    // Off the screen first, to measure them.
    int settings_rows = draw_settings(model->settings, LINES);
    if (settings_rows + 3 + LEAST_POOL_ROWS > LINES)
        settings_rows = 0;
    else
        draw_settings(model->settings, LINES - 1 - settings_rows);

    int spare = COLS - LEAST_NAME_WIDTH - STATUS_WIDTH;
    int shown = 0;
    for (; shown < COLUMNS && spare > column_forms[shown].width; shown++)
        spare -= column_forms[shown].width + 1;
    int name_width = LEAST_NAME_WIDTH + (spare > 0 ? spare : 0);
    name_width = name_width < MOST_NAME_WIDTH ? name_width : MOST_NAME_WIDTH;
    screen_line(1);
    screen_text(HEADING, name_width, "POOL");
    screen_text(HEADING, STATUS_WIDTH, "STATUS");
    for (int column = 0; column < shown; column++)
        screen_text(HEADING, column_forms[column].width + 1, column_forms[column].title);
    screen_fill(HEADING);

    qsort_r(model->pools, model->pool_count, sizeof *model->pools, compare_pools, &choices->order);
    size_t matches = 0;
    for (size_t i = 0; i < model->pool_count; i++)
        matches += strcasestr(model->pools[i].name, choices->filter) != NULL;
    choices->window.top = 2;
    choices->window.height = LINES - 3 - settings_rows;
    window_fit(&choices->window, matches);
    for (size_t i = 0, row = 0; i < model->pool_count; i++)
        if (strcasestr(model->pools[i].name, choices->filter) &&
            window_line(&choices->window, row++))
            draw_pool(&model->pools[i], name_width, shown);
}
