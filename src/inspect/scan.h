// One pass over the loops and tasks. It ages them, and finds the loops that are stuck.
#ifndef TARN_INSPECT_SCAN_H
#define TARN_INSPECT_SCAN_H

#include "base/survey.h"
#include "inspect/set.h"

struct tarn_scanned_loop {
    uint32_t key; // Its slot.
    tarn_loop_info info;
    uint64_t progress; // Changes with each turn, and with each move of one of its functions.
    int64_t running;   // Its functions that are not parked, less the tasks that they await.
    bool has_work;
};

struct tarn_scan {
    struct tarn_set loops; // Of tarn_scanned_loop. A scan refills it.
    int64_t now;
    // Optional. The first runs under the control lock, and may replace the strings by ones that
    // last; the second runs after it. False, for lack of memory, ends the scan.
    bool (*keep)(struct tarn_task_sighting *task, void *ctx);
    bool (*add)(const struct tarn_task_sighting *task, int64_t age, void *ctx);
    void *ctx;
};

// False for lack of memory. No lock held.
bool tarn_scan(struct tarn_scan *scan);

// The loop with that slot, or NULL if its thread had exited or not begun.
struct tarn_scanned_loop *tarn_scan_loop(const struct tarn_scan *scan, uint32_t slot);

#endif
