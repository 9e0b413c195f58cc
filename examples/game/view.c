#include "view.h"

#include <SDL2_gfxPrimitives.h>
#include <math.h>

enum { SPRITE_WIDTH = 13, SPRITE_HEIGHT = 7 };

// Wool, its shade, dark skin, fur, and the shadow on the ground.
static const char inks[] = "Ww#F.";
static const Uint32 ink_colours[] = {0xfbf8efff, 0xcfcabdff, 0x25222aff, 0xff7a26ff, 0x00000050};

// clang-format off
static const char pictures[SPECIES][SPRITE_HEIGHT][SPRITE_WIDTH + 1] = {
    [SHEEP] = {"             ",
               "             ",
               "     WWW     ",
               "    WWWWW#   ",
               "    wWWWw#   ",
               "    .#.#..   ",
               "     ....    "},
    [FOX] =   {"         F F ",
               "F        FFF ",
               "FF FFFFFFF#FF",
               " FFFFFFFFFFF#",
               "   FFFFFFF   ",
               "  .#.#..#.#. ",
               "   ........  "},
};
// clang-format on

static SDL_Texture *make_sprite(SDL_Renderer *renderer, enum species species, bool faces_left)
{
    Uint32 pixels[SPRITE_HEIGHT][SPRITE_WIDTH];
    for (int y = 0; y < SPRITE_HEIGHT; y++) {
        for (int x = 0; x < SPRITE_WIDTH; x++) {
            const char *ink = SDL_strchr(inks, pictures[species][y][x]);
            pixels[y][faces_left ? SPRITE_WIDTH - 1 - x : x] = ink ? ink_colours[ink - inks] : 0;
        }
    }
    SDL_Texture *sprite = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA8888,
                                            SDL_TEXTUREACCESS_STATIC, SPRITE_WIDTH, SPRITE_HEIGHT);
    if (sprite) {
        SDL_UpdateTexture(sprite, NULL, pixels, sizeof *pixels);
        SDL_SetTextureBlendMode(sprite, SDL_BLENDMODE_BLEND);
    }
    return sprite;
}

bool view_open(struct view *view)
{
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(MAP_WIDTH + PANEL_WIDTH, MAP_HEIGHT, 0, &view->window,
                                    &view->renderer) != 0)
        return false;
    SDL_SetWindowTitle(view->window, "tarn");
    for (enum species species = 0; species < SPECIES; species++)
        for (int left = 0; left < 2; left++)
            if (!(view->sprites[species][left] = make_sprite(view->renderer, species, left)))
                return false;
    view->ground = SDL_CreateTexture(view->renderer, SDL_PIXELFORMAT_RGB24,
                                     SDL_TEXTUREACCESS_STATIC, MAP_WIDTH, MAP_HEIGHT);
    return view->ground != NULL;
}

void view_close(struct view *view)
{
    gfxPrimitivesSetFont(NULL, 0, 0); // Frees the letters that it has drawn.
    if (view->renderer)
        SDL_DestroyRenderer(view->renderer); // And its textures.
    if (view->window)
        SDL_DestroyWindow(view->window);
    SDL_Quit();
}

static void draw_species(const struct view *view, const struct world *world, enum species species)
{
    for (size_t i = 0; i < world->count; i++) {
        const struct creature *creature = world->creatures[i];
        if (creature->species != species)
            continue;
        SDL_Texture *sprite = view->sprites[species][creature->faces_left];
        SDL_SetTextureAlphaMod(sprite, (Uint8)(255 * creature->opacity / FADE_TICKS));
        SDL_Rect place = {(int)creature->at.x - SPRITE_WIDTH / 2,
                          (int)creature->at.y - SPRITE_HEIGHT + 1, SPRITE_WIDTH, SPRITE_HEIGHT};
        SDL_RenderCopy(view->renderer, sprite, NULL, &place);
    }
}

static void draw_bell(SDL_Renderer *renderer, const struct world *world)
{
    Sint16 x = (Sint16)world->bell.at.x, y = (Sint16)world->bell.at.y;
    double age = (double)(tarn_game_now() - world->bell.when) / 1.5e9;
    for (int ring = 1; ring <= 3 && age < 1; ring++)
        aacircleRGBA(renderer, x, y, (Sint16)(age * 80 * ring), 255, 214, 102,
                     (Uint8)(255 * (1 - age)));
    filledCircleRGBA(renderer, x, y, 7, 37, 34, 42, 255);
    filledCircleRGBA(renderer, x, y, 5, 255, 214, 102, 255);
}

static void draw_level(struct view *view, const struct world *world)
{
    const struct map *map = world->level.map;
    if (view->ground_level != world->level.number)
        SDL_UpdateTexture(view->ground, NULL, map->pixels, sizeof *map->pixels);
    view->ground_level = world->level.number;
    SDL_RenderCopy(view->renderer, view->ground, NULL, &(SDL_Rect){0, 0, MAP_WIDTH, MAP_HEIGHT});
    draw_species(view, world, SHEEP);
    draw_species(view, world, FOX);
    draw_bell(view->renderer, world);
}

static void draw_menu(SDL_Renderer *renderer, const struct world *world)
{
    int x = MAP_WIDTH / 2 - 110, y = (int)(world->menu.shown * (MAP_HEIGHT + 120) / 2) - 120;
    boxRGBA(renderer, 0, 0, MAP_WIDTH, MAP_HEIGHT, 0, 0, 0, (Uint8)(110 * world->menu.shown));
    draw_box(renderer, (SDL_Rect){x, y, 220, 120}, BACKGROUND);
    int bar = (int)(90 + 42 * (sinf(world->menu.pulse) + 1));
    draw_box(renderer, (SDL_Rect){x + 24, y + 38, bar, 2}, ACCENT);
    draw_text(renderer, x + 24, y + 22, ACCENT, "PAUSED");
    draw_text(renderer, x + 24, y + 54, PLAIN, "space  go on");
    draw_text(renderer, x + 24, y + 72, PLAIN, "N      next level");
    draw_text(renderer, x + 24, y + 90, PLAIN, "Q      quit");
}

void view_draw(struct view *view, const struct world *world)
{
    draw_box(view->renderer, (SDL_Rect){0, 0, MAP_WIDTH, MAP_HEIGHT}, BACKGROUND);
    if (world->level.map)
        draw_level(view, world);
    else
        draw_text(view->renderer, MAP_WIDTH / 2 - 60, MAP_HEIGHT / 2, PLAIN, "loading level %u",
                  world->level.number);
    if (world->menu.shown > 0.01F)
        draw_menu(view->renderer, world);
    panel_draw(&view->panel, view->renderer, world);
    SDL_RenderPresent(view->renderer);
}
