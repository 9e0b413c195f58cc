// The figures beside the map, and the colours and text that the rest of the view shares.
#ifndef GAME_PANEL_H
#define GAME_PANEL_H

#include "world.h"

#include <SDL.h>

enum { PANEL_WIDTH = 320, PANEL_HISTORY = 144 };

// As 0xRRGGBB.
enum { BACKGROUND = 0x12171f, TRACK = 0x27303d, DIM = 0x8593a6, PLAIN = 0xe4e9f0 };
enum { ACCENT = 0xffd666, COOL = 0x56b6c8 };

// Starts zeroed.
struct panel {
    // Rings, of which entry `frames % PANEL_HISTORY` is the oldest.
    double tick_ms[PANEL_HISTORY], frame_ms[PANEL_HISTORY];
    size_t frames;
    uint64_t allocations;
    size_t last_allocating; // A frame.
};

// Notes how long the scripts took, and the whole frame with its drawing.
void panel_record(struct panel *panel, double tick_ms, double frame_ms);

void panel_draw(const struct panel *panel, SDL_Renderer *renderer, const struct world *world);

void draw_box(SDL_Renderer *renderer, SDL_Rect box, int colour);
void draw_text(SDL_Renderer *renderer, int x, int y, int colour, const char *format, ...)
    SDL_PRINTF_VARARG_FUNC(5);

#endif
