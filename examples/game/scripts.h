// What the creatures do.
#ifndef GAME_SCRIPTS_H
#define GAME_SCRIPTS_H

#include "creature.h"

// A creature's whole life. It borrows `me`, so it belongs in me->scripts.
tarn_task live(struct creature *me);

#endif
