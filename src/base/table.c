#include "base/table.h"

#include "base/memory.h"

static bool ensure_segment(struct tarn_table *table, unsigned k)
{
    struct tarn_entry *present = atomic_load_explicit(&table->segments[k], memory_order_acquire);
    if (present)
        return true;
    size_t length = (size_t)1 << k;
    if (length > SIZE_MAX / sizeof *present)
        return false;
    struct tarn_entry *segment = TARN_NEW_ARRAY(struct tarn_entry, length);
    if (segment &&
        !atomic_compare_exchange_strong_explicit(&table->segments[k], &present, segment,
                                                 memory_order_acq_rel, memory_order_acquire))
        TARN_DELETE_ARRAY(struct tarn_entry, segment, length);
    return segment != NULL;
}

uint32_t tarn_table_add(struct tarn_table *table)
{
    // Relaxed: the count only makes indexes unique.
    uint32_t last = atomic_load_explicit(&table->last, memory_order_relaxed);
    do {
        if (last == UINT32_MAX || !ensure_segment(table, TARN_TOP_BIT_(last + 1)))
            return 0;
    } while (!atomic_compare_exchange_weak_explicit(&table->last, &last, last + 1,
                                                    memory_order_relaxed, memory_order_relaxed));
    return last + 1;
}

void tarn_table_free(struct tarn_table *table)
{
    for (unsigned k = 0; k < TARN_TABLE_SEGMENTS; k++)
        TARN_DELETE_ARRAY(struct tarn_entry,
                          atomic_exchange_explicit(&table->segments[k], NULL, memory_order_relaxed),
                          (size_t)1 << k);
    atomic_store_explicit(&table->last, 0, memory_order_relaxed);
}
