#include "pool/check_loan.h"

#include "pool/check_ledger.h"

// Whether a loan was ever made with a record, and without: the setting may change while one is
// out. Relaxed: whatever carries an array to another thread orders these too.
static atomic_bool any_recorded, any_unrecorded;

void *tarn_loan_make(size_t bytes)
{
    bool checked = tarn_settings_get().check;
    atomic_store_explicit(checked ? &any_recorded : &any_unrecorded, true, memory_order_relaxed);
    if (!checked)
        return tarn_lend(bytes, TARN_MAX_ALIGN);
    struct tarn_record *record = tarn_record_new(NULL);
    if (!record)
        return NULL;
    record->loan = bytes;
    record = tarn_record_begin(record, tarn_lend(bytes, TARN_MAX_ALIGN));
    return record ? tarn_record_lend(record) : NULL;
}

static bool needs_record(const void *array)
{
    if (!tarn_settings_get().check && !atomic_load_explicit(&any_recorded, memory_order_relaxed))
        return false;
    return !atomic_load_explicit(&any_unrecorded, memory_order_relaxed) || tarn_ledger_knows(array);
}

void tarn_loan_end(void *array, size_t bytes)
{
    if (array && needs_record(array)) {
        struct tarn_record *record = tarn_ledger_receive(NULL, array, bytes);
        array = record ? tarn_record_end(record) : NULL;
    }
    tarn_take_back(array, bytes, TARN_MAX_ALIGN);
}

bool tarn_loan_mistaken(const void *array, size_t bytes)
{
    return needs_record(array) && !tarn_ledger_expects(NULL, array, bytes);
}
