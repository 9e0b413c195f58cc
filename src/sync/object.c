#include "sync/object.h"

#include "base/report.h"

#include <errno.h>

bool tarn_object_options_known(const size_t *reserved, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *reserved; i++)
        if (reserved[i])
            return tarn_error(EINVAL, "the options set a field that this version does not know");
    return true;
}
