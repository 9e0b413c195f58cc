// A growing table whose entries never move, so that an index stays safe to follow for as long as
// the table lives. Lock-free, apart from the allocator. Index 0 is never given out.
#ifndef TARN_BASE_TABLE_H
#define TARN_BASE_TABLE_H

#include <stdatomic.h>
#include <tarn/detail/compiler.h>

enum { TARN_TABLE_SEGMENTS = 32 };

// Entries are linked by index, through tarn_stack.
struct tarn_entry {
    _Atomic uint32_t next;
    void *item; // Belongs to whoever holds the entry.
};

// Segment k holds the indexes from 2^k up to 2^(k+1). All zeros is an empty table.
struct tarn_table {
    struct tarn_entry *_Atomic segments[TARN_TABLE_SEGMENTS];
    _Atomic uint32_t last;
};

static inline struct tarn_entry *tarn_table_at(struct tarn_table *table, uint32_t index)
{
    unsigned k = TARN_TOP_BIT_(index);
    // Relaxed: whoever passed on the index had acquired its segment.
    return atomic_load_explicit(&table->segments[k], memory_order_relaxed) + (index - (1U << k));
}

// A new index, or 0 for lack of memory.
uint32_t tarn_table_add(struct tarn_table *table);

// Leaves it empty.
void tarn_table_free(struct tarn_table *table);

#endif
