#include "suites.h"

enum {
    ANY = 1 << 0,    // Every peer that moves one object at a time.
    SHARED = 1 << 1, // Those whose every call goes into a shared library.
    BULK = 1 << 2,
    BARE = 1 << 3,
    GO = 1 << 4,
    UV = 1 << 5,
    MALLOC = 1 << 6, // Those that start with no memory.
};

// clang-format off
static const suite pool = {
    "pool",
    {
        {.name = "floor"},
        {.name = "floor-ring"},
        {"glibc", .peer_of = ANY | SHARED | MALLOC},
        {"tcmalloc-static", .peer_of = ANY | MALLOC},
        {"tcmalloc-shared", .peer_of = ANY | SHARED | MALLOC},
        {"mimalloc", .peer_of = ANY | SHARED | MALLOC},
        {"dpdk", .peer_of = ANY},
        {"dpdk-bulk", .peer_of = BULK},
        {"go", .peer_of = ANY},
        {"tarn", .against = ANY},
        {"tarn-heavy", .against = ANY},
        {"tarn-clang", .against = ANY},
        {"tarn-cpp", .against = ANY},
        {"tarn-handle", .against = ANY},
        {"tarn-reset", .against = ANY, .target = 2},
        {"tarn-trimmed", .against = ANY, .target = 2},
        {"tarn-runtime", .against = ANY, .target = 2},
        {"tarn-bulk", .against = ANY | BULK, .target = 1},
        {"tarn-exported", .against = SHARED, .target = 1},
        {"tarn-plugin", .against = SHARED, .target = 1},
    },
    {
        {"pair", "pair", "get an object, write to it and put it", 3,
         .parameters = {{"size", 64}, {"threads", 1}}},
        {"pair-2", "pair", "the pair, on each thread", 3,
         .parameters = {{"size", 64}, {"threads", 2}}},
        {"pair-heavy", "pair", "the pair, of an object over 64 KiB", 2,
         .parameters = {{"size", 100000}, {"threads", 1}}},
        {"burst", "burst", "get `count` objects, then put them", 2.5,
         .parameters = {{"size", 64}, {"threads", 1}, {"count", 100}}},
        {"burst-2", "burst", "the burst, on each thread", 2.5,
         .parameters = {{"size", 64}, {"threads", 2}, {"count", 100}}},
        {"burst-small", "burst", "a short burst of small objects", 2,
         .parameters = {{"size", 16}, {"threads", 1}, {"count", 7}}},
        {"burst-medium", "burst", "a burst of two caches' worth", 2,
         .parameters = {{"size", 200}, {"threads", 1}, {"count", 1000}}},
        {"burst-large", "burst", "a burst that no thread cache holds", 2.5,
         .parameters = {{"size", 64}, {"threads", 1}, {"count", 10000}}},
        {"shuffled", "shuffled", "a burst that is put back in another order", 2,
         .parameters = {{"size", 64}, {"threads", 1}, {"count", 3000}}},
        {"shuffled-large", "shuffled", "the same, of more than the processor caches", 1,
         .parameters = {{"size", 64}, {"threads", 1}, {"count", 100000}}},
        {"several", "several", "bursts of `count` on four pools in turn, each twice the last's size", 2,
         .parameters = {{"size", 32}, {"threads", 1}, {"count", 50}}},
        {"random", "random", "replace one of `count` held objects", 2.5,
         .parameters = {{"size", 64}, {"threads", 1}, {"count", 1000}}},
        {"handoff", "handoff", "one thread gets and another puts, in batches of `count`", 2.5,
         .parameters = {{"size", 64}, {"threads", 2}, {"count", 256}}},
        {"crowd", "crowd", "the burst on many threads, wall time over all pairs", 2.5,
         .parameters = {{"size", 64}, {"threads", 64}, {"count", 100}}, .longer = 20},
        {"turns", "crowd", "the same in turns so short that no thread is preempted", 1,
         .parameters = {{"size", 64}, {"threads", 64}, {"count", 100}}},
        {"fixed", "crowd", "the same under a ceiling too small to give each thread a cache",
         .parameters = {{"size", 64}, {"threads", 64}, {"count", 10}, {"max_idle", 256}}},
        {"cold", "cold", "a new process's first `bursts` bursts",
         .parameters = {{"size", 64}, {"threads", 1}, {"count", 10000}, {"bursts", 3}}, .against = MALLOC},
        {"arrays", "arrays", "replace one of `count` arrays, log-uniform from 64 B to `size`", 2,
         .parameters = {{"size", 1 << 20}, {"threads", 1}, {"count", 64}}},
        {"arrays-small", "arrays", "the same, of sizes that allocators cache", 1,
         .parameters = {{"size", 4096}, {"threads", 1}, {"count", 300}}},
    },
};

