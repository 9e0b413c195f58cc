// The input as a pool's name, which has to stay text in all that a tracker sends.
#include "fuzz.h"
#include "model.h"

static size_t lines_in(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

// Returns how many lines it has.
static size_t write_with(const char *name, tarn_format format, tarn_buffer *out)
{
    tarn_pool *pool = tarn_pool_create(&(tarn_pool_options){.name = name, .size = 1});
    tarn_buffer_truncate(out, 0);
    CHECK(pool && tarn_snapshot_write(NULL, format, out) && is_printable(out->data, "\n"));
    CHECK_EQ(tarn_pool_destroy(pool), 0);
    return lines_in(out->data);
}

static void try_input(const char *text, size_t size)
{
    char printable[64];
    CHECK(is_printable(tarn_name_printable(printable, size % sizeof printable, text), ""));

    tarn_buffer *out = tarn_buffer_get();
    // Grown now, so that writing adds no pool of arrays to the next snapshot.
    CHECK(out && tarn_buffer_reserve(out, 60000));
    tarn_format format = (tarn_format)(size % (TARN_FORMAT_PROMETHEUS + 1));
    size_t lines = write_with("plain", format, out);
    CHECK_EQ(write_with(text, format, out), lines);
    CHECK(format == TARN_FORMAT_TABLE || format == TARN_FORMAT_PROMETHEUS ||
          model_accepts(out->data));
    tarn_buffer_put(out);
}
