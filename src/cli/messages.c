/* Messages go to standard error. They quote names and text from files, which anyone may have written, so
 * control characters are escaped: a message is one line, and cannot steer a terminal. */
#include "cli/messages.h"

#include "base/invisible.h"
#include "cli/bar.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A message of up to this size needs no memory from the heap, of which there may be none left. */
#define USUAL_SIZE ((size_t)1000)

/* For a message and its escaped form. */
#define ROOM_FOR(size) ((1 + ESCAPED_PER_BYTE) * (size) + 2)

static bool unescaped;

const char *program_name(void) {
    return *program_invocation_short_name ? program_invocation_short_name : "manygrep";
}

void leave_messages_unescaped(void) {
    unescaped = true;
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char usual[ROOM_FOR(USUAL_SIZE)];
    char *large = size > USUAL_SIZE ? malloc(ROOM_FOR(size)) : NULL;
    char *message = large ? large : usual;
    size = large ? size : SMALLER(size, USUAL_SIZE);
    va_start(arguments, format);
    vsnprintf(message, size + 1, format, arguments);
    va_end(arguments);
    bar_hold();
    fprintf(stderr, "%s: %s\n", program_name(),
            unescaped ? message : escape_invisible(message + size + 1, message, size));
    bar_release();
    free(large);
}
