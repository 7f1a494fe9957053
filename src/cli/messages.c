/* Messages on standard error. */
#include "cli/messages.h"

#include "cli/bar.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

const char *program_name(void) {
    return *program_invocation_short_name ? program_invocation_short_name : "manygrep";
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bar_hold();
    flockfile(stderr);
    fprintf(stderr, "%s: ", program_name());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    bar_release();
    va_end(arguments);
}

void warn_not_decoded(const char *name, enum format format) {
    complain("%s: warning: %s data is not decoded, so its bytes are used as they are; %s first", name,
             format_name(format), format_remedy(format));
}
