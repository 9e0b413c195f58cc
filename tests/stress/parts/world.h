// What the threads of a random program share. Stirring it ends any wait sooner or later, so a task
// that never finishes is the library's fault.
#ifndef TESTS_STRESS_WORLD_H
#define TESTS_STRESS_WORLD_H

#include "ledger.h"
#include "objects.h"

enum { PERMITS = 2, DEPTH = 5 };

// Passes a handle between threads.
typedef struct {
    pthread_mutex_t lock;
    tarn_task task;
} pigeonhole;

typedef struct {
    stock stocks[3];
    tarn_channel *channels[2];
    tarn_semaphore *semaphore;
    counter holders; // Of its permits.
    tarn_event *event;
    tarn_group *group;
    _Atomic(tarn_promise) promises[32]; // For anybody to complete, late or twice.
    _Atomic(tarn_job *) jobs[8];        // For anybody to run, if the program has an executor.
    _Atomic(tarn_loop_id) loops[4];     // Of threads that may have gone.
    pigeonhole unconsumed[DEPTH];       // One for each depth, so that no tree awaits itself.
    pigeonhole copies[16];              // For anybody to cancel.
    size_t inherited; // In a forked child, the tasks of the parent's threads, which never finish.
} shared_world;

extern shared_world *world;

// Whether this thread will exit without tarn_loop_close(). Its functions must then hold nothing
// across an await, since they may never resume.
extern _Thread_local bool careless;

void world_open(shared_world *storage);

// Does a little towards ending each kind of wait. Any thread.
void world_stir(void);

// Once its threads have gone: stirs until no task is left, and destroys it.
void world_close(void);

tarn_task pigeonhole_swap(pigeonhole *hole, tarn_task task);

// Has somebody complete it.
void world_expect(tarn_promise promise);

// A plain success, an owned value or a failure.
tarn_result any_outcome(void);

void receive_somehow(tarn_result result);

// tarn_group_close(), with a token for `ended`.
void close_group(tarn_group *group);

#endif
