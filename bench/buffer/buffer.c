// Building a short-lived string: in a tarn_buffer with BUFFER_POOLED, or else in the usual buffer
// that doubles by realloc.
#include "harness.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef BUFFER_POOLED

#include <tarn/buffer.h>

typedef tarn_buffer text;
#define TEXT_BEGIN(name) text *name = tarn_buffer_get()
#define text_append tarn_buffer_append
#define text_printf tarn_buffer_printf
#define text_end tarn_buffer_put

#else

typedef struct text {
    char *data;
    size_t size, capacity;
} text;

enum { FIRST_CAPACITY = 128 };

#define TEXT_BEGIN(name)                          \
    text *name = &(text)                          \
    {                                             \
        malloc(FIRST_CAPACITY), 0, FIRST_CAPACITY \
    }
#define text_end(name) free((name)->data)

BENCH_INLINE bool make_room(text *self, size_t n)
{
    if (self->size + n < self->capacity)
        return true;
    while (self->size + n >= self->capacity)
        self->capacity *= 2;
    char *data = realloc(self->data, self->capacity);
    self->data = data ? data : self->data;
    return data != NULL;
}

BENCH_INLINE bool text_append(text *self, const void *bytes, size_t n)
{
    if (!make_room(self, n))
        return false;
    memcpy(self->data + self->size, bytes, n);
    self->size += n;
    self->data[self->size] = '\0';
    return true;
}

__attribute__((format(printf, 2, 3))) static bool text_printf(text *self, const char *format, ...)
{
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t room = self->capacity - self->size;
        int length = vsnprintf(self->data + self->size, room, format, arguments);
        va_end(arguments);
        if (length < 0 || !make_room(self, (size_t)length))
            return false;
        if ((size_t)length < room) {
            self->size += (size_t)length;
            return true;
        }
    }
}

#endif

enum { MOST = 1 << 20 };

static size_t pieces, piece_size;
static const char *piece;

BENCH_INLINE void append_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        TEXT_BEGIN(line);
        for (size_t i = 0; i < pieces; i++)
            if (!text_append(line, piece, piece_size))
                bench_fail("no memory to append");
        bench_escape(line->data);
        text_end(line);
    }
}
BENCH_PLACE(append_loop);

static void append(void)
{
    pieces = bench_parameter("count", MOST);
    piece_size = bench_parameter("size", MOST);
    piece = bench_allocate(piece_size, 1);
    bench_time(append_loop_placed, 1);
}

BENCH_INLINE void format_loop(void *state, size_t rounds)
{
    (void)state;
    for (; rounds > 0; rounds--) {
        TEXT_BEGIN(line);
        for (size_t i = 0; i < pieces; i++)
            if (!text_printf(line, "%s: %zu\r\n", "Content-Length", i))
                bench_fail("no memory to format");
        bench_escape(line->data);
        text_end(line);
    }
}
BENCH_PLACE(format_loop);

static void format(void)
{
    pieces = bench_parameter("count", MOST);
    bench_time(format_loop_placed, 1);
}

int bench_main(int argc, char **argv)
{
    static const bench_workload workloads[] = {{"append", append}, {"format", format}};
    return bench_dispatch(argc, argv, workloads, BENCH_COUNT(workloads));
}
