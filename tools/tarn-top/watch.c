// Snapshots are fetched on a worker, so that the keys work while the program does not answer.
#include "watch.h"

#include "views.h"

#include <curses.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <tarn/tarn.h>

enum { KEY_WAIT_MS = 25, ESCAPE = 27, DELETE = 127 };

struct session {
    uint64_t process;
    int64_t interval;
    struct model model;
    const char *trouble; // With the latest fetch, or NULL.
    struct choices choices;
    bool show_tasks, typing, changed;
};

static void drop_buffer(void *buffer)
{
    tarn_buffer_put(buffer);
}

static tarn_result fetch(void *process)
{
    tarn_buffer *text = tarn_buffer_get();
    if (!text)
        return tarn_fail(ENOMEM);
    if (tarn_tracker_fetch(*(uint64_t *)process, TARN_FORMAT_JSON_FOLDED, PATIENCE, text))
        return tarn_ok_owned(text, drop_buffer);
    int error = errno;
    tarn_buffer_put(text);
    return tarn_fail(error);
}

static void receive(struct session *session, tarn_result result)
{
    if (result.error == ESRCH)
        session->trouble = "it has exited, or stopped its tracker";
    else if (result.error == ETIMEDOUT)
        session->trouble = "it does not answer";
    else if (result.error ||
             !model_update(&session->model, ((tarn_buffer *)result.value.ptr)->data))
        session->trouble = GARBLED;
    else
        session->trouble = NULL;
    session->changed = true;
    tarn_result_drop(&result);
}

static TARN_ASYNC(follow, (struct session *, session))
{
    TARN_BEGIN();
    for (;;) {
        TARN_TRY(tarn_delay(session->interval));
        TARN_CATCH(tarn_run(fetch, &session->process));
        receive(session, TARN_RESULT);
    }
    TARN_END;
}

static void draw_title(const struct session *session)
{
    const struct model *model = &session->model;
    screen_line(0);
    // First, so that a narrow terminal shows it.
    if (session->trouble)
        screen_printf(ALARM, "%s  ", session->trouble);
    else if (model->loop_count && model->loops[0].stuck > 0)
        screen_text(ALARM, 0, "a loop is STUCK  ");
    screen_printf(PLAIN, "%s (%" PRIu64 ")  ", model->program, session->process);
    screen_printf(session->show_tasks ? PLAIN : HEADING, " %zu pools ", model->pool_count);
    screen_printf(session->show_tasks ? HEADING : PLAIN, " %.0f tasks ", model->tasks);
}

static void draw_keys(const struct session *session)
{
    screen_line(LINES - 1);
    if (session->typing || *session->choices.filter)
        screen_printf(WARNING, "filter: %s%s  ", session->choices.filter,
                      session->typing ? "_" : "");
    screen_printf(FAINT, "q quit  tab %s  / filter  arrows scroll",
                  session->show_tasks ? "pools" : "tasks");
    if (!session->show_tasks)
        screen_printf(FAINT, "  s sort: %s", order_names[session->choices.order]);
}

static void draw(struct session *session)
{
    erase();
    draw_title(session);
    if (session->show_tasks)
        draw_tasks(&session->model, &session->choices);
    else
        draw_pools(&session->model, &session->choices);
    if (LINES > 2)
        draw_keys(session);
    refresh();
    session->changed = false;
}

static void type(struct session *session, int key)
{
    char *filter = session->choices.filter;
    size_t length = strlen(filter);
    if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
        while (length && (filter[--length] & 0xC0) == 0x80) // The rest of a UTF-8 character.
            ;
    } else if (key == '\n' || key == ESCAPE) {
        length = key == ESCAPE ? 0 : length;
        session->typing = false;
    } else if (key >= ' ' && key <= 0xFF && length + 1 < sizeof session->choices.filter) {
        filter[length++] = (char)key;
    }
    filter[length] = '\0';
}

static void obey(struct session *session, int key)
{
    struct window *window = &session->choices.window;
    size_t step =
        (key == KEY_NPAGE || key == KEY_PPAGE) && window->height > 0 ? (size_t)window->height : 1;
    switch (key) {
    case '\t':
        session->show_tasks = !session->show_tasks;
        window->first = 0;
        break;
    case 's':
        session->choices.order = (session->choices.order + 1) % ORDERS;
        break;
    case '/':
    case ESCAPE:
        session->typing = key == '/';
        session->choices.filter[0] = '\0';
        break;
    case KEY_DOWN:
    case KEY_NPAGE:
        window->first += step;
        break;
    case KEY_UP:
    case KEY_PPAGE:
        window->first -= step < window->first ? step : window->first;
        break;
    default:
        break;
    }
}

void watch(uint64_t process, int64_t interval)
{
    // Static: quitting does not wait for a fetch.
    static struct session session;
    session = (struct session){.process = process, .interval = interval};
    tarn_result first = fetch(&process);
    if (first.error)
        screen_die(tarn_last_error());
    receive(&session, first);
    if (session.trouble)
        screen_die(session.trouble);

    screen_open();
    timeout(KEY_WAIT_MS);
    tarn_forget(follow(&session));
    for (int key = ERR; key != 'q' || session.typing; key = getch()) {
        if (key != ERR) {
            (session.typing ? type : obey)(&session, key);
            session.changed = true;
        }
        tarn_poll();
        if (session.changed)
            draw(&session);
    }
    endwin();
}