static const suite buffer = {
    "buffer",
    {
        {"glibc", .peer_of = ANY},
        {"tcmalloc-static", .peer_of = ANY},
        {"tarn", .against = ANY},
    },
    {
        {"line", "append", "get a buffer, append `count` pieces of `size` bytes, and put it", 1,
         .parameters = {{"count", 4}, {"size", 12}}},
        {"page", "append", "the same, so that it grows", 1,
         .parameters = {{"count", 100}, {"size", 40}}},
        {"format", "format", "the same, with `count` formatted pieces", 0.97,
         .parameters = {{"count", 10}}},
    },
};

static const suite reuse = {
    "reuse",
    {
        {.name = "create"},
        {"thread-local", .peer_of = ANY},
        {"tarn", .against = ANY},
    },
    {
        {"zstd", "zstd", "borrow a context and compress `size` bytes", 0.97,
         .parameters = {{"size", 256}}, .longer = 3},
        {"pcre2", "pcre2", "borrow match data and match `size` bytes", 0.97,
         .parameters = {{"size", 64}}, .longer = 3},
    },
};

static const suite task = {
    "task",
    {
        {"bare", .peer_of = BARE},
        {.name = "asio"},
        {"libuv", .peer_of = UV},
        {"go", .peer_of = GO},
        {"tarn", .against = BARE},
    },
    {
        {"promise", "promise", "create a promise, attach a callback and complete it", .target = 1.2},
        {"call", "call", "await a call that is not inlined and does not suspend", .target = 4},
        {"await", "await", "call a function that awaits a promise; complete; read", .target = 1.8},
        {"all", "all", "wait for all of `count` pending promises", 1.3,
         .parameters = {{"count", 2}}},
        {"all-large", "all", "the same, of many", 1.3,
         .parameters = {{"count", 100}}},
        {"any", "any", "wait for any of `count` pending promises; complete them all", 1.4,
         .parameters = {{"count", 2}}},
        {"tick", "tick", "resume one of `count` tasks that wait for each tick", 1,
         .parameters = {{"count", 10000}}},
        {"tree", "tree", "one of `count` leaves in a tree of queued tasks, ten children each", 1,
         .parameters = {{"count", 1000000}}},
        {"jobs", "jobs", "one of `count` empty jobs, to the workers and back", 3,
         .parameters = {{"count", 100000}, {"workers", 2}}, .against = GO},
        {"timer", "timer", "arm and cancel a timer among `count`", 2,
         .parameters = {{"count", 1000000}}, .against = UV},
        {"replace", "replace", "cancel any one of `count` timers, and arm another", 2,
         .parameters = {{"count", 1000000}}, .against = UV},
        {"parked", "parked", "the memory of one of `count` parked tasks, with its promise",
         .parameters = {{"count", 1000000}}, .at_most = 160, .unit = "bytes"},
    },
};

static const suite http = {
    "http",
    {
        {"callbacks", .peer_of = ANY},
        {"tarn", .against = ANY},
    },
    {
        {"get", "get", "one GET from wrk, which keeps `count` connections busy", 0.97,
         .parameters = {{"count", 64}, {"seconds", 2}}},
    },
};

static const suite channel = {
    "channel",
    {
        {"go", .peer_of = GO},
        {"tarn", .against = GO},
    },
    {
        {"local", "local", "send `count` items and then receive them, on one thread", 2,
         .parameters = {{"count", 100}}},
        {"turns", "turns", "an item between two functions on one thread, with room for `count`", 2,
         .parameters = {{"count", 1}}},
        {"turns-16", "turns", "the same with more room", 2, .parameters = {{"count", 16}}},
        {"local-echo", "local-echo", "an item to another function on this thread, and back", 2,
         .parameters = {{"count", 1}}},
        {"across", "across", "an item from one thread to another, with room for `count`", 2,
         .parameters = {{"count", 1024}, {"senders", 1}, {"receivers", 1}}},
        {"across-16", "across", "the same with little room", 2,
         .parameters = {{"count", 16}, {"senders", 1}, {"receivers", 1}}},
        {"across-1", "across", "the same with room for one", 2,
         .parameters = {{"count", 1}, {"senders", 1}, {"receivers", 1}}},
        {"crowd", "across", "an item between several threads at each end", 2,
         .parameters = {{"count", 1024}, {"senders", 4}, {"receivers", 4}}},
        {"unbounded", "unbounded", "an item to another thread; only Go's room is `count`", 2,
         .parameters = {{"count", 65536}, {"senders", 1}, {"receivers", 1}}},
        {"polled", "polled", "an item to another thread, both trying until they succeed", 2,
         .parameters = {{"count", 100}}},
        {"echo", "echo", "an item to another thread, and back", 2, .parameters = {{"count", 1}}},
    },
};

