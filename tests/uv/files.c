// Files, on libuv's threads.
#include "check.h"
#include "parts/host.h"
#include <unistd.h>

// An empty file that has no name left.
static tarn_uv_file *scratch_file(void)
{
    char path[] = "/tmp/tarn-uv-XXXXXX";
    CHECK_EQ(close(mkstemp(path)), 0);
    tarn_uv_file *file = must(tarn_uv_file_open(path, O_RDWR, 0)).ptr;
    CHECK_EQ(unlink(path), 0);
    return file;
}

TEST(what_is_written_is_read)
{
    host_open();
    tarn_uv_file *file = scratch_file();
    CHECK_EQ(must(tarn_uv_file_write(file, "moun", 4, -1)).i, 4);
    CHECK_EQ(must(tarn_uv_file_write(file, "tain", 4, -1)).i, 4);
    CHECK_EQ(must(tarn_uv_file_write(file, "f", 1, 0)).i, 1);
    char text[16] = "";
    CHECK_EQ(must(tarn_uv_file_read(file, text, sizeof text, 0)).i, 8);
    CHECK_STR(text, "fountain");
    CHECK_EQ(must(tarn_uv_file_read(file, text, sizeof text, 8)).i, 0);

    const int64_t past_32_bits = INT64_C(5) << 30;
    CHECK_EQ(must(tarn_uv_file_write(file, "m", 1, past_32_bits)).i, 1);
    CHECK_EQ(lseek(tarn_uv_file_descriptor(file), 0, SEEK_END), past_32_bits + 1);
    must(tarn_uv_file_close(file));
    host_close();
}

TEST(failures_are_reported_and_leave_nothing)
{
    host_open();
    CHECK_EQ(error_of(tarn_uv_file_open("/nonexistent/file", O_RDONLY, 0)), UV_ENOENT);
    CHECK_EQ(error_of(tarn_uv_file_open(NULL, O_RDONLY, 0)), TARN_INVALID);
    tarn_uv_file *directory = must(tarn_uv_file_open(".", O_RDONLY, 0)).ptr;
    char byte = 0;
    CHECK_EQ(error_of(tarn_uv_file_read(directory, &byte, 1, 0)), UV_EISDIR);
    CHECK_EQ(error_of(tarn_uv_file_write(directory, &byte, 1, 0)), UV_EBADF);
    CHECK_EQ(error_of(tarn_uv_file_read(directory, &byte, 1, -2)), TARN_INVALID);
    CHECK_EQ(error_of(tarn_uv_file_read(NULL, &byte, 1, 0)), TARN_INVALID);
    must(tarn_uv_file_close(directory));
    must(tarn_uv_file_close(NULL));
    tarn_forget(tarn_uv_file_open(".", O_RDONLY, 0));
    host_close();
}

TEST(a_cancel_skips_a_queued_request)
{
    host_open();
    tarn_uv_file *file = scratch_file();
    host_block_threads();
    CHECK_EQ(error_of(tarn_timeout(tarn_uv_file_open(".", O_RDONLY, 0), 1)), TARN_TIMED_OUT);
    CHECK_EQ(error_of(tarn_timeout(tarn_uv_file_write(file, "x", 1, 0), 1)), TARN_TIMED_OUT);
    host_unblock_threads();
    CHECK_EQ(must(tarn_uv_file_read(file, &(char){0}, 1, 0)).i, 0);
    must(tarn_uv_file_close(file));
    host_close();
}

// A write that overfills a pipe runs for as long as the test likes.
TEST(a_cancel_and_a_close_wait_for_a_running_request)
{
    host_open();
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", ends[1]);
    tarn_uv_file *file = must(tarn_uv_file_open(path, O_WRONLY, 0)).ptr;
    close(ends[1]);

    static char bytes[4 << 20];
    tarn_task writing = tarn_uv_file_write(file, bytes, sizeof bytes, -1);
    char sink[4096];
    CHECK_EQ(read(ends[0], sink, 1), 1);
    tarn_cancel(writing);
    tarn_task closing = tarn_uv_file_close(file);
    must(tarn_delay(TARN_MS(20)));
    CHECK(!tarn_done(writing));
    CHECK(!tarn_done(closing));

    for (size_t left = sizeof bytes - 1; left > 0;) {
        ssize_t got = read(ends[0], sink, sizeof sink);
        CHECK(got > 0);
        left -= (size_t)got;
    }
    CHECK_EQ(must(writing).i, sizeof bytes);
    must(closing);
    close(ends[0]);
    host_close();
}
