// What the task layer tells a snapshot. It is reached through the layer's registration, so that
// the tracker, which every program links, brings no task code with it.
#ifndef TARN_BASE_SURVEY_H
#define TARN_BASE_SURVEY_H

#include <tarn/inspect.h>

enum { TARN_SURVEY_BATCH = 128, TARN_SURVEY_SLOTS = 1 << 25 };

// The strings last only while the control lock is held.
struct tarn_task_sighting {
    uint64_t id;       // Its low half is a slot.
    uintptr_t address; // Of its object,
    uintptr_t awaiter; // of its waiter's or its group,
    uintptr_t source;  // and of the group or shared task that it awaits. Only compared; may be 0.
    const char *name;
    const char *file;       // NULL unless it is an async function.
    const char *clock;      // What it is parked on, or NULL.
    const char *awaited_by; // The kind of its waiter.
    uint32_t line;
    uint32_t loop; // The slot of the loop that runs it or waits for it, or 0.
    tarn_task_state state;
    bool due;            // That loop has only to turn for it to move on.
    bool wakes_function; // `awaiter` is an async function on that loop.
};

struct tarn_loop_sighting {
    uint32_t slot;
    uint64_t thread;
    uint64_t polls, ticks;
    uint64_t events; // Grows with every poll, tick and phase.
    bool busy;       // It is inside a turn, or has messages waiting.
};

// Both need the control lock, only read, and wait for nothing.
struct tarn_survey {
    // Shows the loop of each live thread.
    void (*loops)(void (*see)(const struct tarn_loop_sighting *loop, void *ctx), void *ctx);
    // Fills `seen` from the next batch of slots, and returns how many tasks there were. `*cursor`
    // starts at 0, and is 0 again at the end. `now` is the system's time.
    size_t (*tasks)(uint32_t *cursor, int64_t now, struct tarn_task_sighting *seen);
};

#endif
