// Refuses each allocation of a session in turn. It must fail cleanly, or not at all.
#include "check.h"
#include "parts/host.h"

enum { SIZE = 8 << 20 };

static TARN_ASYNC(session, (tarn_uv_socket *, listener), (const struct sockaddr *, address))
{
    TARN_BEGIN(tarn_uv_socket * near, *far; tarn_uv_file * file; tarn_buffer * buffer;
               tarn_task writing; size_t size;);
    static char bytes[SIZE];
    TARN_TRY(tarn_uv_resolve("127.0.0.1", NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}));
    tarn_result_drop(&TARN_RESULT);
    TARN_TRY(tarn_uv_file_open("/dev/zero", O_RDONLY, 0));
    self->file = TARN_RESULT.value.ptr;
    TARN_TRY(tarn_uv_file_read(self->file, bytes, 1, -1));

    TARN_TRY(tarn_uv_connect(address));
    self->near = TARN_RESULT.value.ptr;
    TARN_TRY(tarn_uv_accept(listener));
    self->far = TARN_RESULT.value.ptr;
    self->writing = tarn_uv_write(self->near, bytes, SIZE);
    while (self->size < SIZE) {
        TARN_TRY(tarn_uv_read(self->far, &self->buffer));
        CHECK(TARN_RESULT.value.i > 0); // A cut write must not look like the end.
        self->size += self->buffer->size;
        tarn_buffer_truncate(self->buffer, 0);
    }

    TARN_FINALLY;
    tarn_buffer_put(self->buffer);
    TARN_AWAIT(tarn_uv_close(self->near));
    TARN_AWAIT(self->writing);
    if (TARN_RESULT.error == TARN_NO_MEMORY)
        TARN_OUTCOME = TARN_RESULT;
    TARN_AWAIT(tarn_uv_close(self->far));
    TARN_AWAIT(tarn_uv_file_close(self->file));
    TARN_END;
}

static void refuse_each(size_t refused)
{
    size_t failures = 0;
    bool hit = true;
    for (size_t granted = 0; hit; granted++) {
        uv_loop_t *loop = host_open();
        struct sockaddr_in address;
        tarn_uv_socket *listener = host_listen(&address);
        heap_fail(granted, refused);
        tarn_task task = session(listener, (struct sockaddr *)&address);
        while (!tarn_done(task))
            uv_run(loop, UV_RUN_NOWAIT);
        hit = heap_recover();
        int error = tarn_take(task).error;
        CHECK(error == 0 || (hit && error == TARN_NO_MEMORY));
        failures += error != 0;
        must(tarn_uv_close(listener));
        host_close();
        CHECK_EQ(tarn_shutdown(), 0);
        CHECK_EQ(heap_blocks(), 0);
    }
    CHECK_GE(failures, 5);
}

TEST(one_allocation_fails)
{
    refuse_each(1);
}

TEST(all_later_allocations_fail)
{
    refuse_each(SIZE_MAX);
}

TEST(attaching_fails_cleanly)
{
    uv_loop_t loop;
    CHECK_EQ(uv_loop_init(&loop), 0);
    int error = TARN_NO_MEMORY;
    for (size_t granted = 0; error; granted++) {
        heap_fail(granted, SIZE_MAX);
        error = tarn_uv_attach(&loop);
        CHECK(error == 0 ? granted > 0 : error == TARN_NO_MEMORY && !tarn_uv_loop());
        tarn_uv_detach();
        CHECK_EQ(uv_run(&loop, UV_RUN_DEFAULT), 0);
        heap_recover();
        CHECK_EQ(tarn_shutdown(), 0);
    }
    CHECK_EQ(uv_loop_close(&loop), 0);
}
