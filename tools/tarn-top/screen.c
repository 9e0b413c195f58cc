#include "screen.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <tarn/inspect.h>
#include <wchar.h>

enum { LONGEST_TEXT = 1024 };

static const struct {
    short colour;
    attr_t attributes;
} styles[] = {
    [PLAIN] = {-1, A_NORMAL},        [FAINT] = {-1, A_DIM},
    [HEADING] = {-1, A_REVERSE},     [GOOD] = {COLOR_GREEN, A_NORMAL},
    [NOTE] = {COLOR_CYAN, A_NORMAL}, [WARNING] = {COLOR_YELLOW, A_BOLD},
    [ALARM] = {COLOR_RED, A_BOLD},
};

// Kept here, since curses would wrap to the next line.
static int cursor_row, cursor_column;

void screen_die(const char *message)
{
    if (stdscr)
        endwin();
    fprintf(stderr, "tarn-top: %s\n", message);
    exit(1);
}

void screen_open(void)
{
    if (!newterm(NULL, stdout, stdin))
        screen_die("TERM names no known terminal; try --once");
    cbreak();
    noecho();
    keypad(stdscr, true);
    set_escdelay(50);
    curs_set(0);
    if (has_colors() && start_color() == OK && use_default_colors() == OK)
        for (int style = GOOD; style <= ALARM; style++)
            init_pair((short)style, styles[style].colour, -1);
}

const char *screen_glyph(const char *unicode, const char *ascii)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? unicode : ascii;
}

void screen_line(int row)
{
    cursor_row = row;
    cursor_column = 0;
}

// One at a time, so that a wide character is never split, and a combining one joins the last.
static void put_text(const char *text, int end)
{
    mbstate_t state = {0};
    while (*text) {
        wchar_t character;
        size_t length = mbrtowc(&character, text, strlen(text), &state);
        if (length > MB_CUR_MAX) {
            length = 1;
            character = L'?';
            state = (mbstate_t){0};
        } else if (wcwidth(character) < 0) {
            character = L'?';
        }
        if (cursor_column + wcwidth(character) > end)
            return;
        addnwstr(&character, 1);
        cursor_column += wcwidth(character);
        text += length;
    }
}

void screen_text(enum style style, int width, const char *text)
{
    if (move(cursor_row, cursor_column) == ERR)
        return;
    int end = width > 0 && width < COLS - cursor_column ? cursor_column + width : COLS;
    attr_set(styles[style].attributes, style >= GOOD ? (short)style : 0, NULL);
    put_text(tarn_name_printable((char[LONGEST_TEXT]){0}, LONGEST_TEXT, text), end);
    for (; width > 0 && cursor_column < end; cursor_column++)
        addch(' ');
}

void screen_printf(enum style style, const char *format, ...)
{
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    screen_text(style, 0, text);
}

void screen_number(enum style style, int width, double number)
{
    if (snprintf(NULL, 0, "%.0f", number) <= width) {
        screen_printf(style, "%*.0f ", width, number);
        return;
    }
    const char *unit = "kMGTPE";
    for (number /= 1000; number >= 999.95 && unit[1]; unit++)
        number /= 1000;
    screen_printf(style, "%*.1f%c ", width - 1, number, *unit);
}

void screen_fill(enum style style)
{
    screen_text(style, COLS, "");
}

void window_fit(struct window *window, size_t count)
{
    size_t height = window->height > 0 ? (size_t)window->height : 0;
    size_t last = count > height ? count - height : 0;
    if (window->first > last)
        window->first = last;
}

bool window_line(const struct window *window, size_t index)
{
    if (window->height <= 0 || index < window->first ||
        index - window->first >= (size_t)window->height)
        return false;
    screen_line(window->top + (int)(index - window->first));
    return true;
}
