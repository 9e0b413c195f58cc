// When each task was first seen, kept by slot and only while the tracker is on. So a task needs no
// room for its start time, and starting one reads no clock. All with the control lock held.
#ifndef TARN_INSPECT_HISTORY_H
#define TARN_INSPECT_HISTORY_H

#include <tarn/inspect.h>

// False for lack of memory.
bool tarn_history_start(void);
void tarn_history_stop(void);

// For how long `slot` has shown `mark` at every sighting. TARN_NO_AGE if there is no history, or no
// memory for it.
int64_t tarn_history_age(uint32_t slot, uint64_t mark, int64_t now);

#endif
