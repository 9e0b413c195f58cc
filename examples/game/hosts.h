// The two ways to drive the world. Each returns the exit status.
#ifndef GAME_HOSTS_H
#define GAME_HOSTS_H

#include "world.h"

// Runs `ticks` as fast as it can, and prints what happened and the median time of a tick.
int run_headless(struct world *world, size_t ticks);

// Runs in a window until the player quits, or for `ticks` unless that is 0.
int run_in_window(struct world *world, size_t ticks);

#endif
