// The views. Each draws between the title and the last line.
#ifndef TOP_VIEWS_H
#define TOP_VIEWS_H

#include "model.h"
#include "screen.h"

enum order { BY_STATUS, BY_IN_USE, BY_BYTES, BY_RATE, BY_NAME, ORDERS };

extern const char *const order_names[ORDERS];

// What the keys have chosen.
struct choices {
    enum order order;
    char filter[64];
    struct window window;
};

// It sorts the model's pools.
void draw_pools(struct model *model, struct choices *choices);
void draw_tasks(const struct model *model, struct choices *choices);

#endif
