// Reporting the failures that nobody receives.
#include "base/lifecycle.h"
#include "base/text.h"
#include "pool/name.h"
#include "pool/registry.h"
#include "task/result.h"

#include <stdio.h>

// Under the control lock.
static struct unobserved_handler {
    void (*run)(const tarn_unobserved *report, void *ctx);
    void *ctx;
} unobserved_handler;

void tarn_on_unobserved(void (*fn)(const tarn_unobserved *report, void *ctx), void *ctx)
{
    tarn_lock();
    unobserved_handler = (struct unobserved_handler){fn, ctx};
    tarn_unlock();
}

void tarn_report_unobserved(int error, tarn_value value, const char *name)
{
    tarn_lock();
    struct unobserved_handler handler = unobserved_handler;
    tarn_unlock();
    tarn_callback_begin();
    if (handler.run)
        handler.run(&(tarn_unobserved){.error = error, .task = name, .value = value}, handler.ctx);
    else if (error == TARN_PENDING)
        (void)fprintf(stderr, "tarn: task \"%s\" was left unfinished or unconsumed\n",
                      TARN_PRINTABLE(name));
    else
        (void)fprintf(stderr, "tarn: nobody saw \"%s\" fail with %d (%s)\n", TARN_PRINTABLE(name),
                      error, tarn_strerror(error));
    tarn_callback_end();
}

tarn_result tarn_result_label(tarn_result result, const tarn_pool *pool)
{
    if (result.error && pool && !(result.tag_ & TARN_TAG_LENT) &&
        pool->position < TARN_TAG_LENT / TARN_TAG_LABEL)
        result.tag_ = result.tag_ % TARN_TAG_DROPS + pool->position * TARN_TAG_LABEL;
    return result;
}

static void report_labelled(tarn_result result, const char *unlabelled)
{
    size_t label = tarn_result_borrow(result).tag_ / TARN_TAG_LABEL;
    size_t position = label;
    tarn_lock();
    tarn_pool *pool = label ? tarn_registry_seek(&position) : NULL;
    struct tarn_name *name = pool && position == label ? pool->name : NULL;
    if (name)
        name->users++;
    tarn_unlock();
    tarn_report_unobserved(result.error, result.value, name ? name->text : unlabelled);
    tarn_lock();
    tarn_name_release(name);
    tarn_unlock();
}

void tarn_result_forget(tarn_result result, const char *name)
{
    if (result.error &&
        (result.error != TARN_CANCELLED || tarn_settings_get().report_cancellations))
        report_labelled(result, name);
    if (result.tag_)
        tarn_result_drop(&result);
}
