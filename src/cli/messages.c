/* Messages go to standard error. They quote names and text from files, which anyone may have written, so
 * control characters are escaped: a message is one line, and cannot steer a terminal. */
#include "cli/messages.h"

#include "base/invisible.h"
#include "cli/bar.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool unescaped;

const char *program_name(void) {
    return *program_invocation_short_name ? program_invocation_short_name : "manygrep";
}

void leave_messages_unescaped(void) {
    unescaped = true;
}

static void write_message(const char *message) {
    bar_hold();
    fprintf(stderr, "%s: %s\n", program_name(), message);
    bar_release();
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message;
    const int size = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (size < 0) {
        write_message("out of memory");
        return;
    }
    char *escaped = unescaped ? NULL : malloc(ESCAPED_PER_BYTE * (size_t)size + 1);
    if (escaped)
        write_message(escape_invisible(escaped, message, (size_t)size));
    else
        write_message(unescaped ? message : "out of memory");
    free(escaped);
    free(message);
}

void warn_not_decoded(const char *name, enum format format) {
    complain("%s: warning: %s data is not decoded, so its bytes are used as they are; %s first", name,
             format_name(format), format_remedy(format));
}