static const suite sync = {
    "sync",
    {
        {"go", .peer_of = GO},
        {"tarn", .against = GO},
    },
    {
        {"job", "awaited", "one empty job at a time, awaited", 1,
         .parameters = {{"count", 1}, {"workers", 2}}},
        {"jobs-awaited", "awaited", "one of `count` empty jobs, awaited in turn", 3,
         .parameters = {{"count", 10000}, {"workers", 2}}},
        {"jobs-all", "all", "one of `count` empty jobs, under tarn_when_all", 3,
         .parameters = {{"count", 100}, {"workers", 2}}},
        {"jobs-grouped", "grouped", "one of `count` empty jobs, in a group", 3,
         .parameters = {{"count", 10000}, {"workers", 8}}},
        {"permit", "permit", "acquire and release a free permit", 1, .parameters = {{"count", 1}}},
        {"permit-queue", "permit", "pass a permit round `count` functions on one thread", 1,
         .parameters = {{"count", 10}}},
        {"fire", "fire", "wake one of `count` waiters of an event", 1,
         .parameters = {{"count", 100}}},
        {"members", "members", "one of `count` waits for an event, added to a group and joined", 1,
         .parameters = {{"count", 100}}},
        {"calls", "calls", "one of `count` calls on another thread's loop, and back", 1,
         .parameters = {{"count", 100}}},
    },
};

static const suite scale = {
    "scale",
    {
        {"tarn", .against = ANY},
    },
    {
        {"hitch-objects", "hitch", "the slowest tick while `pools` pools of `count` idle objects are trimmed",
         .parameters = {{"pools", 1}, {"count", 1000000}}, .at_most = 250, .unit = "us"},
        {"hitch-pools", "hitch", "the same",
         .parameters = {{"pools", 1000}, {"count", 100}}, .at_most = 250, .unit = "us"},
        {"residue", "residue", "the memory left, for each of `count` tasks of a spike that was trimmed",
         .parameters = {{"count", 1000000}}, .at_most = 16, .unit = "bytes"},
        {"tail", "tail", "the slowest 0.1% of gets and puts in bursts of `count`, while trimmed",
         .parameters = {{"count", 10000}}},
        {"miss-1", "miss", "a get that finds nothing, in a pool that `threads` threads use",
         .parameters = {{"threads", 1}}},
        {"miss-30", "miss", "the same",
         .parameters = {{"threads", 30}}},
        {"miss-1000", "miss", "the same",
         .parameters = {{"threads", 1000}}},
        {"check-1", "check", "a trim check of such a pool, for each thread",
         .parameters = {{"threads", 1}}},
        {"check-30", "check", "the same",
         .parameters = {{"threads", 30}}},
        {"check-1000", "check", "the same",
         .parameters = {{"threads", 1000}}},
        {"first-use-1", "first-use", "a thread's first get and put in such a pool",
         .parameters = {{"threads", 1}}},
        {"first-use-30", "first-use", "the same",
         .parameters = {{"threads", 30}}},
        {"first-use-1000", "first-use", "the same",
         .parameters = {{"threads", 1000}}},
        {"try-get", "try-get", "a try_get that hits, and a put", .unit = "ns"},
        {"discard", "discard", "a get that creates, and a discard", .unit = "ns"},
        {"reserve", "reserve", "one object of a new pool's reserve of `count`",
         .parameters = {{"count", 100000}}},
        {"objects", "objects", "get and put one of `count` objects",
         .parameters = {{"count", 100000}}},
        {"objects-x10", "objects", "the same",
         .parameters = {{"count", 1000000}}},
        {"pools", "pools", "make, use and destroy one of `count` pools",
         .parameters = {{"count", 1000}}},
        {"pools-x10", "pools", "the same",
         .parameters = {{"count", 10000}}},
        {"timers", "timers", "start and fire one of `count` timers",
         .parameters = {{"count", 100000}}},
        {"timers-x10", "timers", "the same",
         .parameters = {{"count", 1000000}}},
        {"tasks", "tasks", "start, resume and end one of `count` tasks",
         .parameters = {{"count", 100000}}},
        {"tasks-x10", "tasks", "the same",
         .parameters = {{"count", 1000000}}},
    },
};

static const suite tracker = {
    "tracker",
    {
        {"alone", .peer_of = ANY},
        {"watched", .against = ANY},
    },
    {
        {"game", "game", "the game's mean tick, with `rate` snapshots a second", 1 / 1.05,
         .parameters = {{"sheep", 4000}, {"ticks", 12000}, {"rate", 1}}, .unit = "us"},
    },
};
// clang-format on

const suite *const suites[] = {&pool, &buffer, &reuse, &task,    &channel,
                               &sync, &scale,  &http,  &tracker, NULL};
