// Real time, for measuring. The loop's own clock moves in fixed steps.
#ifndef GAME_STOPWATCH_H
#define GAME_STOPWATCH_H

#include <SDL_timer.h>

static inline double stopwatch_ms(void)
{
    return 1e3 * (double)SDL_GetPerformanceCounter() / (double)SDL_GetPerformanceFrequency();
}

#endif
