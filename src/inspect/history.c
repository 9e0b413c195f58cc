#include "inspect/history.h"

#include "base/memory.h"
#include "base/survey.h"

enum { PAGE_SLOTS = 4096, PAGES = TARN_SURVEY_SLOTS / PAGE_SLOTS };

struct first_sighting {
    uint64_t mark;
    int64_t time; // 0 if there has been none.
};

static struct history {
    struct first_sighting *pages[PAGES];
} * history;

bool tarn_history_start(void)
{
    if (!history)
        history = TARN_NEW(struct history);
    return history;
}

void tarn_history_stop(void)
{
    for (size_t i = 0; history && i < PAGES; i++)
        TARN_DELETE_ARRAY(struct first_sighting, history->pages[i], PAGE_SLOTS);
    TARN_DELETE(struct history, history);
    history = NULL;
}

int64_t tarn_history_age(uint32_t slot, uint64_t mark, int64_t now)
{
    if (!history)
        return TARN_NO_AGE;
    struct first_sighting **page = &history->pages[slot / PAGE_SLOTS];
    if (!*page && !(*page = TARN_NEW_ARRAY(struct first_sighting, PAGE_SLOTS)))
        return TARN_NO_AGE;
    struct first_sighting *first = *page + slot % PAGE_SLOTS;
    // Another scan may have started after this one, and overtaken it.
    if (first->mark != mark || !first->time || first->time > now)
        *first = (struct first_sighting){mark, now};
    return now - first->time;
}
