// Everything that must happen exactly once in a random program gets a token, which travels as the
// value of results. Settling one twice fails at once, and leaving one open fails at the end.
#ifndef TESTS_STRESS_LEDGER_H
#define TESTS_STRESS_LEDGER_H

#include "support/counter.h"
#include <tarn/tarn.h>

typedef enum {
    TOKEN_VALUE,          // Owned by a result: received or dropped.
    TOKEN_FAILURE,        // Received or reported.
    TOKEN_ITEM,           // Sent to a channel: received, dropped, or given back to its sender.
    TOKEN_CALL,           // A TARN_FINALLY or a callback.
    TOKEN_OPTIONAL_CALL,  // The same, where it may never come.
    TOKEN_SHARED_VALUE,   // Dropped once, whoever borrows it.
    TOKEN_SHARED_FAILURE, // Received or reported at least once.
    TOKEN_KINDS
} token_kind;

typedef struct token token;

// Forgets all tokens, and takes over the unobserved handler. No other thread may be using them.
void ledger_open(void);

// Checks that all are settled, and returns how many there were.
size_t ledger_close(void);

// Waits until all are settled, for a program that cannot shut down and so join its workers.
void ledger_await(void);

token *token_issue(token_kind kind);
void token_settle(void *issued);

// A success that owns a token, or a failure that carries one.
tarn_result ledger_value(token_kind kind);
tarn_result ledger_failure(token_kind kind);

// Settles what a result carries, either by keeping it or through tarn_result_drop().
void ledger_receive(tarn_result result, bool keep);

#endif
