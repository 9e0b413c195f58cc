// The exported copies of the pools' inline functions, for other languages.
#include <tarn/detail/compiler.h>

#undef TARN_INLINE
#define TARN_INLINE TARN_EXPORTED_INLINE_
#include <tarn/buffer.h>
#include <tarn/detail/list.h>
