// Pools that several files share.
#ifndef TESTS_POOL_PARTS_SHARED_POOLS_H
#define TESTS_POOL_PARTS_SHARED_POOLS_H

#include <tarn/pool.h>

typedef struct {
    int id;
} message;

typedef struct session session;

TARN_POOL_DECLARE(messages, message);
TARN_POOL_DECLARE(sessions, session);

TARN_EXTERN_C_BEGIN

// Gets a message in the defining file, gives it this id, and puts it back.
void leave_message(int id);

TARN_EXTERN_C_END

#endif
