// Watching one program on the terminal.
#ifndef TOP_WATCH_H
#define TOP_WATCH_H

#include <tarn/time.h>

// How long a program has to answer.
#define PATIENCE TARN_SECONDS(5)

#define GARBLED "its answer is not a snapshot"

// Returns when the user quits. It ends the program with a message if there is no first snapshot.
void watch(uint64_t process, int64_t interval);

#endif
