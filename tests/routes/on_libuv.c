// What the routes build with the adapter: a timer on a libuv loop. It prints the version.
#include <stdio.h>
#include <tarn/tarn.h>
#include <tarn/uv.h>

int main(void)
{
    if (tarn_uv_attach(uv_default_loop()) != 0)
        return 1;
    int error = tarn_uv_wait(tarn_delay(TARN_MS(1))).error;
    tarn_uv_detach();
    puts(tarn_version());
    return error != 0;
}
