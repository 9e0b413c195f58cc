// The exported copies of the tasks' inline functions. The pools' are included first, unexported.
#include <tarn/pool.h>

#undef TARN_INLINE
#define TARN_INLINE TARN_EXPORTED_INLINE_
#include <tarn/async.h>
#include <tarn/loop.h>
