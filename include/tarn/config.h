/// @file
/// Process-wide choices: settings, the allocator, the misuse handler, and shutdown.
#ifndef TARN_CONFIG_H
#define TARN_CONFIG_H

#include <tarn/time.h>

TARN_EXTERN_C_BEGIN

/// The settings. Each starts from the environment variable named beside it, read at the library's
/// first use. A value that does not parse is named on stderr, and the default stands.
///
/// Zero is a real value here: start from tarn_settings_get(), and change what you need.
typedef struct tarn_settings {
    /// Time between automatic trim checks where no loop ticks. `TARN_TRIM_INTERVAL`, 5s.
    int64_t trim_interval;
    /// The unused share of live objects past which gradual trimming starts, from 0 to 1.
    /// `TARN_IDLE_RATIO`, 0.5.
    double idle_ratio;
    /// The share of idle objects that one gradual check destroys, from 0 to 1.
    /// `TARN_RELEASE_RATIO`, 0.25.
    double release_ratio;
    /// A fixed ceiling for pools made afterwards that set none, the built-in ones included.
    /// `TARN_MAX_IDLE`, 0: ceilings adapt.
    size_t max_idle;
    /// Where the adaptive ceiling of a pool made afterwards starts. `TARN_START_CEILING`, 256.
    size_t start_ceiling;
    /// The idle objects that gradual trimming leaves, if they are of 64 KiB at most, and the timers
    /// that a loop keeps room for. `TARN_MIN_IDLE`, 8.
    size_t min_idle;
    /// Ticks between automatic trim checks. `TARN_TRIM_TICKS`, 300.
    size_t trim_ticks;
    /// The checks in a row that must find a pool idle before gradual trimming starts.
    /// `TARN_HYSTERESIS`, 2.
    size_t hysteresis;
    /// The worker threads, from the next time that they start. `TARN_WORKERS`, 0: one for each
    /// processor.
    size_t workers;
    /// Whether cancellations that nobody receives reach the unobserved handler.
    /// `TARN_REPORT_CANCELLATIONS`, off.
    bool report_cancellations;
    /// Whether trimming may use the process-wide barrier (`membarrier` on Linux). Turn it off
    /// before using anything else if a sandbox forbids the call; sleeping threads then keep
    /// their caches until they wake, but for objects over 64 KiB in pools made since.
    /// `TARN_BARRIER`, on.
    bool barrier;
    /// Checked mode, for pools made afterwards: it reports mistakes that other builds miss, and is
    /// much slower. See docs/debugging.md. `TARN_CHECK`, on under AddressSanitizer and Valgrind's
    /// Memcheck, and else off.
    bool check;
    /// Whether pools made afterwards keep anything. If not, every get creates and every put
    /// destroys, for comparisons. `TARN_POOLING`, on.
    bool pooling;
    /// Room to grow.
    size_t reserved_[6];
} tarn_settings;

/// @cond
// False once the settings have been read, unless checked mode is on.
TARN_API extern bool tarn_impl_may_check;
/// @endcond

/// The settings in force. Any thread.
TARN_API tarn_settings tarn_settings_get(void);

/// Replaces the settings. Any thread. If a value is out of range nothing changes, and it returns
/// false with errno `EINVAL`.
TARN_API bool tarn_settings_set(const tarn_settings *settings);

/// Changes one setting from text, as its variable would: `("TARN_TRIM_INTERVAL", "250ms")`.
/// Fails like tarn_settings_set(), also on an unknown name.
TARN_API bool tarn_settings_parse(const char *name, const char *value);

/// Why this thread's latest failed call set errno, as a sentence. Never NULL; valid until the
/// thread's next call into the library.
TARN_API const char *tarn_last_error(void);

/// Where all of the library's memory comes from. The functions run on any thread, at times under
/// the library's lock, and must not call the library.
typedef struct tarn_allocator {
    /// Returns `size` bytes (never 0) aligned to `align` (a power of two), or NULL.
    void *(*allocate)(size_t size, size_t align, void *ctx);
    /// Takes back a block, with the size and alignment that it was asked for with.
    void (*release)(void *block, size_t size, size_t align, void *ctx);
    /// Passed to both.
    void *ctx;
} tarn_allocator;

/// Replaces the allocator; NULL restores `malloc`. Call it before any other thread uses the
/// library. Returns false with errno `EBUSY` once the library has allocated, until a
/// tarn_shutdown() that leaves nothing; and with `EINVAL` if a function is missing.
TARN_API bool tarn_set_allocator(const tarn_allocator *allocator);

/// The kinds of mistake that the library detects. Those after TARN_MISUSE_OVERRUN need checked
/// mode.
typedef enum tarn_misuse_kind {
    TARN_MISUSE_DOUBLE_PUT = 1, ///< An object was put while it was idle.
    TARN_MISUSE_BAD_OPTIONS,    ///< A declared pool's options are invalid.
    TARN_MISUSE_BAD_CALL,       ///< A call was made where it is not allowed.
    TARN_MISUSE_ASYNC,   ///< An async function spins on cancelled awaits, or its body is malformed.
    TARN_MISUSE_OVERRUN, ///< More was committed to a buffer than it had room for.
    TARN_MISUSE_WRONG_POOL,     ///< An object was put to another pool than its own.
    TARN_MISUSE_FOREIGN,        ///< A pointer was put that no pool has lent.
    TARN_MISUSE_WRONG_SIZE,     ///< An array was returned with a size of another capacity.
    TARN_MISUSE_IDLE_WRITE,     ///< An idle object has changed. The call that found it goes on.
    TARN_MISUSE_CONSUMED_TWICE, ///< A task that was finished from the start was consumed again.
    TARN_MISUSE_LEFT_OUT ///< A shutdown found objects in use. The default handler does not abort.
} tarn_misuse_kind;

/// A detected mistake. Its strings last until the handler returns.
typedef struct tarn_misuse {
    tarn_misuse_kind kind; ///< What went wrong.
    const char *name;      ///< The pool or function concerned, exactly as it was given.
    const char *message;   ///< One line that includes the name, safe to print on a terminal.
    const char *file;      ///< For an async function, where; else NULL.
    int line;              ///< Likewise; else 0.
} tarn_misuse;

/// Replaces the misuse handler; NULL restores the default, which prints the message and aborts.
/// The handler runs on the thread that made the mistake, outside every lock. If it returns, the
/// mistaken call does nothing. Any thread.
TARN_API void tarn_on_misuse(void (*handler)(const tarn_misuse *misuse, void *ctx), void *ctx);

/// Stops the library's threads and frees all of its memory, so that a leak checker finds nothing.
/// It is optional, and other threads must have stopped calling the library; they may live on.
///
/// It closes this thread's loop with no time for cleanup, and reports tasks that were never
/// consumed. Returns how much it had to leave: objects still out, unfinished tasks among them, plus
/// run-time pools not destroyed. Those stay valid. From inside a callback it refuses, returning
/// `SIZE_MAX` with errno `EBUSY`. The exception is a pool's `reset`, which runs inline and leaves
/// no trace: there it acts as if called just before the put, with that object still out. The
/// library can be used again afterwards.
TARN_API size_t tarn_shutdown(void);

TARN_EXTERN_C_END

#endif
