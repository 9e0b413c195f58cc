// Draws the world, and beside it the frame time and the pools. It changes nothing in the world.
#ifndef GAME_VIEW_H
#define GAME_VIEW_H

#include "creature.h"
#include "panel.h"

#include <SDL.h>

// Starts zeroed.
struct view {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *sprites[SPECIES][2]; // Facing right, and left.
    SDL_Texture *ground;
    unsigned ground_level; // Whose map `ground` holds.
    struct panel panel;
};

// False on failure, which SDL_GetError() explains. Close it either way.
bool view_open(struct view *view);
void view_close(struct view *view);

void view_draw(struct view *view, const struct world *world);

#endif
