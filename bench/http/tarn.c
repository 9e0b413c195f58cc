// The example server.
#include "harness.h"
#include "load.h"
#include "server.h"

void load_listen(uv_loop_t *loop, struct sockaddr_in *at)
{
    if (tarn_uv_attach(loop) != 0)
        bench_fail("cannot attach");
    address bound = {.v4 = *at};
    tarn_task serving = serve(&bound, TARN_MS(LOAD_TIMEOUT_MS));
    if (tarn_done(serving))
        bench_fail("cannot listen");
    tarn_forget(serving);
    *at = bound.v4;
}
