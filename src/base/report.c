#include "base/report.h"

#include "base/lifecycle.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static TARN_PER_THREAD_ char last_error_[256];
#define last_error TARN_MY_(last_error_)

bool tarn_error(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    errno = code;
    return false;
}

const char *tarn_last_error(void)
{
    return last_error;
}

// Under the control lock.
static struct misuse_handler {
    void (*run)(const tarn_misuse *misuse, void *ctx);
    void *ctx;
} misuse_handler;

void tarn_on_misuse(void (*handler)(const tarn_misuse *misuse, void *ctx), void *ctx)
{
    tarn_lock();
    misuse_handler = (struct misuse_handler){handler, ctx};
    tarn_unlock();
}

static void run_misuse_handler(const tarn_misuse *misuse)
{
    tarn_lock();
    struct misuse_handler handler = misuse_handler;
    tarn_unlock();
    if (!handler.run) {
        (void)fprintf(stderr, "tarn: misuse of %s\n", misuse->message);
        // Leaving objects out harms nothing, and tarn_shutdown() allows it.
        if (misuse->kind == TARN_MISUSE_LEFT_OUT)
            return;
        abort();
    }
    tarn_callback_begin();
    handler.run(misuse, handler.ctx);
    tarn_callback_end();
}

void tarn_report_misuse(tarn_misuse_kind kind, const char *name, const char *format, ...)
{
    char message[512];
    size_t used = (size_t)snprintf(message, sizeof message, "\"%s\": ", TARN_PRINTABLE(name));
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    run_misuse_handler(&(tarn_misuse){.kind = kind, .name = name, .message = message});
}

void tarn_report_misuse_at(tarn_misuse_kind kind, const char *name, const char *file, int line,
                           const char *mistake)
{
    char shown_file[256];
    char message[512];
    (void)snprintf(message, sizeof message, "\"%s\" at %s:%d: %s", TARN_PRINTABLE(name),
                   tarn_printable(shown_file, sizeof shown_file, file), line, mistake);
    run_misuse_handler(
        &(tarn_misuse){.kind = kind, .name = name, .message = message, .file = file, .line = line});
}
