// What each route builds, as C11 and as C++20: a pool and a task. It prints the version.
#include <stdio.h>
#include <string.h>
#ifdef TWO_FILES
#include "tarn.h"
#else
#include <tarn/tarn.h>
#endif

typedef struct {
    int64_t side;
} square;

TARN_POOL(squares, square);

static tarn_result measure(void *shape)
{
    int64_t side = ((square *)shape)->side;
    return tarn_ok_int(side * side);
}

static TARN_ASYNC(area, (int, side))
{
    TARN_BEGIN(square * shape;);
    self->shape = squares_get();
    if (!self->shape)
        TARN_RETURN(tarn_fail(TARN_NO_MEMORY));
    self->shape->side = side;
    TARN_TRY(tarn_yield());
    TARN_TRY(tarn_run(measure, self->shape));
    TARN_RETURN(TARN_RESULT);
    TARN_FINALLY;
    squares_put(self->shape);
    TARN_END;
}

int main(void)
{
    bool right = tarn_wait(area(3)).value.i == 9 && tarn_wait(area(4)).value.i == 16;
    bool reused = tarn_pool_inspect(squares_pool()).created == 1;
    puts(tarn_version());
    return !right || !reused || strcmp(tarn_version(), TARN_VERSION) != 0 || tarn_shutdown() != 0;
}
