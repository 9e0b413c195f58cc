// The tasks view: the loops, and then who awaits whom.
#include "views.h"

#include <curses.h>
#include <string.h>

enum { NUMBER_WIDTH = 7, STATE_WIDTH = 11, WIDE = 70 };

// Returns the rows that it took: at most a quarter of the screen.
static int draw_loops(const struct model *model)
{
    int rows = 0;
    for (; (size_t)rows < model->loop_count && rows < LINES / 4; rows++) {
        const struct loop *loop = &model->loops[rows];
        screen_line(1 + rows);
        if (loop->stuck > 0)
            screen_printf(ALARM, "STUCK for %.0fs: ", loop->stuck);
        screen_printf(PLAIN, "loop %.0f %s", loop->thread, loop->name);
        screen_printf(FAINT, "  %.0f tasks  %.0f polls  %.0f ticks", loop->tasks, loop->polls,
                      loop->ticks);
    }
    if (rows && (size_t)rows < model->loop_count)
        screen_printf(FAINT, "  (%zu more loops)", model->loop_count - (size_t)rows);
    return rows;
}

static void draw_age(enum style style, double seconds)
{
    if (seconds < 120)
        screen_printf(style, "%5.0fs ", seconds);
    else if (seconds < 120 * 60)
        screen_printf(style, "%5.0fm ", seconds / 60);
    else
        screen_printf(style, "%5.0fh ", seconds / 3600);
}

// `path` is the stack and its ancestors, by depth.
static void draw_stack(const struct stack *const *path, int depth)
{
    const struct stack *stack = path[depth];
    enum style style = PLAIN;
    for (int i = 0; i <= depth; i++)
        style = path[i]->rare ? WARNING : style;
    screen_number(style, NUMBER_WIDTH, stack->count);
    if (COLS >= WIDE) {
        if (stack->thread > 0)
            screen_number(FAINT, NUMBER_WIDTH, stack->thread);
        else
            screen_text(FAINT, NUMBER_WIDTH + 1, "");
        draw_age(style, stack->oldest);
        screen_text(strcmp(stack->state, "waiting") == 0 ? FAINT : NOTE, STATE_WIDTH, stack->state);
    }
    for (int i = 1; i < depth; i++)
        screen_text(FAINT, 2, path[i]->last ? "" : screen_glyph("│", "|"));
    if (depth)
        screen_text(FAINT, 2, stack->last ? screen_glyph("└", "`") : screen_glyph("├", "+"));
    screen_text(style, 0, stack->name);
    const char *slash = strrchr(stack->file, '/');
    if (stack->line > 0)
        screen_printf(NOTE, "  %s:%.0f", slash ? slash + 1 : stack->file, stack->line);
    if (*stack->waits_for)
        screen_printf(FAINT, "  waits for %s", stack->waits_for);
    if (!depth)
        screen_printf(FAINT, "  (%s)", stack->awaited_by);
}

// Whether any stack matches in the tree whose root is at `i`.
static bool tree_matches(const struct model *model, size_t i, const char *filter)
{
    do {
        if (strcasestr(model->stacks[i].name, filter) || strcasestr(model->stacks[i].file, filter))
            return true;
    } while (++i < model->stack_count && model->stacks[i].depth);
    return false;
}

// Returns the rows of the whole list.
static size_t draw_trees(const struct model *model, const char *filter, const struct window *window)
{
    const struct stack *path[DEEPEST] = {0};
    size_t rows = 0;
    bool matches = false;
    for (size_t i = 0; i < model->stack_count; i++) {
        int depth = model->stacks[i].depth;
        path[depth] = &model->stacks[i];
        if (!depth)
            matches = tree_matches(model, i, filter);
        if (matches && window_line(window, rows++))
            draw_stack(path, depth);
    }
    if (model->omitted > 0 && window_line(window, rows++)) {
        screen_number(PLAIN, NUMBER_WIDTH, model->omitted);
        screen_text(FAINT, 0, "more are not shown; --json lists them");
    }
    return rows;
}

void draw_tasks(const struct model *model, struct choices *choices)
{
    int top = 1 + draw_loops(model);
    screen_line(top);
    screen_text(HEADING, COLS,
                COLS >= WIDE ? "  TASKS  THREAD OLDEST STATE      STACK" : "  TASKS STACK");
    choices->window.top = top + 1;
    choices->window.height = LINES - top - 2;
    window_fit(&choices->window, draw_trees(model, choices->filter, &(struct window){0}));
    draw_trees(model, choices->filter, &choices->window);
}
