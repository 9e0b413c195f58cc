// A Treiber stack of a table's entries.
//
// A popper reads the top entry's link and then swaps the head. Meanwhile others may pop that entry
// and push it again with another link. The entry is still safe to read, since tables never shrink,
// and the swap fails, since every change of the head advances its tag.
#ifndef TARN_BASE_STACK_H
#define TARN_BASE_STACK_H

#include "base/table.h"

// All zeros is an empty stack.
struct tarn_stack {
    _Atomic uint64_t head; // tag << 32 | index of the top entry
};

// What a popper saw.
struct tarn_stack_view {
    uint64_t head;
    uint32_t top, next;
};

static inline uint64_t tarn_stack_advance(uint64_t head, uint32_t top)
{
    return ((head >> 32) + 1) << 32 | top;
}

static inline void tarn_stack_push(struct tarn_stack *stack, struct tarn_table *table,
                                   uint32_t index)
{
    struct tarn_entry *entry = tarn_table_at(table, index);
    uint64_t head = atomic_load_explicit(&stack->head, memory_order_relaxed);
    // Hands the entry to whoever acquires the head in tarn_stack_look. Sequentially consistent,
    // like tarn_stack_empty, for the sake of the roster's offers.
    do
        atomic_store_explicit(&entry->next, (uint32_t)head, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(&stack->head, &head,
                                                  tarn_stack_advance(head, index),
                                                  memory_order_seq_cst, memory_order_relaxed));
}

static inline bool tarn_stack_empty(struct tarn_stack *stack)
{
    return !(uint32_t)atomic_load_explicit(&stack->head, memory_order_seq_cst);
}

static inline struct tarn_stack_view tarn_stack_look(struct tarn_stack *stack,
                                                     struct tarn_table *table)
{
    struct tarn_stack_view view = {atomic_load_explicit(&stack->head, memory_order_acquire), 0, 0};
    view.top = (uint32_t)view.head;
    if (view.top)
        view.next =
            atomic_load_explicit(&tarn_table_at(table, view.top)->next, memory_order_relaxed);
    return view;
}

// Takes the entry that was seen on top, unless the stack has changed since.
static inline bool tarn_stack_commit(struct tarn_stack *stack, struct tarn_stack_view view)
{
    // Relaxed: the look acquired this very head.
    return atomic_compare_exchange_strong_explicit(&stack->head, &view.head,
                                                   tarn_stack_advance(view.head, view.next),
                                                   memory_order_relaxed, memory_order_relaxed);
}

// The top index, or 0 if the stack is empty.
static inline uint32_t tarn_stack_pop(struct tarn_stack *stack, struct tarn_table *table)
{
    for (;;) {
        struct tarn_stack_view view = tarn_stack_look(stack, table);
        if (!view.top || tarn_stack_commit(stack, view))
            return view.top;
    }
}

#endif
