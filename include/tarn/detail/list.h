// A link in a circular list. Private: see src/base/list.h.
#ifndef TARN_DETAIL_LIST_H
#define TARN_DETAIL_LIST_H

#include <tarn/detail/compiler.h>

TARN_EXTERN_C_BEGIN

struct tarn_list {
    struct tarn_list *next, *prev;
};

TARN_INLINE void tarn_list_append(struct tarn_list *list, struct tarn_list *node)
{
    node->next = list;
    node->prev = list->prev;
    list->prev->next = node;
    list->prev = node;
}

TARN_EXTERN_C_END

#endif
