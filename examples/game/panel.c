#include "panel.h"
#include "heap.h"

#include <SDL2_gfxPrimitives.h>
#include <inttypes.h>

enum { LEFT = MAP_WIDTH + 16, WIDTH = PANEL_WIDTH - 32, LINE = 16, GRAPH_HEIGHT = 48 };

void draw_box(SDL_Renderer *renderer, SDL_Rect box, int colour)
{
    SDL_SetRenderDrawColor(renderer, (Uint8)(colour >> 16), (Uint8)(colour >> 8), (Uint8)colour,
                           255);
    SDL_RenderFillRect(renderer, &box);
}

void draw_text(SDL_Renderer *renderer, int x, int y, int colour, const char *format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, format);
    SDL_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    stringRGBA(renderer, (Sint16)x, (Sint16)y, text, (Uint8)(colour >> 16), (Uint8)(colour >> 8),
               (Uint8)colour, 255);
}

void panel_record(struct panel *panel, double tick_ms, double frame_ms)
{
    panel->tick_ms[panel->frames % PANEL_HISTORY] = tick_ms;
    panel->frame_ms[panel->frames % PANEL_HISTORY] = frame_ms;
    panel->frames++;
    if (panel->allocations != heap_count())
        panel->last_allocating = panel->frames;
    panel->allocations = heap_count();
}

// Where the next line goes.
struct pen {
    SDL_Renderer *renderer;
    int y;
    size_t unlisted; // Pools that are too small for a line, or found no room.
};

static int next_line(struct pen *pen)
{
    return pen->y += LINE;
}

// The latest times, scaled to the longest of them.
static void draw_times(struct pen *pen, const char *label, const double *ms, size_t frames,
                       int colour)
{
    double sum = 0, longest = 1e-3;
    for (size_t i = 0; i < PANEL_HISTORY; i++) {
        sum += ms[i];
        longest = SDL_max(longest, ms[i]);
    }
    draw_text(pen->renderer, LEFT, next_line(pen), PLAIN, "%-8s%6.2f ms    worst %6.2f ms", label,
              sum / (double)SDL_clamp(frames, 1, PANEL_HISTORY), longest);
    int top = next_line(pen) - 3, bar = WIDTH / PANEL_HISTORY;
    draw_box(pen->renderer, (SDL_Rect){LEFT, top, WIDTH, GRAPH_HEIGHT}, TRACK);
    for (int i = 0; i < PANEL_HISTORY; i++) {
        int height = (int)(GRAPH_HEIGHT * ms[(frames + (size_t)i) % PANEL_HISTORY] / longest);
        draw_box(pen->renderer,
                 (SDL_Rect){LEFT + i * bar, top + GRAPH_HEIGHT - height, bar, height}, colour);
    }
    pen->y += GRAPH_HEIGHT - 8;
}

static void draw_pool(const tarn_pool_info *pool, void *ctx)
{
    struct pen *pen = ctx;
    size_t live = pool->in_use + pool->idle;
    if (live < 4 || pen->y > MAP_HEIGHT - 5 * LINE) {
        pen->unlisted += live > 0;
        return;
    }
    draw_text(pen->renderer, LEFT, next_line(pen), PLAIN, "%-20.20s %7zu %7zu", pool->name,
              pool->in_use, pool->idle);
    draw_box(pen->renderer, (SDL_Rect){LEFT, pen->y + 10, WIDTH, 2}, TRACK);
    draw_box(pen->renderer, (SDL_Rect){LEFT, pen->y + 10, (int)(WIDTH * pool->in_use / live), 2},
             COOL);
    pen->y += 10;
}

void panel_draw(const struct panel *panel, SDL_Renderer *renderer, const struct world *world)
{
    struct pen pen = {.renderer = renderer};
    double seconds = world->level.map ? (double)(world->level.ends - tarn_game_now()) / 1e9 : 0;
    draw_box(renderer, (SDL_Rect){MAP_WIDTH, 0, PANEL_WIDTH, MAP_HEIGHT}, BACKGROUND);
    draw_text(renderer, LEFT, next_line(&pen), ACCENT, "LEVEL %-20u %2.0f s left",
              world->level.number, SDL_max(seconds, 0));
    draw_text(renderer, LEFT, next_line(&pen), PLAIN, "%zu creatures, %" PRIu64 " caught",
              world->count, world->tally.caught);
    pen.y += LINE / 2;
    draw_times(&pen, "scripts", panel->tick_ms, panel->frames, ACCENT);
    draw_times(&pen, "frame", panel->frame_ms, panel->frames, COOL);
    draw_text(renderer, LEFT, next_line(&pen), PLAIN, "last allocation: %zu frames ago",
              panel->frames - panel->last_allocating);
    pen.y += LINE / 2;
    draw_text(renderer, LEFT, next_line(&pen), DIM, "%-20s %7s %7s", "pool", "in use", "idle");
    pen.y += LINE / 4;
    tarn_pools_visit(draw_pool, &pen);
    draw_text(renderer, LEFT, next_line(&pen), DIM, "and %zu smaller pools", pen.unlisted);
    draw_text(renderer, LEFT, MAP_HEIGHT - LINE - 4, DIM, "click: ring the bell    space: pause");
}
