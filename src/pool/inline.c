// The exported copies of the pools' inline functions, for other languages.
#include "pool/signpost.h"

#ifdef TARN_OS_HAS_THREAD_POINTER
#define TARN_SEAT_ tarn_signposted_seat()
#ifdef __clang__ // These are external definitions, which may use a static function.
#pragma clang diagnostic ignored "-Wstatic-in-inline"
#endif
#endif

#undef TARN_INLINE
#define TARN_INLINE TARN_EXPORTED_INLINE_
#include <tarn/buffer.h>
#include <tarn/detail/list.h>
