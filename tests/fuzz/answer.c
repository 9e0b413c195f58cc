// The input as a tracker's answers, parted by NULs, which tarn-top reads and draws.
#include "fuzz.h"
#include "views.h"

#include <curses.h>

static void check_model(const struct model *model)
{
    for (size_t i = 0; i < model->stack_count; i++) {
        int depth = model->stacks[i].depth;
        CHECK(depth >= 0 && depth < DEEPEST && depth <= (i ? model->stacks[i - 1].depth + 1 : 0));
    }
    for (size_t i = 0; i < model->pool_count; i++)
        CHECK(model->pools[i].name && model->pools[i].idle >= 0 && model->pools[i].idle <= 1e18);
}

static void try_input(const char *text, size_t size)
{
    if (!stdscr)
        CHECK(newterm("vt100", fopen("/dev/null", "w"), stdin));
    struct model model = {0};
    struct choices choices = {.order = (enum order)(size % ORDERS)};
    for (const char *answer = text; answer < text + size; answer += strlen(answer) + 1) {
        if (!model_update(&model, answer))
            continue;
        check_model(&model);
        draw_pools(&model, &choices);
        draw_tasks(&model, &choices);
    }
    model_free(&model);
}
