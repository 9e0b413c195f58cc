#include "plugin.h"
#include <tarn/tarn.h>

static int calls;

static TARN_ASYNC(script, (tarn_task, input))
{
    TARN_BEGIN();
    TARN_TRY(input);
    TARN_RETURN(tarn_ok_int(++calls));
    TARN_END;
}

static size_t release(void)
{
    size_t left = tarn_module_release(&calls);
    if (!left)
        calls = 0; // Some loaders never unload.
    return left;
}

const plugin_api plugin = {script, release};
