#include "shared_pools.h"

TARN_POOL_DEFINE(messages, message);
TARN_POOL_DEFINE_OPAQUE(sessions, session, .size = 48);

void leave_message(int id)
{
    message *left = messages_get();
    left->id = id;
    messages_put(left);
}
