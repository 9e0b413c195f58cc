// The exported copies of the inline functions, for other languages and unoptimised builds.
#define TARN_EXPORT_INLINES_
#include <tarn/buffer.h>
#include <tarn/pool.h>
