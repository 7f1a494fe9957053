/* The version, and the words for a status. */
#include "base/status.h"

const char *manygrep_version(void) {
    return MANYGREP_VERSION;
}

const char *manygrep_status_text(manygrep_status status) {
    switch (status) {
    case MANYGREP_OK:
        return "success";
    case MANYGREP_STOPPED:
        return "stopped by a callback";
    case MANYGREP_ERROR_ARGUMENT:
        return "invalid argument";
    case MANYGREP_ERROR_MEMORY:
        return "out of memory";
    case MANYGREP_ERROR_LIMIT:
        return "limit exceeded";
    case MANYGREP_ERROR_IO:
        return "input or output failed";
    case MANYGREP_ERROR_DATA:
        return "input cannot be decoded";
    case MANYGREP_ERROR_NO_GPU:
        return "no usable GPU";
    case MANYGREP_ERROR_GPU:
        return "the GPU failed";
    }
    return "unknown status";
}

const char *manygrep_last_error(void) {
    return failure_message();
}
