// Jobs and channels that several of these tests use.
#ifndef TESTS_SYNC_COMMON_H
#define TESTS_SYNC_COMMON_H

#include "check.h"
#include "support/sanitizer.h"
#include "support/tasks.h"

// Enough to overflow any stack, if each took a call.
enum { VERY_MANY = UNDER_ASAN || UNDER_TSAN || UNDER_EMULATION ? 100000 : 1000000 };

static inline void use_workers(size_t n)
{
    tarn_settings settings = tarn_settings_get();
    settings.workers = n;
    CHECK(tarn_settings_set(&settings));
}

static inline tarn_result counting_job(void *count)
{
    counter_add(count, 1);
    return tarn_ok_int(7);
}

// An executor.
static inline int run_at_once(tarn_job *job, void *ctx)
{
    (void)ctx;
    tarn_job_run(job);
    return 0;
}

// Holds a worker until the gate opens, and then says whether it was cancelled.
typedef struct {
    gate entered, release;
} blocker;

static inline tarn_result blocking_job(void *arg)
{
    blocker *self = arg;
    gate_open(&self->entered);
    gate_await(&self->release);
    return tarn_ok_int(tarn_run_cancelled());
}

static inline tarn_task block_a_worker(blocker *self)
{
    tarn_task task = tarn_run(blocking_job, self);
    gate_await(&self->entered);
    return task;
}

static inline tarn_value number(int64_t i)
{
    return (tarn_value){.i = i};
}

static inline void add_to_sum(tarn_value value, void *sum)
{
    counter_add(sum, (size_t)value.i);
}

// What it drops is added to `dropped`, unless that is NULL.
static inline tarn_channel *channel_of(size_t capacity, counter *dropped)
{
    tarn_channel *channel = tarn_channel_create(&(tarn_channel_options){
        .capacity = capacity, .drop = dropped ? add_to_sum : NULL, .ctx = dropped});
    CHECK(channel);
    return channel;
}

#define CHECK_SENDS(channel, i) CHECK_EQ(tarn_channel_try_send(channel, number(i)), 0)
#define CHECK_RECEIVES(channel, i) CHECK_EQ(value_of(tarn_channel_try_receive(channel)), i)
#define CHECK_WAIT(task, expected) CHECK_EQ(value_of(tarn_wait(task)), expected)

#endif
