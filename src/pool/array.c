// Byte arrays: one declared pool for each power of two.
#include "base/memory.h"
#include "base/os.h"
#include "base/report.h"
#include "pool/check.h"
#include "pool/check_ledger.h"
#include "pool/check_loan.h"

#include <errno.h>
#include <tarn/buffer.h>

// clang-format off
#define EACH_CLASS(X)                                                                  \
    X(0, "64 B") X(1, "128 B") X(2, "256 B") X(3, "512 B") X(4, "1 KiB") X(5, "2 KiB") \
    X(6, "4 KiB") X(7, "8 KiB") X(8, "16 KiB") X(9, "32 KiB") X(10, "64 KiB")          \
    X(11, "128 KiB") X(12, "256 KiB") X(13, "512 KiB") X(14, "1 MiB") X(15, "2 MiB")   \
    X(16, "4 MiB") X(17, "8 MiB") X(18, "16 MiB") X(19, "32 MiB") X(20, "64 MiB")
// clang-format on

#define CLASS_SIZE(n, label) TARN_ARRAY_MIN << (n),
static size_t class_sizes[TARN_ARRAY_CLASSES_] = {EACH_CLASS(CLASS_SIZE)};

// A create of their own, since the pool's would zero them.
static void *create_array(void *size)
{
    return tarn_allocate(*(size_t *)size, TARN_MAX_ALIGN);
}

static void destroy_array(void *array, void *size)
{
    tarn_release(array, *(size_t *)size, TARN_MAX_ALIGN);
}

bool tarn_arrays_own(const tarn_pool_options *options)
{
    return options->create == create_array;
}

#define CLASS_OPTIONS(n, label)     \
    {.size = TARN_ARRAY_MIN << (n), \
     .create = create_array,        \
     .destroy = destroy_array,      \
     .ctx = &class_sizes[n]},
static const tarn_pool_options class_options[TARN_ARRAY_CLASSES_] = {EACH_CLASS(CLASS_OPTIONS)};

#define CLASS_POOL(n, label) \
    {.options = &class_options[n], .name = "array " label, .built_in = true},
static struct tarn_impl_declared class_pools[TARN_ARRAY_CLASSES_] = {EACH_CLASS(CLASS_POOL)};

#define CLASS_CACHE(n, label) &tarn_impl_empty_cache,
TARN_PER_THREAD_ tarn_impl_class_caches tarn_impl_array_caches_ = {EACH_CLASS(CLASS_CACHE) &
                                                                   tarn_impl_empty_cache};
TARN_SHARE_(tarn_impl_class_caches, tarn_impl_array_caches_);

TARN_COLD static void *allocate_unpooled(size_t bytes)
{
    if (bytes > PTRDIFF_MAX) {
        tarn_error(EOVERFLOW, "no array can have %zu bytes", bytes);
        return NULL;
    }
    void *array = tarn_loan_make(bytes);
    if (!array)
        tarn_error(ENOMEM, "no memory for an array of %zu bytes", bytes);
    return array;
}

void *tarn_impl_array_rent(size_t bytes)
{
    if (bytes > TARN_ARRAY_MAX)
        return allocate_unpooled(bytes);
    unsigned n = tarn_impl_array_class(bytes);
    return tarn_impl_declared_get(&class_pools[n], &tarn_impl_array_caches[n]);
}

void tarn_impl_array_return(void *array, size_t bytes)
{
    unsigned n = tarn_impl_array_class(bytes);
    if (bytes > TARN_ARRAY_MAX)
        tarn_loan_end(array, bytes);
    else
        tarn_impl_declared_put(&class_pools[n], &tarn_impl_array_caches[n], array);
}

// Whether the return will be reported as a mistake, so that a wipe would do harm.
static bool mistaken(const void *array, size_t bytes)
{
    if (bytes > TARN_ARRAY_MAX)
        return tarn_loan_mistaken(array, bytes);
    const tarn_pool *pool = TARN_LOAD_ACQUIRE_(&class_pools[tarn_impl_array_class(bytes)].pool);
    return !pool || (pool->checks.on && !tarn_ledger_expects(pool, array, 0));
}

void tarn_array_return_wiped(void *array, size_t bytes)
{
    if (array && !mistaken(array, bytes))
        tarn_os_wipe(array, tarn_array_capacity(bytes));
    tarn_array_return(array, bytes);
}
