// A link in a circular list. Private: see src/base/list.h.
#ifndef TARN_DETAIL_LIST_H
#define TARN_DETAIL_LIST_H

struct tarn_list {
    struct tarn_list *next, *prev;
};

#endif
