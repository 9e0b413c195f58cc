// Which sanitizer this build has, each as 0 or 1.
#ifndef TESTS_SUPPORT_SANITIZER_H
#define TESTS_SUPPORT_SANITIZER_H

// And whether qemu or Wine runs it.
#ifndef UNDER_EMULATION
#define UNDER_EMULATION 0
#endif

// Whether the library can reach the cache of a thread that sleeps.
#if defined(__APPLE__) || (defined(_WIN32) && UNDER_EMULATION)
#define HAS_BARRIER 0
#else
#define HAS_BARRIER 1
#endif

#if defined(__has_feature)
#define UNDER_ASAN __has_feature(address_sanitizer)
#define UNDER_TSAN __has_feature(thread_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN 1
#define UNDER_TSAN 0
#elif defined(__SANITIZE_THREAD__)
#define UNDER_ASAN 0
#define UNDER_TSAN 1
#else
#define UNDER_ASAN 0
#define UNDER_TSAN 0
#endif

#endif
