/* Shared libraries that are loaded when a format first needs them. Linking them would add milliseconds to the
 * start of every command, since libarchive alone brings a dozen others. */
#ifndef BASE_LIBRARY_H
#define BASE_LIBRARY_H

#include "base/portable.h"
#include "base/status.h"

#include <stdatomic.h>

struct library {
    const char *file;
    const char *names; /* of its functions, each ended by a NUL */
    void *functions;   /* a struct with a pointer for each name */
    atomic_bool is_loaded;
};

/* `FUNCTIONS` is a macro that applies its argument to the name of each function. */
#define LIBRARY_POINTERS(FUNCTIONS) FUNCTIONS(LIBRARY_POINTER)
#define LIBRARY_NAMES(FUNCTIONS) FUNCTIONS(LIBRARY_NAME)
#define LIBRARY_POINTER(name) __typeof__(name) *(name);
#define LIBRARY_NAME(name) #name "\0"

/* From any thread, before each first use of the functions. `format` is for the message. */
manygrep_status library_load(struct library *library, const char *format);

/* For a library whose headers the build did not find. */
static inline manygrep_status fail_without_library(const char *format, const char *library) {
    return FAIL(MANYGREP_ERROR_DATA, "%s data needs %s, and this manygrep was built without it", format,
                library);
}

#endif
