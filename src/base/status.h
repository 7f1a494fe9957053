/* Failures: a status travels by return value, and its message waits in the failing thread. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include "manygrep.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A status with its message, for keeping or for handing to another thread. */
struct failure {
    manygrep_status status;
    char message[400];
    bool is_of_line; /* the input could be read, and the message says which of its lines is at fault */
};

void failure_describe(const char *format, ...) __attribute__((format(printf, 1, 2)));
void failure_describe_errno(int number);

/* Each sets this thread's message and yields the status: `return FAIL(...)`. */
#define FAIL(status, ...) (failure_describe(__VA_ARGS__), (status))
#define REFUSE(...) FAIL(MANYGREP_ERROR_ARGUMENT, __VA_ARGS__)
#define FAIL_MEMORY() FAIL(MANYGREP_ERROR_MEMORY, "out of memory")
#define FAIL_ERRNO(number) (failure_describe_errno(number), MANYGREP_ERROR_IO)

/* The message of this thread's last failure. */
const char *failure_message(void);

/* Stores `status` with this thread's message, unless `failure` already holds one. */
void failure_keep(struct failure *failure, manygrep_status status);

/* The same for MANYGREP_ERROR_DATA, with a message such as "line 7 is too long". */
void failure_keep_of_line(struct failure *failure, uint64_t line, const char *cause);

/* Makes a kept failure this thread's, and returns its status. */
manygrep_status failure_raise(const struct failure *failure);

/* Returns from the calling function if `call` fails. Only where there is nothing to clean up. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        manygrep_status tried = (call);                                                                      \
        if (tried != MANYGREP_OK)                                                                            \
            return tried;                                                                                    \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
