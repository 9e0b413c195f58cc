#include "support/misuse.h"
#include <stdio.h>

static void record(const tarn_misuse *misuse, void *ctx)
{
    misuse_log *log = ctx;
    log->count++;
    log->kind = misuse->kind;
    log->file = misuse->file;
    log->line = misuse->line;
    (void)snprintf(log->name, sizeof log->name, "%s", misuse->name);
    (void)snprintf(log->message, sizeof log->message, "%s", misuse->message);
}

void misuse_record(misuse_log *log)
{
    *log = (misuse_log){0};
    tarn_on_misuse(record, log);
}
