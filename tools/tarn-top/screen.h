// Drawing, a line at a time. All text is made printable, and is cut at the terminal's edges.
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include <stdbool.h>
#include <stddef.h>

enum style { PLAIN, FAINT, HEADING, GOOD, NOTE, WARNING, ALARM };

// Each ends the program with a message if it fails.
void screen_open(void);
__attribute__((noreturn)) void screen_die(const char *message);

// Moves to the start of a line.
void screen_line(int row);

// Writes `text` in `width` columns, cut or padded; with 0, in as many as it takes.
void screen_text(enum style style, int width, const char *text);
__attribute__((format(printf, 2, 3))) void screen_printf(enum style style, const char *format, ...);

// A number in `width` columns and a space, shortened to 12.3k or the like if it is too long.
void screen_number(enum style style, int width, double number);

// Pads the rest of the line.
void screen_fill(enum style style);

// The first where the terminal has Unicode.
const char *screen_glyph(const char *unicode, const char *ascii);

// The part of a list that is on the screen.
struct window {
    int top, height; // Rows.
    size_t first;    // The item at the top.
};

// Scrolls back, if need be, so that a list of `count` fills the window.
void window_fit(struct window *window, size_t count);

// Moves to the line of item `index`. False if it is out of sight.
bool window_line(const struct window *window, size_t index);

#endif
