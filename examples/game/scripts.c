// Each script reads from top to bottom, and none asks whether its creature is still alive: a kill
// cancels it at whichever await it has reached.
#include "scripts.h"
#include "random.h"

#include <math.h>

enum { EARSHOT = 260, SCENT = 90, BITE = 14, MEALS = 12 };

static float distance(vec2 a, vec2 b)
{
    return sqrtf((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static vec2 near(struct creature *me, vec2 centre, float radius)
{
    float angle = random_between(&me->random, 0, 2 * (float)M_PI);
    float length = random_between(&me->random, 0, radius);
    return (vec2){centre.x + length * cosf(angle), centre.y + length * sinf(angle)};
}

// False once it has arrived, or would step into the water.
static bool step(struct creature *me, vec2 goal, float speed)
{
    float left = distance(me->at, goal);
    if (left <= speed)
        return false;
    vec2 next = {me->at.x + (goal.x - me->at.x) * speed / left,
                 me->at.y + (goal.y - me->at.y) * speed / left};
    if (!map_is_land(me->map, next))
        return false;
    me->faces_left = next.x < me->at.x;
    me->at = next;
    return true;
}

// Takes a step each tick, for at most two seconds.
static TARN_ASYNC(walk, (struct creature *, me), (vec2, goal), (float, speed))
{
    TARN_BEGIN(int steps;);
    do
        TARN_TRY(tarn_next_phase(PHASE_WORLD));
    while (step(me, goal, speed) && ++self->steps < 2 * TICKS_PER_SECOND);
    TARN_END;
}

// Succeeds with the bell's position, or with NULL after `patience`. tarn_timeout() would count the
// loop's time, which runs on during a pause, so this races against game time.
static tarn_task bell_or_timeout(struct world *world, int64_t patience)
{
    tarn_task waits[] = {tarn_event_wait(world->bell.rung), tarn_delay_game(patience)};
    return tarn_race(waits, 2, NULL);
}

static TARN_ASYNC(graze, (struct creature *, me))
{
    TARN_BEGIN(const vec2 *bell;);
    for (;;) {
        TARN_TRY(bell_or_timeout(me->world, (int64_t)random_between(&me->random, 3e8F, 2e9F)));
        self->bell = TARN_RESULT.value.ptr;
        if (self->bell)
            me->world->tally.called++;
        else
            me->world->tally.wandered++;

        if (self->bell && distance(me->at, *self->bell) < EARSHOT)
            TARN_TRY(walk(me, near(me, *self->bell, 80), random_between(&me->random, 0.5F, 1)));
        else
            TARN_TRY(walk(me, near(me, me->at, 30), 0.35F));
        TARN_TRY(tarn_delay_frames((int)random_between(&me->random, 5, 30))); // Catches its breath.
    }
    TARN_END;
}

// The nearest living sheep within `reach` of `at`, or NULL. The pointer must not be kept across an
// await, since another script may kill that sheep meanwhile.
static struct creature *sheep_near(const struct world *world, vec2 at, float reach)
{
    struct creature *nearest = NULL;
    for (size_t i = 0; i < world->count; i++) {
        struct creature *other = world->creatures[i];
        if (other->species == SHEEP && other->scripts && distance(at, other->at) < reach) {
            reach = distance(at, other->at);
            nearest = other;
        }
    }
    return nearest;
}

static vec2 pick_trail(struct creature *me)
{
    vec2 guess = near(me, me->at, SCENT);
    const struct creature *prey = sheep_near(me->world, guess, SCENT);
    return prey ? prey->at : guess;
}

static bool bite(struct creature *me)
{
    struct creature *prey = sheep_near(me->world, me->at, BITE);
    if (!prey)
        return false;
    creature_kill(prey); // Another creature dies from inside this script.
    me->world->tally.caught++;
    return true;
}

static TARN_ASYNC(hunt, (struct creature *, me))
{
    TARN_BEGIN(int meals;);
    while (self->meals < MEALS) {
        TARN_TRY(walk(me, pick_trail(me), 1.5F));
        if (bite(me)) {
            self->meals++;
            TARN_TRY(tarn_delay_game(TARN_MS(600)));
        }
    }
    me->world->tally.sated++;
    creature_kill(me); // And this one from inside its own.
    TARN_END;
}

TARN_ASYNC(live, (struct creature *, me))
{
    TARN_BEGIN();
    TARN_TRY(tarn_shared_task(me->world->level.loading)); // One load, for thousands of waiters.
    me->map = TARN_RESULT.value.ptr;
    me->at = map_random_land(me->map, &me->random);
    me->opacity = FADE_TICKS;
    TARN_TRY(me->species == SHEEP ? graze(me) : hunt(me));

    TARN_FINALLY; // Cleanup can wait too: the creature stays until it has faded.
    for (; me->opacity > 0; me->opacity--)
        TARN_AWAIT(tarn_next_phase(PHASE_WORLD));
    TARN_END;
}
