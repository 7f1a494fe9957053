/* The per-thread failure message. */
#include "base/status.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local struct failure last;

void failure_describe(const char *format, ...) {
    /* The arguments may include the previous message. */
    char message[sizeof last.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last.message, message, sizeof message);
    last.is_of_line = false;
}

void failure_describe_errno(int number) {
    char text[128];
    failure_describe("%s", strerror_r(number, text, sizeof text));
}

const char *failure_message(void) {
    return last.message;
}

void failure_keep(struct failure *failure, manygrep_status status) {
    if (status == MANYGREP_OK || failure->status != MANYGREP_OK)
        return;
    *failure = last;
    failure->status = status;
}

void failure_keep_of_line(struct failure *failure, uint64_t line, const char *cause) {
    if (failure->status != MANYGREP_OK)
        return;
    failure_keep(failure, FAIL(MANYGREP_ERROR_DATA, "line %" PRIu64 " %s", line, cause));
    failure->is_of_line = true;
}

manygrep_status failure_raise(const struct failure *failure) {
    if (failure->status != MANYGREP_OK)
        last = *failure;
    return failure->status;
}
