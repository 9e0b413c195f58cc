# The bugs seeded in what tasks share.

set(channel src/sync/channel.c)

seed(channel_flow unlock_relaxed)
relax(src/base/mutex.h tarn_mutex_unlock release)
seed(channel_stream moved_relaxed)
relax(${channel} move_end release)
seed(channel_stream looked_relaxed)
relax(${channel} position_of acquire)
seed(channel_stream grows_under_one_lock)
swap(${channel} send_with_both "tarn_mutex_lock(&channel->locks->second)" "(void)0")
seed(channel_return returned_under_one_lock)
swap(${channel} take_item_back "tarn_mutex_lock(&channel->locks->second)" "(void)0")
seed(channel_close sender_cancelled_under_other_lock)
swap(${channel} cancel_sender "&tarn_locks_of(sender->owner)->second" "tarn_lock_of(sender->owner)")
seed(channel_cancel cancels_picked_waiter)
swap(src/task/queue.c tarn_waiter_cancel_under "waiter->queued" true)
seed(channel_race returned_item_not_passed_on)
swap(${channel} take_item_back "tarn_queue_pick(&channel->back.served)" NULL)
seed(channel_close closed_waiters_stay_queued)
swap(src/task/queue.c tarn_queue_pick_all false true)
seed(channel_destroy returns_to_dead_channel)
swap(src/sync/lender.c give_back
     "atomic_load_explicit(&entry->open_as, memory_order_relaxed)" name)
seed(semaphore_lock lock_relaxed)
relax(src/base/mutex.h tarn_mutex_try acquire)
seed(semaphore_cancel returned_permit_not_passed_on)
swap(src/sync/lender.c give_back "!next" true)

set(group src/sync/group.c)

seed(group_join slip_relaxed)
relax(${group} slip_out release)
seed(group_join last_relaxed)
swap(${group} count_member_out memory_order_acq_rel memory_order_release)
seed(group_close last_slips_out)
swap(${group} slip_out "tally > TARN_ROLL_STRIDE && tally % TARN_ROLL_STRIDE" "tally > 1")
seed(group_add tally_not_atomic)
swap(${group} count_member_in
     "atomic_fetch_add_explicit(&group->tally, TARN_ROLL_STRIDE, memory_order_relaxed)"
     "(group->tally = group->tally + TARN_ROLL_STRIDE, SIZE_MAX / 8)")
