// All that surrounds the job: arguments, Ctrl-C, progress and the report.
#ifndef PACK_DRIVER_H
#define PACK_DRIVER_H

#include "files.h"

#include <tarn/task.h>

enum { READING, UNPOOLED, POOLED, PASSES };
enum { MAX_LANES = 32 };

// One run over all the files.
struct pass {
    // How it works.
    const char *label;
    void *(*rent)(size_t size);
    void (*give_back)(void *bytes, size_t size);
    tarn_result (*compress)(void *chunk); // NULL only reads.

    // What drive() gives it to do.
    file_list *files;
    size_t next, lanes;
    bool show_progress;

    // How it went.
    uint64_t done, bytes, packed_bytes, allocations;
    int64_t ns;
};

typedef tarn_task pass_fn(struct pass *pass);

// A file that no lane has taken yet and that has not failed, or NULL.
struct file *next_file(struct pass *pass);

// How much of the file to hold at a time.
size_t chunk_capacity(const struct file *file);

// Runs each pass over the directory that the arguments name, and prints how they compare. Returns
// the exit status: 0, 1 if any file failed, 2 for bad arguments, or 130 after Ctrl-C.
int drive(int argc, char **argv, pass_fn *run, struct pass passes[PASSES]);

#endif
