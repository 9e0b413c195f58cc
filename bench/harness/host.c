// Runs the subject that was built as the plugin BENCH_PLUGIN.
#include "harness.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    void *plugin = dlopen(BENCH_PLUGIN, RTLD_NOW);
    union {
        void *symbol;
        int (*function)(int, char **);
    } entry = {plugin ? dlsym(plugin, "bench_main") : NULL};
    if (!entry.symbol)
        errx(EXIT_FAILURE, "%s", dlerror());
    return entry.function(argc, argv);
}
