#include "server.h"

#include "connection.h"

#include <err.h>
#include <tarn/tarn.h>

#define GRACE TARN_SECONDS(2)

// After a failed accept, while memory or descriptors come back.
#define RESPITE TARN_MS(50)

// Gives a new client its task. Returns what is left to wait for if that goes wrong.
static tarn_task admit(tarn_group *group, clients *all, tarn_uv_socket *socket)
{
    tarn_task task = serve_client(all, socket);
    if (tarn_status(task) == TARN_TASK_FAILED)
        return tarn_uv_close(socket);
    if (tarn_group_add(group, task, NULL) == 0)
        return tarn_ready(tarn_ok());
    tarn_cancel(task);
    return task;
}

TARN_ASYNC(serve, (address *, at), (int64_t, timeout))
{
    TARN_BEGIN(tarn_uv_socket * listener; tarn_group * group; clients all;);
    self->all.timeout = timeout;
    self->group = tarn_group_create(NULL);
    if (!self->group)
        TARN_RETURN(tarn_fail(TARN_NO_MEMORY));
    TARN_TRY(tarn_uv_listen(&at->any));
    self->listener = TARN_RESULT.value.ptr;
    uv_tcp_getsockname(tarn_uv_handle(self->listener), &at->any, &(int){sizeof *at});

    while (!TARN_IS_CANCELLED) {
        TARN_CATCH(tarn_uv_accept(self->listener));
        if (TARN_RESULT.error) {
            warnx("cannot accept: %s", tarn_uv_strerror(TARN_RESULT.error));
            TARN_CATCH(tarn_delay(RESPITE));
            if (TARN_RESULT.error) // Not even a timer: let the others run.
                TARN_CATCH(tarn_yield());
        } else {
            TARN_AWAIT(admit(self->group, &self->all, TARN_RESULT.value.ptr));
        }
    }

    TARN_FINALLY;
    dismiss_clients(&self->all);
    TARN_AWAIT(tarn_uv_close(self->listener));
    if (self->group && tarn_group_size(self->group) > 0) {
        TARN_AWAIT(tarn_within(tarn_group_join(self->group), GRACE));
        tarn_group_cancel(self->group);
        // The members borrow this frame. Unlike a join, a yield cannot fail for lack of memory.
        while (tarn_group_size(self->group) > 0)
            TARN_AWAIT(tarn_yield());
    }
    tarn_group_close(self->group, NULL, NULL);
    TARN_END;
}
