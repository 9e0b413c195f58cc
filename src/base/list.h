// Intrusive circular lists. A head and a node have the same type, and an empty list or a node in
// no list points at itself.
#ifndef TARN_BASE_LIST_H
#define TARN_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <tarn/detail/list.h>

#define TARN_CONTAINER(node, type, member) ((type *)(void *)((char *)(node)-offsetof(type, member)))

static inline void tarn_list_init(struct tarn_list *list)
{
    list->next = list->prev = list;
}

static inline bool tarn_list_empty(const struct tarn_list *list)
{
    return list->next == list;
}

// Puts `node` last in a list; or, given one of its nodes, just before that.
static inline void tarn_list_append(struct tarn_list *list, struct tarn_list *node)
{
    node->next = list;
    node->prev = list->prev;
    list->prev->next = node;
    list->prev = node;
}

// Harmless on a node that is in no list.
static inline void tarn_list_remove(struct tarn_list *node)
{
    node->prev->next = node->next;
    node->next->prev = node->prev;
    tarn_list_init(node);
}

// Makes `to`, whatever it was, the head of all that was in `from`.
static inline void tarn_list_move(struct tarn_list *from, struct tarn_list *to)
{
    tarn_list_append(from, to);
    tarn_list_remove(from);
}

#endif
