#include "hosts.h"
#include "stopwatch.h"
#include "view.h"

#include <stdio.h>

// False when the player quits.
static bool handle_input(struct world *world)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        SDL_Keycode key =
            event.type == SDL_KEYDOWN && !event.key.repeat ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_q)
            return false;
        if (key == SDLK_SPACE || key == SDLK_ESCAPE)
            world_pause(world, !world->paused);
        else if (key == SDLK_n)
            world_skip_level(world);
        else if (event.type == SDL_MOUSEBUTTONDOWN && event.button.x < MAP_WIDTH)
            world_ring_bell(world, (vec2){(float)event.button.x, (float)event.button.y});
    }
    return true;
}

static void play(struct world *world, struct view *view, size_t ticks)
{
    double due = stopwatch_ms();
    while ((!ticks || (size_t)world->ticks < ticks) && handle_input(world)) {
        double start = stopwatch_ms();
        world_tick(world);
        double ticked = stopwatch_ms();
        view_draw(view, world);
        double drawn = stopwatch_ms();
        panel_record(&view->panel, ticked - start, drawn - start);

        // A machine that cannot keep up gets a slower game.
        due = SDL_max(due + 1e3 / TICKS_PER_SECOND, drawn);
        SDL_Delay((Uint32)(due - drawn));
    }
}

int run_in_window(struct world *world, size_t ticks)
{
    struct view view = {0};
    bool opened = view_open(&view);
    if (opened)
        play(world, &view, ticks);
    else
        fprintf(stderr, "game: no window: %s\nTry --headless.\n", SDL_GetError());
    view_close(&view);
    return opened ? 0 : 1;
}
