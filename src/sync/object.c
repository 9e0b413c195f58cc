#include "sync/object.h"

#include "base/report.h"

#include <errno.h>

bool tarn_object_options_known(const size_t *reserved, size_t bytes)
{
    return tarn_all_zero(reserved, bytes) ||
           tarn_error(EINVAL, "the options set a field that this version does not know");
}
