#include "pool/check_record.h"

#include "base/arith.h"
#include "base/poison.h"
#include "base/report.h"
#include "pool/check_ledger.h"

#include <string.h>

// Only the user's own objects can own memory while they are idle.
static size_t copy_bytes(const tarn_pool *pool)
{
    bool copied = pool && pool->checks.poisoned && !pool->options.create && !pool->prepare;
    return copied ? pool->options.size : 0;
}

static size_t record_bytes(const tarn_pool *pool)
{
    return sizeof(struct tarn_record) + copy_bytes(pool);
}

static void free_record(struct tarn_record *record)
{
    tarn_release(record, record_bytes(record->pool), _Alignof(struct tarn_record));
}

struct tarn_record *tarn_record_new(tarn_pool *pool)
{
    struct tarn_record *record =
        tarn_allocate_zeroed(record_bytes(pool), _Alignof(struct tarn_record));
    if (record)
        record->pool = pool;
    return record;
}

struct tarn_record *tarn_record_begin(struct tarn_record *record, void *object)
{
    if (!object) {
        free_record(record);
        return NULL;
    }
    record->object = object;
    tarn_ledger_add(record);
    return record;
}

// One-to-one in each argument, so a change to any one word always shows.
static uint64_t stir(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * TARN_SCATTER;
    return digest ^ digest >> 32;
}

// A sanitizer would only check, slowly, bytes that have just been unpoisoned.
TARN_NO_ASAN_ static uint64_t digest_of(const unsigned char *bytes, size_t size)
{
    uint64_t digest = 0;
    size_t done = 0;
    for (uint64_t word; size - done >= sizeof word; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        digest = stir(digest, word);
    }
    while (done < size)
        digest = stir(digest, bytes[done++]);
    return digest;
}

void tarn_record_seal(struct tarn_record *record)
{
    size_t size = record->pool->options.size;
    // The user may have left some bytes unwritten, or poisoned.
    tarn_unpoison(record->object, size);
    record->digest = digest_of(record->object, size);
    record->sealed = true;
    memcpy(record->copy, record->object, copy_bytes(record->pool));
    tarn_poison(record->object, size);
}

static void unseal(struct tarn_record *record)
{
    const tarn_pool *pool = record->pool;
    size_t size = pool->options.size;
    record->sealed = false;
    memset(record->copy, 0, copy_bytes(pool));
    tarn_unpoison(record->object, size);
    if (digest_of(record->object, size) != record->digest)
        tarn_report_misuse(TARN_MISUSE_IDLE_WRITE, pool->options.name,
                           "%p was written to while it was idle", record->object);
    if (pool->checks.arrays)
        tarn_mark_undefined(record->object, size);
}

static void *take_object(struct tarn_record *record)
{
    if (record->sealed)
        unseal(record);
    void *object = record->object;
    record->object = NULL;
    return object;
}

void *tarn_record_lend(struct tarn_record *record)
{
    void *object = take_object(record);
    atomic_store_explicit(&record->lent, true, memory_order_relaxed);
    return object;
}

void *tarn_record_end(struct tarn_record *record)
{
    void *object = take_object(record);
    tarn_ledger_remove(record);
    free_record(record);
    return object;
}
