# The bugs seeded in what tasks share.

seed(channel_flow unlock_relaxed)
relax(src/base/mutex.h tarn_mutex_unlock release)
seed(channel_cancel cancels_picked_waiter)
swap(src/task/queue.c tarn_waiter_cancel "waiter->queued" true)
seed(channel_race returned_item_not_passed_on)
swap(src/sync/channel.c take_item_back "tarn_queue_pick(&channel->receivers)" NULL)
seed(channel_close closed_waiters_stay_queued)
swap(src/task/queue.c tarn_queue_pick_all false true)
seed(channel_destroy returns_to_dead_channel)
swap(src/sync/lender.c give_back
     "atomic_load_explicit(&entry->open_as, memory_order_relaxed)" name)
seed(semaphore_lock lock_relaxed)
relax(src/sync/lock.h tarn_lock_try acquire)
seed(semaphore_lock sleeper_not_woken)
swap(src/base/mutex.h tarn_mutex_unlock "tarn_os_wake(&mutex->state, 1)" "(void)0")
seed(semaphore_cancel returned_permit_not_passed_on)
swap(src/sync/lender.c give_back "!next" true)
