// The least that C++20 coroutines can do: a lazy task and a heap promise, on mimalloc, with no
// thread safety, cancellation or check for stale handles.
#ifndef BENCH_TASK_BARE_H
#define BENCH_TASK_BARE_H

#include <coroutine>
#include <cstdint>
#include <exception>
#include <mimalloc.h>
#include <utility>

namespace bare
{

struct on_mimalloc {
    static void *operator new(size_t size)
    {
        return mi_malloc(size);
    }
    static void operator delete(void *memory)
    {
        mi_free(memory);
    }
};

class task
{
  public:
    struct promise_type;
    using handle = std::coroutine_handle<promise_type>;

    struct resume_waiter : std::suspend_always {
        std::coroutine_handle<> await_suspend(handle ended) noexcept
        {
            return ended.promise().waiter;
        }
    };

    struct promise_type : on_mimalloc {
        std::coroutine_handle<> waiter = std::noop_coroutine();
        int64_t value = 0;

        task get_return_object()
        {
            return task(handle::from_promise(*this));
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        resume_waiter final_suspend() noexcept
        {
            return {};
        }
        void return_value(int64_t result)
        {
            value = result;
        }
        void unhandled_exception()
        {
            std::terminate();
        }
    };

    task() = default;
    task(task &&other) noexcept : frame(std::exchange(other.frame, {}))
    {
    }
    task &operator=(task &&other) noexcept
    {
        std::swap(frame, other.frame);
        return *this;
    }
    ~task()
    {
        if (frame)
            frame.destroy();
    }

    // Awaiting a task starts it.
    bool await_ready() const
    {
        return false;
    }
    handle await_suspend(std::coroutine_handle<> waiter) const
    {
        frame.promise().waiter = waiter;
        return frame;
    }
    int64_t await_resume() const
    {
        return frame.promise().value;
    }

    handle frame;

  private:
    explicit task(handle own) : frame(own)
    {
    }
};

// Waits for a task that something else starts.
struct join {
    const task &awaited;

    bool await_ready() const
    {
        return awaited.frame.done();
    }
    void await_suspend(std::coroutine_handle<> waiter) const
    {
        awaited.frame.promise().waiter = waiter;
    }
    int64_t await_resume() const
    {
        return awaited.await_resume();
    }
};

// Its consumer deletes it.
struct promise : on_mimalloc {
    void (*callback)(promise *, void *ctx) = nullptr;
    void *ctx = nullptr;
    int64_t value = 0;
    bool done = false;

    void then(void (*call)(promise *, void *), void *context)
    {
        callback = call;
        ctx = context;
    }
    void complete(int64_t result)
    {
        value = result;
        done = true;
        if (callback)
            callback(this, ctx);
    }
};

struct consume {
    promise *awaited;

    bool await_ready() const
    {
        return awaited->done;
    }
    void await_suspend(std::coroutine_handle<> waiter) const
    {
        awaited->then(
            [](promise *, void *frame) { std::coroutine_handle<>::from_address(frame).resume(); },
            waiter.address());
    }
    int64_t await_resume() const
    {
        int64_t value = awaited->value;
        delete awaited;
        return value;
    }
};

} // namespace bare

#endif
