#include "report.h"

#include <cjson/cJSON.h>
#include <unistd.h>

static const char *unit_of(const workload *what)
{
    return what->unit ? what->unit : "ns";
}

void print_heading(const suite *in, const workload *what)
{
    printf("%s/%s", in->name, what->name);
    for (size_t i = 0; i < MOST_PARAMETERS && what->parameters[i].key; i++)
        printf(" %s=%lu", what->parameters[i].key, what->parameters[i].value);
    printf(": %s\n", what->about);
}

// The entry of tarn's usual form, which is the first in its suite.
static const entry *headline(const result *in)
{
    for (size_t i = 0; i < in->count; i++)
        if (in->entries[i].outcome == MEASURED && in->entries[i].subject->against)
            return &in->entries[i];
    return NULL;
}

static void print_entry(const entry *row, const result *in)
{
    const entry *ours = headline(in);
    printf("  %-16s %9.2f %-5s %5.0f%%", row->subject->name, row->median, unit_of(&in->workload),
           100 * (row->highest - row->lowest) / row->median);
    if (ours)
        printf(" %8.2f", row->median / ours->median);
    if (row->peer)
        printf("  %-16s %5.2fx", row->peer->subject->name, row->ratio);
    if (row->verdict != NOT_JUDGED) {
        if (in->workload.at_most > 0)
            printf("  at most %g", in->workload.at_most);
        else
            printf(" %5.3gx", row->target);
        printf("  %s", row->verdict == MET ? "met" : "MISSED");
    }
    printf("\n");
}

void print_result(const result *shown)
{
    print_heading(shown->suite, &shown->workload);
    printf("  %-16s %9s %12s", "subject", "median", "spread");
    if (headline(shown))
        printf(" %8s  %-16s %6s %6s", "relative", "best peer", "ratio", "target");
    printf("\n");
    for (const entry *row = shown->entries; row < shown->entries + shown->count; row++) {
        if (row->outcome == MEASURED)
            print_entry(row, shown);
        else if (row->outcome == FAILED)
            printf("  %-16s %9s\n", row->subject->name, "FAILED");
    }
    printf("\n");
}

static cJSON *add_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static const char *role_of(const subject *who)
{
    if (who->against)
        return "tarn";
    return who->peer_of ? "peer" : "reference";
}

static void describe_entry(cJSON *json, const entry *row)
{
    cJSON_AddStringToObject(json, "name", row->subject->name);
    cJSON_AddStringToObject(json, "role", role_of(row->subject));
    if (row->outcome == FAILED) {
        cJSON_AddTrueToObject(json, "failed");
        return;
    }
    cJSON_AddNumberToObject(json, "median", row->median);
    cJSON_AddNumberToObject(json, "lowest", row->lowest);
    cJSON_AddNumberToObject(json, "highest", row->highest);
    if (row->peer) {
        cJSON_AddStringToObject(json, "peer", row->peer->subject->name);
        cJSON_AddNumberToObject(json, "ratio", row->ratio);
    }
    if (row->target > 0)
        cJSON_AddNumberToObject(json, "target", row->target);
    if (row->verdict != NOT_JUDGED)
        cJSON_AddBoolToObject(json, "met", row->verdict == MET);
}

static void describe_result(cJSON *json, const result *shown)
{
    const workload *what = &shown->workload;
    cJSON_AddStringToObject(json, "suite", shown->suite->name);
    cJSON_AddStringToObject(json, "name", what->name);
    cJSON_AddStringToObject(json, "about", what->about);
    cJSON_AddStringToObject(json, "unit", unit_of(what));
    if (what->at_most > 0)
        cJSON_AddNumberToObject(json, "at_most", what->at_most);
    cJSON *parameters = cJSON_AddObjectToObject(json, "parameters");
    for (size_t i = 0; i < MOST_PARAMETERS && what->parameters[i].key; i++)
        cJSON_AddNumberToObject(parameters, what->parameters[i].key,
                                (double)what->parameters[i].value);
    cJSON *subjects = cJSON_AddArrayToObject(json, "subjects");
    for (size_t i = 0; i < shown->count; i++)
        if (shown->entries[i].outcome != LEFT_OUT)
            describe_entry(add_object(subjects), &shown->entries[i]);
}

bool write_json(FILE *file, const result *results, size_t count, const method *how)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "processor", BENCH_PROCESSOR);
    cJSON_AddNumberToObject(json, "cores", (double)sysconf(_SC_NPROCESSORS_ONLN));
    cJSON_AddStringToObject(json, "compiler", BENCH_COMPILER);
    cJSON_AddNumberToObject(json, "rounds", how->rounds);
    cJSON_AddNumberToObject(json, "sample_ms", how->ms);
    cJSON *workloads = cJSON_AddArrayToObject(json, "workloads");
    for (size_t i = 0; i < count; i++)
        describe_result(add_object(workloads), &results[i]);
    char *text = cJSON_Print(json);
    bool written = text && fprintf(file, "%s\n", text) > 0;
    cJSON_free(text);
    cJSON_Delete(json);
    return written;
}
