/// @file
/// All of tarn. There is no init call. The headers and their macros compile as C11 and as C++20.
#ifndef TARN_TARN_H
#define TARN_TARN_H

#include <tarn/async.h>
#include <tarn/buffer.h>
#include <tarn/config.h>
#include <tarn/inspect.h>
#include <tarn/loop.h>
#include <tarn/pool.h>
#include <tarn/result.h>
#include <tarn/sync.h>
#include <tarn/task.h>
#include <tarn/time.h>
#include <tarn/version.h>

#endif
