// Files. A descriptor closes only after its last request, or that one could reach whichever file
// got the number next.
#include "request.h"

struct tarn_uv_file {
    uv_fs_t closer; // Its own, so that closing needs no memory.
    uv_loop_t *loop;
    uv_file descriptor;
    size_t users; // Its requests, and its owner until tarn_uv_file_close.
    tarn_promise closed;
};

TARN_POOL(files, tarn_uv_file, .name = "tarn_uv_file");

static bool usable(const tarn_uv_file *file)
{
    return file && file->loop == tarn_uv_loop();
}

// On any thread: nobody has had the file, so it has no requests.
static void drop_file(void *ctx)
{
    tarn_uv_file *file = ctx;
    uv_fs_close(NULL, &file->closer, file->descriptor, NULL);
    uv_fs_req_cleanup(&file->closer);
    files_put(file);
}

static void on_opened(uv_fs_t *uv)
{
    request *self = uv->data;
    tarn_uv_file *file = self->subject;
    tarn_result result = tarn_impl_uv_outcome(self, uv->result);
    if (result.error) {
        files_put(file);
    } else {
        *file = (tarn_uv_file){.loop = uv->loop, .descriptor = (uv_file)uv->result, .users = 1};
        result = tarn_ok_owned(file, drop_file);
    }
    uv_fs_req_cleanup(uv);
    tarn_impl_uv_finish(self, result);
}

tarn_task tarn_uv_file_open(const char *path, int flags, int mode)
{
    uv_loop_t *loop = tarn_uv_loop();
    if (!loop || !path)
        return failed(TARN_INVALID);
    tarn_uv_file *file = files_get();
    request *self = file ? tarn_impl_uv_request(file) : NULL;
    if (!self) {
        files_put(file);
        return failed(TARN_NO_MEMORY);
    }
    int status = uv_fs_open(loop, &self->uv.file, path, flags, mode, on_opened);
    if (status < 0)
        files_put(file);
    return tarn_impl_uv_submitted(self, status, tarn_impl_uv_unqueue);
}

static void on_closed(uv_fs_t *uv)
{
    tarn_uv_file *file = uv->data;
    tarn_promise closed = file->closed;
    tarn_result result = uv->result < 0 ? tarn_fail((int)uv->result) : tarn_ok();
    uv_fs_req_cleanup(uv);
    files_put(file);
    tarn_promise_complete(closed, result);
}

static void release(tarn_uv_file *file)
{
    if (--file->users > 0)
        return;
    file->closer.data = file;
    uv_fs_close(file->loop, &file->closer, file->descriptor, on_closed);
}

static void on_transferred(uv_fs_t *uv)
{
    request *self = uv->data;
    tarn_result result = tarn_impl_uv_outcome(self, uv->result);
    uv_fs_req_cleanup(uv);
    release(self->subject);
    tarn_impl_uv_finish(self, result);
}

// uv_fs_read or uv_fs_write.
typedef int transfer_call(uv_loop_t *loop, uv_fs_t *request, uv_file descriptor,
                          const uv_buf_t spans[], unsigned count, int64_t offset, uv_fs_cb done);

static tarn_task transfer(transfer_call *call, tarn_uv_file *file, uv_buf_t span, int64_t offset)
{
    if (!usable(file) || offset < -1)
        return failed(TARN_INVALID);
    request *self = tarn_impl_uv_request(file);
    if (!self)
        return failed(TARN_NO_MEMORY);
    int status =
        call(file->loop, &self->uv.file, file->descriptor, &span, 1, offset, on_transferred);
    if (status >= 0)
        file->users++;
    return tarn_impl_uv_submitted(self, status, tarn_impl_uv_unqueue);
}

tarn_task tarn_uv_file_read(tarn_uv_file *file, void *bytes, size_t size, int64_t offset)
{
    return transfer(uv_fs_read, file, span_of(bytes, size), offset);
}

tarn_task tarn_uv_file_write(tarn_uv_file *file, const void *bytes, size_t size, int64_t offset)
{
    return transfer(uv_fs_write, file, span_of(bytes, size), offset);
}

tarn_task tarn_uv_file_close(tarn_uv_file *file)
{
    if (!file)
        return tarn_ready(tarn_ok());
    if (!usable(file))
        return failed(TARN_INVALID);
    file->closed = tarn_promise_create(TARN_CANCEL_BY_PRODUCER);
    release(file);
    return tarn_promise_task(file->closed);
}

uv_file tarn_uv_file_descriptor(const tarn_uv_file *file)
{
    return file->descriptor;
}
