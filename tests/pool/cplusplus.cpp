// The headers and macros, as C++20.
#include "check.h"
#include "parts/shared_pools.h"

namespace
{

struct particle {
    float x, y;
};

struct hidden;

bool rewind_particle(void *object, void * /*ctx*/)
{
    static_cast<particle *>(object)->x = 0;
    return true;
}

TARN_POOL(plain, particle);
TARN_POOL(particles, particle, .align = 64, .reset = rewind_particle, .trim = TARN_TRIM_NEVER);
TARN_POOL_OPAQUE(hiddens, hidden, .size = 16);

} // namespace

TARN_POOL_DECLARE(defined_here, int);
TARN_POOL_DEFINE(defined_here, int, .max_idle = 3);

static_assert(TARN_MS(1.5) == 1500000 && TARN_SECONDS(1e30) == TARN_FOREVER);

TEST(every_form_of_pool_works)
{
    particle *p = particles_get();
    *p = {1, 2};
    particles_put(p);
    CHECK(particles_get() == p && p->x == 0 && p->y == 2);
    particles_put(p);

    plain_put(plain_get());
    hiddens_put(hiddens_get());
    defined_here_put(defined_here_get());
    tarn_pool *pools[] = {plain_pool(), hiddens_pool(), defined_here_pool()};
    for (tarn_pool *pool : pools)
        CHECK_EQ(tarn_pool_inspect(pool).idle, 1);
}

TEST(a_pool_is_shared_with_c)
{
    leave_message(7);
    message *found = messages_get();
    CHECK_EQ(found->id, 7);
    messages_put(found);
}

TEST(arrays_and_buffers_work)
{
    void *array = tarn_array_rent(100);
    tarn_array_return(array, 100);
    CHECK(tarn_array_rent(128) == array);
    tarn_array_return(array, 128);

    tarn_buffer *buffer = tarn_buffer_get();
    CHECK(tarn_buffer_printf(buffer, "%d", 7));
    CHECK_STR(buffer->data, "7");
    tarn_buffer_put(buffer);
}
