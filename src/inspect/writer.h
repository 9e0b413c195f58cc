// Writing a snapshot as text. It uses no pool, so that looking does not change what is seen, and no
// floating point, which the locale would change.
#ifndef TARN_INSPECT_WRITER_H
#define TARN_INSPECT_WRITER_H

#include <tarn/inspect.h>

// Takes the text piece by piece. False, with errno, ends the writing.
typedef bool tarn_sink(const char *bytes, size_t n, void *ctx);

// tarn_snapshot_write() to any sink.
bool tarn_snapshot_emit(const tarn_snapshot *snapshot, tarn_format format, tarn_sink *sink,
                        void *ctx);

// False, with the error set, if there is no such format.
bool tarn_format_check(tarn_format format);

struct tarn_writer {
    tarn_sink *sink;
    void *ctx;
    bool failed; // From then on, writing does nothing.
    size_t used;
    char pending[8192];
};

// How users' text is kept from meaning anything else.
enum tarn_quoting {
    TARN_FOR_TERMINAL, // Controls and invalid bytes as \xNN.
    TARN_FOR_LABEL,    // The same, escaped for a Prometheus label's value.
    TARN_FOR_JSON,     // Controls as \uNNNN, and invalid bytes as U+FFFD.
};

void tarn_write(struct tarn_writer *out, const char *text);
void tarn_write_quoted(struct tarn_writer *out, enum tarn_quoting quoting, const char *text);
// For numbers and the library's own words: at most 255 bytes.
void tarn_writef(struct tarn_writer *out, const char *format, ...) TARN_PRINTF_(2, 3);
// As seconds, to the millisecond.
void tarn_write_seconds(struct tarn_writer *out, int64_t ns);

const char *tarn_state_name(tarn_task_state state);

// Whether a level of stack is left out of a folded format, after `shown` others. Those under it
// then are too.
static inline bool tarn_stack_cut(const tarn_stack_info *stack, size_t shown)
{
    return stack->depth >= 64 || shown >= 4096;
}

// A figure of a pool, as JSON and Prometheus name it.
struct tarn_pool_figure {
    const char *key, *metric, *help; // A metric that ends in _total is a counter.
    uint64_t value;
};

enum { TARN_POOL_FIGURES = 12 };

struct tarn_pool_figure tarn_pool_figure(const tarn_pool_info *pool, size_t index);

void tarn_write_table(struct tarn_writer *out, const tarn_snapshot *snapshot);
void tarn_write_json(struct tarn_writer *out, const tarn_snapshot *snapshot, bool folded);
void tarn_write_prometheus(struct tarn_writer *out, const tarn_snapshot *snapshot);

#endif
