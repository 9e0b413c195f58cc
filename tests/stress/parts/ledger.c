#define CHECK_NO_MAIN
#include "ledger.h"
#include "check.h"
#include "support/actor.h"

enum { MOST_TOKENS = 1 << 20, OWN_ERROR = -7 };

struct token {
    token_kind kind; // Plain, so that ThreadSanitizer checks each hand-over.
    counter settled;
};

static token tokens[MOST_TOKENS];
static counter issued_count;

static void check_token(const token *it, bool holds, const char *fault)
{
    static const char *const names[TOKEN_KINDS] = {
        "value", "failure", "item", "call", "optional call", "shared value", "shared failure"};
    if (!holds)
        (void)fprintf(stderr, "token %td, a %s, was %s\n", it - tokens, names[it->kind], fault);
    CHECK(holds);
}

token *token_issue(token_kind kind)
{
    size_t index = counter_add(&issued_count, 1);
    CHECK_LE(index, MOST_TOKENS - 1);
    tokens[index].kind = kind;
    counter_set(&tokens[index].settled, 0);
    return &tokens[index];
}

void token_settle(void *issued)
{
    token *it = issued;
    bool first = counter_add(&it->settled, 1) == 0;
    check_token(it, it->kind == TOKEN_SHARED_FAILURE || first, "settled twice");
}

tarn_result ledger_value(token_kind kind)
{
    return tarn_ok_owned(token_issue(kind), token_settle);
}

tarn_result ledger_failure(token_kind kind)
{
    return tarn_fail_with(OWN_ERROR, (tarn_value){.ptr = token_issue(kind)});
}

static void receive_failure(int error, token *carried)
{
    bool expected = error == OWN_ERROR || error == TARN_CANCELLED || error == TARN_TIMED_OUT ||
                    error == TARN_CLOSED;
    if (!expected)
        (void)fprintf(stderr, "a task failed with %d: %s\n", error, tarn_strerror(error));
    CHECK(expected && (carried || error != OWN_ERROR));
    if (carried)
        token_settle(carried);
}

void ledger_receive(tarn_result result, bool keep)
{
    token *carried = result.value.ptr;
    if (result.error)
        receive_failure(result.error, carried);
    else if (!keep)
        tarn_result_drop(&result);
    else if (carried && carried->kind != TOKEN_SHARED_VALUE)
        token_settle(carried);
}

static void receive_report(const tarn_unobserved *report, void *ctx)
{
    (void)ctx;
    receive_failure(report->error, report->value.ptr);
}

void ledger_open(void)
{
    counter_set(&issued_count, 0);
    // A cancelled send carries its item.
    CHECK(tarn_settings_parse("TARN_REPORT_CANCELLATIONS", "1"));
    tarn_on_unobserved(receive_report, NULL);
}

static bool is_settled(token *it)
{
    return counter_read(&it->settled) || it->kind == TOKEN_OPTIONAL_CALL;
}

void ledger_await(void)
{
    for (size_t i = 0; i < counter_read(&issued_count); i++)
        CHECK_SOON(is_settled(&tokens[i]));
}

size_t ledger_close(void)
{
    size_t count = counter_read(&issued_count);
    for (token *it = tokens; it < tokens + count; it++)
        check_token(it, is_settled(it), "lost");
    return count;
}
